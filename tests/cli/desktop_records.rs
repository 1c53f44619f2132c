//! The desktop app's records of sessions: the marks that keep a run, and how records and
//! transcripts are matched.

use std::fs;

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

fn pins(home: &Home, content: impl ToString) {
    write(&home.data.join("claude_desktop_config.json"), content.to_string());
}

fn from_the_app(home: &Home, id: &str, routine: &str) {
    home.session(
        id,
        DAY,
        &[with(user(kickoff(routine)), json!({"entrypoint": "claude-desktop"})), answer()],
    );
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
    for (fields, bucket) in each_case(cases) {
        let home = Home::new();
        run_with_record(&home, "a", json!({}));
        // The mark is only on a second account's copy of the record, and must still count.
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
        "forked:engaged hosted:live notified:pinned ordered:pinned plain:sweep spawned:engaged \
         starred:pinned"
    );
    let lifted =
        home.json("scan --keep 0 --include-engaged --include-unreadable --include-restored");
    assert_eq!(ids(&lifted["sweep"]), "forked plain spawned");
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
fn a_run_in_a_sidebar_group_is_pinned() {
    let assignments = json!({"code:local_filed": "cg-1", "local_plain": null});
    let sections = json!([
        {"kind": "manual", "members": ["local_filed"]},
        {"kind": "by-project", "members": ["local_plain"]},
    ]);
    for preferences in each_case([
        json!({"dframe-group-scopes": {"account/org": {"assignments": assignments}}}),
        json!({"dframe-local-slice": {"customGroupAssignments": assignments}}),
        json!({"dframe-local-slice.customGroupAssignments": assignments}),
        json!({"dframe-code-sections": sections}),
        json!({"dframe-code-sections": {"account/org": {"sections": sections}}}),
    ]) {
        let home = Home::new();
        for id in ["filed", "plain"] {
            crate::setups::run_with_record(&home, id, json!({}));
        }
        let config = json!({"preferences": {"epitaxyPrefs": preferences}});
        write(&home.data.join("claude_desktop_config.json"), config.to_string());
        assert_eq!(home.plan("--keep 0 --include-engaged"), "filed:pinned plain:sweep");
    }
}

#[test]
fn a_message_that_waits_to_be_sent_makes_its_run_engaged() {
    let home = Home::new();
    for (id, content) in [
        ("typed", r#"{"entries": [{"text": "Undo it."}]}"#),
        ("none", r#"{"entries": []}"#),
        ("cut", "{"),
    ] {
        crate::setups::run_with_record(&home, id, json!({}));
        write(&home.org("account").join(format!("waiting-input/local_{id}.json")), content);
    }
    let document = home.exits(1, "scan --keep 0 --json").warns("local_cut.json").json();
    assert_eq!(buckets(&document), "cut:unreadable none:sweep typed:engaged");
}
