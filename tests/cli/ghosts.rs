//! Ghosts: records in the desktop app whose transcripts are gone.

use std::fs;

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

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
        .says("1 run held back: its missing transcript may be in another Claude folder");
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
fn a_ghost_with_several_turns_may_have_been_a_conversation() {
    let home = Home::new();
    home.tasks(json!({}));
    home.record("talked", json!({"completedTurns": 2}));
    home.record("quiet", json!({"completedTurns": 1}));
    assert_eq!(home.plan(""), "quiet:sweep talked:unverified");
    assert_eq!(home.plan("--include-unlinked"), "quiet:sweep talked:sweep");
}
