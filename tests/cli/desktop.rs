//! The desktop app's records.

use std::fs;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;

fn run_with_record(home: &Home, id: &str, fields: Value) -> std::path::PathBuf {
    home.long_cleanup_period();
    home.run(id, "r", 30.0 * DAY);
    home.record(id, fields)
}

fn pins(home: &Home, content: impl ToString) {
    write(&home.data.join("claude_desktop_config.json"), content.to_string());
}

#[test]
fn one_sweep_of_618_rows_leaves_exactly_the_right_ones() {
    let home = Home::new();
    home.tasks(json!({}));
    home.long_cleanup_period();
    write(&home.org("account").join("archived-sessions.idx"), "x");
    let mut goes = Vec::new();
    for index in 0..618 {
        let (id, age) = (format!("id{index:03}"), f64::from(index + 1));
        let (ghost, replied, pinned) = (index % 50 == 20, index % 31 == 30, index % 97 == 96);
        let record = home.record(&id, json!({"isStarred": pinned, "isArchived": index % 2 == 0}));
        if !ghost {
            home.session(
                &id,
                age,
                &[user(kickoff("r")), if replied { user("why?") } else { answer() }],
            );
        }
        if index % 7 == 0 {
            home.record_in("second", &id, json!({"scheduledTaskId": null}));
        }
        if index % 11 == 0 {
            fs::copy(&record, record.with_extension("json.tmp")).unwrap();
        }
        if index >= 10 && !pinned && (ghost || !replied) {
            goes.push(id);
        }
    }
    let before = home.tree();
    let mut expected = before.clone();
    expected.retain(|path, _| {
        !goes.iter().any(|id| path.file_name().unwrap().to_str().unwrap().contains(id))
    });
    assert_eq!(home.json("status")["desktop_dirs"][0]["rows"], 618);
    assert_eq!(home.json("status")["desktop_dirs"][0]["ghosts"], 12);
    home.ok("sweep --yes");
    assert_eq!(home.tree(), expected);
    assert_eq!(home.json("status")["desktop_dirs"][0]["ghosts"], 0);
    home.ok("restore --last");
    assert_eq!(home.tree(), before);
}

#[test]
fn each_mark_in_a_record_has_its_bucket() {
    let cases = [
        (json!({"isStarred": true}), "pinned"),
        (json!({"keptDirtyWorktree": {"path": "/x"}}), "pinned"),
        (json!({"titleSource": "user"}), "engaged"),
        (json!({"color": "red"}), "engaged"),
        (json!({"forkedFromSessionId": "local_parent"}), "engaged"),
        (json!({"lastActivityAt": 1.8e15}), "recent"),
        (json!({"priorCliSessionIds": [""]}), "sweep"),
        (json!({"autoArchiveExempt": true}), "engaged"),
        (json!({"steeredByRemoteClient": true}), "engaged"),
        (json!({"scheduledRunContinued": true}), "engaged"),
        (json!({"scheduledRunContinued": true, "completedTurns": 2}), "engaged"),
        (json!({"scheduledRunContinued": true, "completedTurns": 1}), "sweep"),
        (
            json!({"scheduledRunContinued": true, "completedTurns": 1, "priorCliSessionIds": ["x"]}),
            "engaged",
        ),
        (json!({"lastActivityAt": epoch_ms(0.01)}), "recent"),
        (json!({"sshConfig": {}}), "unverified"),
        (json!({"movedToCloud": {}}), "unverified"),
        (json!({"priorCliSessionIds": ["../x"]}), "unverified"),
        (
            json!({"isArchived": true, "titleSource": "tool", "color": null, "completedTurns": 5}),
            "sweep",
        ),
    ];
    for (fields, bucket) in cases {
        let home = Home::new();
        run_with_record(&home, "a", json!({}));
        // A mark on any copy counts.
        home.record_in("second", "a", fields.clone());
        assert_eq!(home.plan("--keep 0"), format!("a:{bucket}"), "{fields}");
    }
}

