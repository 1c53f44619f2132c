//! What a person meant to keep stays, also where the sign of it is out of the way.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

const SWEEP: &str = "sweep --yes --keep 0";

fn from_the_app(home: &Home, id: &str, routine: &str) {
    home.session(
        id,
        DAY,
        &[with(user(kickoff(routine)), json!({"entrypoint": "claude-desktop"})), answer()],
    );
}

#[test]
fn a_run_from_the_app_waits_until_a_data_dir_knows_its_task() {
    let home = Home::new();
    from_the_app(&home, "a", "r");
    home.exits(1, SWEEP).warns("--desktop-dir");
    home.exits(1, "status --check").says("--desktop-dir");
    assert_eq!(home.plan("--keep 0"), "a:unverified");
    assert_eq!(home.plan("--keep 0 --include-unlinked"), "a:sweep");
    let list = home.tasks(json!({"id": "another"}));
    assert_eq!(home.plan("--keep 0"), "a:unverified");
    home.tasks(json!({}));
    assert_eq!(home.plan("--keep 0"), "a:sweep");
    std::fs::remove_file(list).unwrap();
    from_the_app(&home, "b", "r");
    home.record("b", json!({}));
    assert_eq!(home.plan("--keep 0"), "a:sweep b:sweep");
}

#[test]
fn a_run_that_was_deleted_in_the_app_still_goes() {
    let home = Home::new();
    for (id, reason) in [("deleted", "delete"), ("archived", "archive")] {
        from_the_app(&home, id, "r");
        write(
            &home.transcript(id).with_extension("desktop-released.json"),
            json!({"reason": reason}).to_string(),
        );
    }
    from_the_app(&home, "buried", "r");
    write(&home.org("account").join("deleted_buried"), "1790845383120");
    assert_eq!(home.plan("--keep 0"), "archived:unverified buried:sweep deleted:sweep");
}

#[test]
fn a_record_that_lost_its_link_protects_the_run_that_began_with_it() {
    let home = Home::new();
    home.tasks(json!({}));
    for (id, routine, minutes_later) in [
        ("near", "r", 9.0),
        ("before", "r", -9.0),
        ("far", "r", 11.0),
        ("other", "s", 0.0),
        ("claimed", "r", 0.0),
    ] {
        let began =
            jiff::Timestamp::from_millisecond(epoch_ms(5.0 * DAY - minutes_later / 60.0)).unwrap();
        home.session(
            id,
            DAY,
            &[with(user(kickoff(routine)), json!({"timestamp": began})), answer()],
        );
    }
    home.record("claimed", json!({}));
    let lost = json!({"cliSessionId": null, "createdAt": epoch_ms(5.0 * DAY)});
    home.record("lost", with(lost.clone(), json!({"isStarred": true})));
    assert_eq!(
        home.plan("--keep 0"),
        "before:pinned claimed:sweep far:sweep local_lost:pinned near:pinned other:sweep"
    );
    home.record("lost", lost.clone());
    let protected = |flags: &str| ids(&home.json(&format!("scan --keep 0 {flags}"))["protected"]);
    assert_eq!(protected(""), "");
    assert_eq!(protected("--whitelist local_lost"), "before local_lost near");
    home.record("lost", with(lost, json!({"lastActivityAt": epoch_ms(0.0)})));
    assert_eq!(protected(""), "before local_lost near");
}

#[test]
fn a_ghost_with_several_turns_may_have_been_a_conversation() {
    let home = Home::new();
    home.tasks(json!({}));
    home.record("talked", json!({"completedTurns": 2}));
    home.record("quiet", json!({"completedTurns": 1}));
    assert_eq!(home.plan(""), "quiet:sweep talked:unverified");
    assert_eq!(home.plan("--include-unlinked"), "quiet:sweep talked:sweep");
}

#[test]
fn subagents_at_any_depth_show_a_person_but_their_prompts_do_not() {
    let home = Home::new();
    let cases = [
        (
            "refused",
            "a.jsonl",
            DAY,
            tool_result(json!({"permissionDecision": {"source": "user_reject"}})),
        ),
        (
            "answered",
            "workflow/1/a.jsonl",
            DAY,
            tool_result(json!({"toolUseResult": {"answers": {}}})),
        ),
        ("edited", "a.jsonl", DAY, tool_result(json!({"toolUseResult": {"userModified": true}}))),
        ("prompted", "a.jsonl", DAY, user("Search the logs.")),
        ("writing", "a.jsonl", 0.0, answer()),
        ("damaged", "a.jsonl", DAY, json!({"type": "user", "message": 7})),
    ];
    for (id, name, age, line) in cases {
        home.run(id, "r", DAY);
        home.subagent(id, name, age, line);
    }
    assert_eq!(
        home.plan("--keep 0"),
        "answered:engaged damaged:unreadable edited:engaged prompted:sweep refused:engaged writing:recent"
    );
}

