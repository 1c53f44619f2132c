//! What nobody wants goes, and what the program says about it is true.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

const SWEEP: &str = "sweep --yes --keep 0";

#[test]
fn a_record_with_no_turn_over_a_blank_transcript_is_a_failed_run() {
    let home = Home::new();
    for (id, turns, line) in [
        ("blank", 0, json!({"type": "ai-title"})),
        ("turned", 1, json!({"type": "ai-title"})),
        ("answered", 0, answer()),
        ("renamed", 0, with(user("Mine."), json!({"type": "prompt"}))),
        ("reshaped", 0, json!({"type": "prompt", "message": "Mine."})),
    ] {
        home.session(id, DAY, &[line]);
        home.record(id, json!({"completedTurns": turns}));
    }
    let document = home.json("scan --keep 0");
    assert_eq!(
        buckets(&document),
        "answered:unverified blank:sweep renamed:unverified reshaped:unverified turned:unverified"
    );
    assert_eq!(document["sweep"][0]["outcome"], "failed");
}

#[test]
fn a_task_defined_in_a_folder_that_is_gone_leaves_the_data_dir_ours() {
    let home = Home::new();
    let former = home.path.join("former/.claude");
    home.run("a", "r", DAY);
    home.record("a", json!({}));
    home.tasks(json!({"filePath": former.join("scheduled-tasks/r/SKILL.md")}));
    assert_eq!(home.json("status")["desktop_dirs"][0]["swept"], true);
    std::fs::create_dir_all(former).unwrap();
    assert_eq!(home.json("status")["desktop_dirs"][0]["swept"], false);
}

#[test]
fn another_machines_session_keeps_its_run_and_is_not_the_app() {
    let home = Home::new();
    home.run("theirs", "r", DAY);
    home.run("a", "r", DAY);
    home.registry_entry("1", json!({"pid": 4242, "sessionId": "theirs", "entrypoint": "claude-desktop", "pidDomain": "linux:another"}));
    assert_eq!(home.json(SWEEP)["deleted"], json!(["a"]));
}

#[test]
fn an_empty_registry_entry_from_before_its_pid_was_reused_holds_nothing() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let entry = home.claude.join(format!("sessions/{}.json", std::process::id()));
    write(&entry, "");
    set_age(&entry, 20.0 * DAY);
    home.ok(SWEEP).says("deleted a");
}

#[test]
fn a_draft_of_a_record_is_a_problem_only_if_it_could_hide_a_mark() {
    for (content, hours_old, code, plan) in [
        ("", DAY, 0, "a:sweep unclaimed:sweep"),
        ("{\"isSt", 31.0 * DAY, 0, "a:sweep unclaimed:sweep"),
        ("{\"isSt", 0.0, 0, "a:unreadable unclaimed:sweep"),
        ("{\"isSt", DAY, 1, "a:unreadable unclaimed:unreadable"),
    ] {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.run("unclaimed", "r", DAY);
        let draft = home.record("a", json!({})).with_extension("json.tmp");
        write(&draft, content);
        set_age(&draft, hours_old);
        assert_eq!(buckets(&home.exits(code, &format!("{SWEEP} --json")).json()), plan);
        assert_eq!(draft.exists(), !plan.contains("a:sweep"));
    }
}

#[test]
#[cfg(unix)]
fn a_record_that_the_app_saves_during_a_scan_is_no_problem() {
    let home = Home::new();
    (0..50).for_each(|index| drop(home.record(&format!("r{index}"), json!({}))));
    let record = home.record("a", json!({}));
    let content = std::fs::read(&record).unwrap();
    std::thread::scope(|scope| {
        let scans = scope
            .spawn(|| (0..10).for_each(|_| assert_eq!(home.json("scan")["problems"], json!([]))));
        while !scans.is_finished() {
            write(&record.with_extension("json.tmp"), &content);
            std::fs::rename(record.with_extension("json.tmp"), &record).unwrap();
        }
    });
}

#[test]
fn worktrees_are_counted_while_they_exist_unless_a_conversation_has_them() {
    let home = Home::new();
    let [left, lent, removed] = ["left", "lent", "removed"].map(|name| {
        let worktree = home.path.join(name);
        home.run(name, "r", DAY);
        home.record(name, json!({"worktreePath": worktree}));
        worktree
    });
    write(&left.join("x"), "");
    write(&lent.join("x"), "");
    write(
        &home.data.join("git-worktrees.json"),
        json!({"lent": {"path": lent, "leasedBy": "local_chat"}}).to_string(),
    );
    assert_eq!(home.json("status")["worktrees"], json!([left]));
    // A sweep does not look into projects, so it cannot know which are gone.
    assert_eq!(home.json(SWEEP)["worktrees"], json!([left, removed]));
    assert_eq!(home.json("status")["worktrees"], json!([left]));
}

#[test]
fn force_says_that_rows_may_come_back_and_not_that_it_would_refuse() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
    let preview = home.ok("sweep --keep 0 --force");
    assert!(!preview.says("may come back").says("sweep --yes --force").out.contains("refuse"));
    home.ok("sweep --yes --keep 0 --force").says("may come back");
}

#[test]
fn the_json_names_what_is_gone_for_good() {
    let home = Home::new();
    home.run("a", "r", DAY);
    assert_eq!(home.json("sweep --yes --keep 0 --undo-days 0")["purged"], json!(["a"]));
}

#[test]
fn the_json_escapes_what_a_terminal_would_obey() {
    let home = Home::new();
    let name = "é\u{7f}\u{9b}31m\u{202e}";
    home.run("a", name, DAY);
    let ran = home.ok("scan --json");
    assert!(!ran.out.contains(['\u{7f}', '\u{9b}', '\u{202e}']));
    assert_eq!(ran.json()["protected"][0]["routine"], name);
}

#[test]
fn a_huge_name_is_matched_whole_and_pads_nothing() {
    let home = Home::new();
    let name: String = ('\u{4e00}'..='\u{9fff}').cycle().take(100_000).collect();
    home.run("huge", &format!("{name}!"), DAY);
    (0..50).for_each(|index| drop(home.run(&format!("r{index}"), &format!("r{index}"), DAY)));
    home.config(r#"{"whitelist": ["???*!", "no-such-routine"]}"#);
    assert!(home.ok("scan --keep 0").says("keep-whitelist").out.len() < 400_000);
}

#[test]
fn the_demo_has_a_plan_with_rows_straight_after_cloning() {
    let home = Home::new();
    copy_tree(&in_project("fixtures/demo"), &home.path.join("demo"));
    let document = home.json("--claude-dir demo sweep --yes");
    assert_eq!(document["deleted"].as_array().unwrap().len(), 9);
    assert_eq!(home.json("--claude-dir demo status")["desktop_dirs"][0]["rows"], 8);
}