#[test]
fn marks_in_other_files_count_and_no_flag_lifts_a_pin() {
    let home = Home::new();
    for id in ["starred", "ordered", "notified", "forked", "spawned", "hosted", "plain"] {
        run_with_record(&home, id, json!({}));
    }
    let lists = json!({
        "starred-local-code-sessions": ["local_starred"],
        "dframe-local-slice": {"pinnedOrder": ["code:local_ordered"]},
    });
    pins(&home, json!({"preferences": {"epitaxyPrefs": lists}}));
    home.tasks(json!({"notifySessionId": "local_notified"}));
    let parents = json!({"forkedFromSessionId": "local_forked", "spawnedFrom": {"sessionId": "local_spawned"}});
    home.record("child", with(parents, json!({"scheduledTaskId": null})));
    home.registry_entry(
        "1",
        json!({"pid": null, "sessionId": "x", "hostSessionId": "local_hosted"}),
    );
    assert_eq!(
        home.plan("--keep 0"),
        "forked:engaged hosted:live notified:pinned ordered:pinned plain:sweep spawned:engaged starred:pinned"
    );
    let lifted =
        home.json("scan --keep 0 --include-engaged --include-unreadable --include-restored");
    assert_eq!(ids(&lifted["sweep"]), "forked plain spawned");
}

#[test]
fn data_dirs_add_up_on_both_sides_of_the_subcommand() {
    let home = Home::new();
    run_with_record(&home, "starred", json!({"isStarred": true}));
    std::fs::rename(&home.data, home.path.join("first")).unwrap();
    run_with_record(&home, "plain", json!({}));
    std::fs::rename(&home.data, home.path.join("second")).unwrap();
    let plan = home.json("--desktop-dir first scan --keep 0 --desktop-dir second");
    assert_eq!(buckets(&plan), "plain:sweep starred:pinned");
}

#[test]
fn a_record_and_its_transcripts_must_agree() {
    let home = Home::new();
    run_with_record(&home, "pasted", json!({"scheduledTaskId": null}));
    run_with_record(
        &home,
        "cleared",
        json!({"cliSessionId": "after", "preClearCliSessionId": "cleared"}),
    );
    home.session("after", DAY, &[user("my own work")]);
    home.session("unmarked", DAY, &[user("Check the build.")]);
    home.record("unmarked", json!({}));
    run_with_record(&home, "two", json!({"overflowCliSessionIds": ["more"]}));
    let more = home.session("more", DAY, &[answer()]);
    let document = home.json("sweep --yes --keep 0 --include-engaged --include-unreadable");
    assert_eq!(buckets(&document), "two:sweep unmarked:unverified");
    assert_eq!(document["sweep"][0]["desktop_session_id"], "local_two");
    assert!(!more.exists());
}

#[test]
fn ghosts_go_whatever_keep_says_unless_something_protects_them() {
    let home = Home::new();
    home.tasks(json!({}));
    home.run("real", "r", 90.0 * DAY);
    home.record("ghost", json!({}));
    home.record("opened", json!({"cliSessionId": null, "transcriptUnavailable": true}));
    home.record("starred", json!({"isStarred": true}));
    home.record("starting", json!({"lastActivityAt": epoch_ms(0.01)}));
    home.record("undated", json!({"lastActivityAt": null}));
    home.record("continued", json!({"scheduledRunContinued": true, "completedTurns": 1}));
    home.record("remote", json!({"wslConfig": {}}));
    home.record("staged", json!({}));
    write(&home.org("account").join("imported-staging/staged.jsonl"), "{}");
    home.record("conversation", json!({"scheduledTaskId": null}));
    assert_eq!(
        home.plan("--keep 1"),
        "continued:engaged ghost:sweep local_opened:sweep real:newest remote:unverified \
         staged:unverified starred:pinned starting:recent undated:unverified"
    );
    assert_eq!(home.json("scan")["sweep"][0]["ghost"], true);
    assert_eq!(ids(&home.json("scan --older-than 40")["sweep"]), "");
}

#[test]
fn ghosts_wait_until_their_transcripts_are_known_to_be_gone() {
    let home = Home::new();
    home.record("ghost", json!({}));
    home.ok("sweep --yes")
        .says("1 run held back: a ghost's transcript may be in another Claude folder");
    run_with_record(&home, "real", json!({}));
    assert_eq!(home.plan(""), "ghost:sweep real:newest");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("/unmounted", home.claude.join("projects/q")).unwrap();
        home.exits(1, "sweep --yes").says("cannot be listed").warns("projects/q");
    }
    home.tasks(json!({}));
    fs::remove_dir_all(home.claude.join("projects")).unwrap();
    assert_eq!(home.plan(""), "ghost:unverified real:unverified");
}