#[test]
fn a_refusal_counts_in_an_older_clients_subagent_and_in_a_sync_tools_copy_of_one() {
    let home = Home::new();
    let refusal = tool_result(json!({"toolUseResult": "User rejected tool use"}));
    for (id, line) in [
        ("loose", refusal.clone()),
        ("plain", refusal.clone()),
        ("cut", answer()),
        ("unattended", answer()),
    ] {
        home.run(id, "r", DAY);
        let line = with(line, json!({"isSidechain": true, "sessionId": id}));
        home.session(&format!("agent-of-{id}"), DAY, &[line]);
    }
    append(&home.transcript("agent-of-cut"), r#"{"type":"user","toolUseResult":"User rej"#);
    std::fs::rename(home.transcript("agent-of-loose"), home.transcript("agent-of-loose 2"))
        .unwrap();
    home.run("copied", "r", DAY);
    home.subagent("copied", "agent-a.jsonl.conflict1", DAY, refusal);
    assert_eq!(
        home.plan("--keep 0"),
        "copied:engaged cut:unreadable loose:engaged plain:engaged unattended:sweep"
    );
}

#[test]
fn a_sync_tools_copy_holds_its_run_and_stays() {
    let home = Home::new();
    let id = "b81e4d07-62fa-4c35-a9d8-0e5f7a2c6b94";
    let original = home.run(id, "r", DAY);
    home.run("neighbour", "r", DAY);
    for suffix in ["-LAPTOP", " (conflicted copy)"] {
        let copy = home.run(&format!("{id}{suffix}"), "r", DAY);
        home.ok("sweep --yes --keep 0 --include-engaged --include-unlinked").says("a sync tool");
        assert!(original.exists() && copy.exists() && !home.transcript("neighbour").exists());
        std::fs::remove_file(copy).unwrap();
    }
}

#[test]
fn a_sync_tools_copy_of_a_runs_folder_holds_it_too() {
    let id = "b81e4d07-62fa-4c35-a9d8-0e5f7a2c6b94";
    for (mark, bucket) in [
        ("", "sweep"),
        (" 2", "unverified"),
        ("-LAPTOP", "unverified"),
        (" (J. Doe's conflicted copy)", "unverified"),
    ] {
        let home = Home::new();
        home.run(id, "r", DAY);
        home.subagent(&format!("{id}{mark}"), "agent-a.jsonl", DAY, answer());
        assert_eq!(home.plan("--keep 0"), format!("{id}:{bucket}"));
    }
}

#[test]
fn a_record_of_which_only_a_sync_tools_copy_is_left_holds_its_run() {
    let home = Home::new();
    home.run("abc", "r", DAY);
    home.run("other", "r", DAY);
    let record = home.record("x", json!({"cliSessionId": "abc", "isStarred": true}));
    std::fs::rename(&record, record.with_file_name("local_x (conflicted copy).json")).unwrap();
    assert_eq!(home.plan("--keep 0"), "abc:unverified other:sweep");
}

#[test]
fn runs_from_the_future_take_no_place() {
    let home = Home::new();
    home.run("future", "r", -365.0 * DAY);
    home.run("latest", "r", DAY);
    home.run("older", "r", 3.0 * DAY);
    assert_eq!(home.plan("--keep 1"), "future:recent latest:newest older:sweep");
    assert_eq!(home.plan("--keep 0 --keep-daily 1"), "future:recent latest:daily older:sweep");
}

#[test]
fn several_routines_can_be_named_wherever_one_can() {
    let home = Home::new();
    ["a", "b", "c"].iter().for_each(|name| drop(home.run(name, name, DAY)));
    home.ok("sweep --keep 0 --routine a --routine b").says("--routine a --routine b");
    assert_eq!(
        home.json("sweep --yes --keep 0 --routine a --routine b")["deleted"],
        json!(["a", "b"])
    );
    home.exits(1, "restore --routine a --routine x").warns("no run of \"x\"");
    assert_eq!(home.json("restore --routine a --routine b")["restored"], json!(["a", "b"]));
}

#[test]
fn a_restore_can_be_previewed_and_need_not_protect() {
    let home = Home::new();
    (0..5).for_each(|index| drop(home.run(&format!("r{index}"), "r", DAY)));
    home.ok(SWEEP);
    let before = home.whole_tree();
    home.ok("restore --last --dry-run").says("would restore r0").says("dry run");
    assert_eq!(home.whole_tree(), before);
    home.ok("restore --last").says("--no-keep");
    assert_eq!(ids(&home.json("scan --keep 0")["sweep"]), "");
    home.ok("sweep --yes --keep 0 --include-restored");
    home.ok("restore --last --no-keep");
    assert_eq!(ids(&home.json("scan --keep 0")["sweep"]), "r0 r1 r2 r3 r4");
}

#[test]
#[cfg(unix)]
fn root_writes_nothing_in_anothers_folder() {
    let home = Home::new();
    home.run("a", "r", DAY);
    // Anyone else is kept out by the system.
    if !home.give_away() {
        return;
    }
    let before = home.whole_tree();
    for command in [
        SWEEP,
        "sweep --log x",
        "sweep --yes --kepp --log x",
        "restore a",
        "trash --empty --yes",
        "retention --set 9 --yes",
        "schedule install --yes",
        "schedule remove --yes",
    ] {
        home.exits(2, command).warns("sudo -u");
    }
    home.ok("sweep --keep 0");
    assert_eq!(home.whole_tree(), before);
}

#[test]
#[cfg(unix)]
fn a_claude_folder_behind_a_broken_link_is_no_empty_one() {
    let home = Home::new();
    std::fs::remove_dir_all(&home.claude).unwrap();
    std::os::unix::fs::symlink("unmounted", &home.claude).unwrap();
    home.exits(2, SWEEP).warns(".claude");
}

#[test]
#[cfg(unix)]
fn the_log_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    write(&home.path.join("old.log"), "");
    for name in ["new.log", "old.log"] {
        home.ok(&format!("sweep --yes --log {name}"));
        assert_eq!(home.path.join(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}