#[test]
fn a_store_that_serves_two_claude_folders_gives_up_only_our_ghosts() {
    let home = Home::new();
    home.tasks(json!({}));
    fs::create_dir(home.path.join("work")).unwrap();
    let task =
        json!({"id": "theirs", "filePath": home.path.join("work/scheduled-tasks/theirs/SKILL.md")});
    write(
        &home.org("second").join("scheduled-tasks.json"),
        json!({"scheduledTasks": [task]}).to_string(),
    );
    home.record("ours", json!({}));
    home.record_in("second", "theirs", json!({"scheduledTaskId": "theirs"}));
    assert_eq!(home.plan(""), "ours:sweep theirs:unverified");
}

#[test]
fn another_claude_folder_never_costs_the_app_a_record() {
    for (has_tasks, has_config) in [(false, false), (false, true), (true, false), (true, true)] {
        let home = Home::new();
        run_with_record(&home, "a", json!({}));
        run_with_record(&home, "starred", json!({"isStarred": true}));
        home.record("ghost", json!({}));
        if has_tasks {
            home.tasks(json!({}));
        }
        if has_config {
            home.config(json!({"desktop_dirs": [home.data]}).to_string());
        }
        let before = home.tree();
        copy_tree(&home.claude, &home.path.join("copy"));
        fs::create_dir_all(home.path.join("empty/projects")).unwrap();
        // The last is the home folder itself, which holds the tasks' files too.
        fs::create_dir(home.path.join("projects")).unwrap();
        for folder in ["copy", "empty", "."] {
            let arguments =
                format!("--claude-dir {folder} sweep --yes --keep 0 --live-window-minutes 0");
            home.ok(&arguments).says("belong to another Claude folder");
        }
        let left = |id: &str| home.path.join(format!("copy/projects/p/{id}.jsonl")).exists();
        assert_eq!((left("a"), left("starred")), (false, true));
        let mut after = home.tree();
        after.retain(|path, _| path.starts_with(".claude") || before.contains_key(path));
        assert_eq!(after, before);
    }
}

#[test]
fn named_data_dirs_replace_the_conventional_ones() {
    for (flag, config) in
        [("--desktop-dir profile", "{}"), ("", r#"{"desktop_dirs": ["~/profile"]}"#)]
    {
        let home = Home::new();
        let conventional = run_with_record(&home, "a", json!({}));
        copy_tree(&home.data, &home.path.join("profile"));
        home.config(config);
        let named = home.path.join("profile/claude-code-sessions/account/org/local_a.json");
        home.ok(&format!("sweep --yes --keep 0 {flag}"));
        assert!(conventional.exists() && !named.exists());
        home.ok("restore a");
        assert!(named.exists());
    }
}

#[test]
fn an_unreadable_record_protects_what_it_might_claim() {
    let home = Home::new();
    for id in ["named", "twin", "other"] {
        run_with_record(&home, id, json!({}));
    }
    home.run("unclaimed", "r", DAY);
    write(&home.org("account").join("local_bad.json"), r#"{"cliSessionId":"named","isSt"#);
    write(&home.org("account").join("local_twin.json.tmp"), "");
    let ran = home.exits(1, "sweep --yes --keep 0 --include-unreadable --json");
    ran.warns("local_bad.json");
    assert_eq!(
        buckets(&ran.json()),
        "named:unreadable other:sweep twin:unreadable unclaimed:unreadable"
    );
}

#[test]
fn an_unreadable_list_holds_back_its_store_and_is_never_quoted() {
    let lists = [
        ("claude_desktop_config.json", r#"{"key": "SECRET", "#),
        ("claude_desktop_config.json", r#"{"preferences": "SECRET"}"#),
        ("claude-code-sessions/account/org/scheduled-tasks.json", "[]"),
    ];
    for (name, content) in lists {
        let home = Home::new();
        run_with_record(&home, "a", json!({}));
        home.run("recordless", "r", DAY);
        write(&home.data.join(name), content);
        let ran = home.exits(1, "sweep --yes --keep 0 --include-unreadable --json");
        ran.warns(name.rsplit('/').next().unwrap());
        assert_eq!(buckets(&ran.json()), "a:unreadable recordless:sweep");
        assert!(!format!("{ran:?}").contains("SECRET"));
    }
}

#[test]
fn a_record_that_the_app_wrote_back_stays_unless_it_lost_its_transcript() {
    let home = Home::new();
    let newer = run_with_record(&home, "newer", json!({}));
    let unlinked = run_with_record(&home, "unlinked", json!({}));
    let good = fs::read(&unlinked).unwrap();
    home.ok("sweep --yes --keep 0");
    home.record("newer", json!({"title": "from the app"}));
    home.record("unlinked", json!({"cliSessionId": null}));

    let app = home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
    home.ok("restore --last").says("rows return at its next launch").says("Quit the app");
    assert!(fs::read_to_string(newer).unwrap().contains("from the app"));
    assert!(home.transcript("unlinked").exists() && fs::read(&unlinked).unwrap() != good);

    fs::remove_file(app).unwrap();
    home.ok("restore local_unlinked");
    assert_eq!(fs::read(&unlinked).unwrap(), good);
    assert_eq!(ids(&home.json("trash")["runs"]), "");
}

#[test]
fn a_run_and_its_later_ghost_come_back_as_one() {
    let home = Home::new();
    home.tasks(json!({}));
    run_with_record(&home, "a", json!({}));
    let before = home.tree();
    home.ok("sweep --yes --keep 0");
    home.record("a", json!({"cliSessionId": null}));
    home.ok("sweep --yes").says("deleted local_a");
    home.ok("restore a");
    assert_eq!(home.tree(), before);
}

#[test]
fn worktrees_and_cowork_runs_are_reported_and_left_alone() {
    let home = Home::new();
    let [entered, leased] = ["shop/.claude/worktrees/one", "two"].map(|name| home.path.join(name));
    let cowork = home.data.join("local-agent-mode-sessions/account/org");
    let files = [entered.join("src/x"), leased.join("x"), cowork.join("local_12345678/outputs/x")];
    files.iter().for_each(|file| write(file, [0; 1000]));
    write(&cowork.join("local_12345678-9.json"), r#"{"sessionType":"scheduled"}"#);
    write(&cowork.join("local_chat.json"), "{}");
    run_with_record(&home, "a", json!({"cwd": entered.join("src")}));
    let leases = json!({"worktrees": {"two": {"path": leased, "leasedBy": "local_a"}}});
    write(&home.data.join("git-worktrees.json"), leases.to_string());

    let status = home.json("status");
    let store = &status["desktop_dirs"][0];
    assert_eq!(json!([store["cowork_runs"], store["cowork_bytes"]]), json!([1, 1027]));
    assert_eq!(status["worktrees"], json!([entered, leased]));
    home.ok("sweep --yes --keep 0").says(&format!("worktree left in place: {}", leased.display()));
    assert!(files.iter().all(|file| file.exists()));
}

#[test]
#[cfg(unix)]
fn a_data_dir_behind_a_broken_link_is_not_taken_for_no_app() {
    let home = Home::new();
    home.run("a", "r", DAY);
    fs::create_dir_all(home.data.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("/unmounted", &home.data).unwrap();
    assert_eq!(buckets(&home.exits(1, "sweep --yes --keep 0 --json").json()), "a:unreadable");
}

#[test]
#[cfg(unix)]
fn a_record_that_two_data_dirs_share_is_moved_once() {
    let home = Home::new();
    let record = run_with_record(&home, "a", json!({}));
    let second = home.data.with_file_name("Claude-3p");
    fs::create_dir(&second).unwrap();
    let name = "claude-code-sessions";
    std::os::unix::fs::symlink(home.data.join(name), second.join(name)).unwrap();
    home.ok("sweep --yes --keep 0").says("deleted a");
    assert!(!record.exists());
}

#[test]
fn an_unreadable_file_in_a_records_place_does_not_cost_the_good_copy() {
    let home = Home::new();
    let record = run_with_record(&home, "a", json!({}));
    let before = home.tree();
    home.ok("sweep --yes --keep 0");
    write(&record, "");
    home.exits(1, "restore a").says("cannot be read is in its place");
    fs::remove_file(record).unwrap();
    home.ok("restore a");
    assert_eq!(home.tree(), before);
}
