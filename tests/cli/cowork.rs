//! The runs of Cowork's scheduled tasks.

use std::fs;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;

const PLAN: &str = "--keep 0 --include-cowork";
const SWEEP_COWORK: &str = "sweep --yes --keep 0 --include-cowork";

#[test]
fn unless_asked_they_are_only_measured_and_the_job_does_not_read_them() {
    let home = Home::new();
    home.cowork_run("a", DAY, json!({}));
    let record = fs::read(home.cowork_org().join("local_a.json")).unwrap();
    write(&home.cowork_org().with_file_name("copy").join("local_a.json"), record);
    let before = home.tree();
    for command in each_case(["scan --keep 0", "sweep --keep 0", "sweep --yes --keep 0", "status"])
    {
        let ran = home.ok(command);
        ran.says("Cowork has 1 scheduled run (").says("--include-cowork").never_says("No sessions");
    }
    // If the sweep opened Cowork's records, it would report this damaged one.
    write(&home.cowork_org().join("local_bad.json"), "{");
    home.ok("sweep --yes --keep 0 --wait forever").never_says("Cowork");
    fs::remove_file(home.cowork_org().join("local_bad.json")).unwrap();
    assert_eq!(home.tree(), before);
}

#[test]
fn a_sweep_takes_the_record_and_the_folder_and_a_restore_undoes_it() {
    let home = Home::new();
    // Someone who uses only Cowork has no Claude folder.
    fs::remove_dir_all(&home.claude).unwrap();
    home.cowork_run("chat", DAY, json!({"sessionType": "agent"}));
    home.cowork_run("untasked", DAY, json!({"scheduledTaskId": null}));
    for shared in ["spaces.json", "memory/notes.md", "../../skills-plugin/x/local_p.json"] {
        write(
            &home.cowork_org().join(shared),
            r#"{"sessionType": "scheduled", "scheduledTaskId": "r"}"#,
        );
    }
    let in_data_dir = || {
        home.tree().into_iter().filter(|(path, _)| !path.starts_with(".claude")).collect::<Tree>()
    };
    let others = in_data_dir();
    let folder = home.cowork_run("0123abcd-1", DAY, json!({}));
    fs::rename(&folder, folder.with_file_name("0123abcd")).unwrap();
    write(&home.cowork_run("b", DAY, json!({})).join("outputs/.DS_Store"), "x");
    let before = in_data_dir();

    let document = home.json(SWEEP_COWORK);
    assert_eq!(buckets(&document), "0123abcd-1:sweep b:sweep");
    assert_eq!(
        json!([document["sweep"][0]["source"], document["sweep"][0]["outcome"]]),
        json!(["cowork", "finished"])
    );
    assert_eq!(in_data_dir(), others);
    assert_eq!(home.json("show b")["answer"], "Done.");
    home.ok("restore --last");
    assert_eq!(in_data_dir(), before);
    assert_eq!(home.plan(PLAN), "0123abcd-1:restored b:restored");
}

#[test]
fn every_sign_of_a_person_and_every_deliverable_keeps_a_run() {
    let home = Home::new();
    let run = |id| home.cowork_run(id, DAY, json!({}));
    let add_line = |path: std::path::PathBuf, line: Value| {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        append(&path, line);
        set_age(&path, DAY);
    };
    add_line(cowork_transcript(&run("replied"), "replied"), user("Thanks."));
    let refusal = tool_result(json!({"permissionDecision": {"source": "user_reject"}}));
    add_line(run("refused").join(".claude/projects/-sessions/refused/subagents/a.jsonl"), refusal);
    add_line(cowork_transcript(&run("synced"), "synced (1)"), answer());
    write(&run("uploaded").join("uploads/photo.png"), "x");
    write(&run("delivered").join("outputs/2027/report.pdf"), "x");
    fs::remove_dir_all(run("folderless")).unwrap();
    fs::remove_dir_all(run("empty").join(".claude")).unwrap();
    home.cowork_run("starred", DAY, json!({"isStarred": true}));
    home.cowork_run("continued", DAY, json!({"scheduledRunContinued": true}));
    home.cowork_run("active", 0.01, json!({}));
    run("notified");
    write(
        &home.cowork_org().join("scheduled-tasks.json"),
        json!({"scheduledTasks": [{"id": "r", "notifySessionId": "local_notified"}]}).to_string(),
    );
    assert_eq!(
        home.plan(PLAN),
        "active:recent continued:engaged delivered:outputs empty:unverified folderless:unverified notified:pinned \
         refused:engaged replied:engaged starred:pinned synced:unverified uploaded:engaged"
    );
    assert_eq!(
        ids(&home.json(&format!("scan {PLAN} --include-outputs --include-unlinked"))["sweep"]),
        "delivered"
    );
}

#[test]
fn a_short_folder_that_two_records_could_own_is_neithers() {
    let home = Home::new();
    let folder = home.cowork_run("0123abcd-1", DAY, json!({}));
    fs::rename(&folder, folder.with_file_name("0123abcd")).unwrap();
    write(&home.cowork_org().join("local_0123abcd-2.json"), "{}");
    assert_eq!(home.plan(PLAN), "0123abcd-1:unverified");

    // The shared folder may hold the run's deliverables, even if its transcript is elsewhere.
    home.cowork_run("0123abcd-1", DAY, json!({}));
    assert_eq!(home.plan(PLAN), "0123abcd-1:unverified");
}

#[test]
fn they_count_apart_and_can_be_included_for_one_routine() {
    let home = Home::new();
    home.run("code", "r", 3.0 * DAY);
    home.cowork_run("new", DAY, json!({}));
    home.cowork_run("old", 2.0 * DAY, json!({}));
    home.config(r#"{"keep": 1, "routines": {"r": {"include_cowork": true}}}"#);
    assert_eq!(home.plan(""), "code:newest new:newest old:sweep");
    home.ok("scan").says("r (Cowork)");
    home.config(r#"{"keep": 1, "routines": {"another": {"include_cowork": true}}}"#);
    assert_eq!(home.plan(""), "code:newest");
    home.ok("scan").says("Cowork has 2 scheduled runs");
}

#[test]
fn only_a_data_dir_that_is_ours_gives_them_up_whatever_coworks_tasks_say() {
    let home = Home::new();
    let folder = home.cowork_run("a", DAY, json!({}));
    let copy = home.path.join("copy");
    fs::create_dir(&copy).unwrap();
    let task = json!({"id": "r", "filePath": copy.join("scheduled-tasks/r/SKILL.md")});
    write(
        &home.cowork_org().join("scheduled-tasks.json"),
        json!({"scheduledTasks": [task]}).to_string(),
    );
    home.ok(&format!("--claude-dir copy {SWEEP_COWORK}")).says("belong to another Claude folder");
    assert!(folder.exists());
    home.ok(SWEEP_COWORK).says("deleted a");
}

#[test]
fn a_manifest_can_name_only_a_runs_own_record_and_folder() {
    for name in each_case([
        "account/org/memory",
        "account/org/local_other",
        "account/other/local_a",
        "account/org/local_a/outputs",
        "account/org/0123abcd",
        "account",
    ]) {
        let home = Home::new();
        home.cowork_run("a", DAY, json!({}));
        home.ok(SWEEP_COWORK);
        let path = home.own().join("trash/sweep-1/manifest.json");
        let mut manifest: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        manifest["runs"][0]["files"][1]["path"] =
            json!(format!("local-agent-mode-sessions/{name}"));
        write(&path, manifest.to_string());
        home.exits(1, "restore a").warns("not a run's");
    }
}

#[test]
fn a_transcript_written_after_the_sweep_is_neither_purged_nor_overwritten() {
    let home = Home::new();
    home.cowork_run("grown", DAY, json!({}));
    let folder = home.cowork_run("back", 2.0 * DAY, json!({}));
    home.cowork_run("plain", 3.0 * DAY, json!({}));
    home.ok(SWEEP_COWORK);
    append(
        &cowork_transcript(&home.own().join("trash/sweep-1/run-0/1-local_grown"), "grown"),
        user("late"),
    );
    write(&cowork_transcript(&folder, "back"), "another");
    home.exits(1, "trash --empty --yes").warns("grown: spared").warns("back: spared");
    home.exits(1, "restore back").warns("a different transcript");
    let gone = home.json("show plain");
    assert_eq!(json!([gone["place"], gone["source"]]), json!(["gone", "cowork"]));
    assert_eq!(home.json("stats --export-usage usage")["runs"], 0);
}

#[test]
fn a_waiting_sweep_sees_a_star_that_came_after_it_read_the_record() {
    let home = Home::new();
    home.cowork_run("a", DAY, json!({}));
    home.cowork_run("starred", DAY, json!({}));
    let app = home.start_app();
    let sweep = home.start(&format!("{SWEEP_COWORK} --wait forever --json"));
    eventually(|| home.last_result().is_some());
    home.cowork_run("starred", DAY, json!({"isStarred": true}));
    drop(app);
    assert_eq!(buckets(&sweep.finish().json()), "a:sweep starred:pinned");
}

#[test]
fn nothing_of_a_record_is_printed_but_its_ids_task_and_times() {
    let home = Home::new();
    let private = ["title", "emailAddress", "systemPrompt", "cwd", "worktreePath", "error"]
        .map(|field| (field.to_owned(), json!("/SECRET/.claude/worktrees/x")));
    home.cowork_run("a", DAY, Value::Object(private.into_iter().collect()));
    home.cowork_run("odd", DAY, json!({"createdAt": "SECRET"}));
    home.config(r#"{"keep": 0, "include_cowork": true}"#);
    let commands = [
        "scan",
        "status",
        "explain a",
        "runs",
        "show a",
        "stats",
        "sweep",
        "sweep --yes",
        "trash",
        "restore a --no-keep",
        "sweep --yes --undo-days 0",
    ];
    for command in each_case(
        commands.iter().flat_map(|command| [command.to_string(), format!("{command} --json")]),
    ) {
        let ran = Ran::from(home.command(&command).output().unwrap());
        assert!(!format!("{ran:?}").contains("SECRET"), "{command}: {ran:?}");
    }
    assert!(!fs::read_to_string(home.own().join("history.jsonl")).unwrap().contains("SECRET"));
}

#[test]
fn their_swept_failures_alone_do_not_make_a_routine_failing() {
    let home = Home::new();
    for id in ["a", "b", "c"] {
        let transcript = cowork_transcript(&home.cowork_run(id, DAY, json!({})), id);
        append(&transcript, with(answer(), json!({"isApiErrorMessage": true})));
        set_age(&transcript, DAY);
    }
    assert_eq!(home.json("status --include-cowork")["failing"][0]["source"], "cowork");
    home.cowork_run("fine", HOUR, json!({}));
    home.ok("sweep --yes --keep 1 --include-cowork");
    assert_eq!(home.json("status")["failing"], json!([]));
    home.ok("stats").says("only those that were swept");
}

#[test]
fn with_its_data_dir_missing_a_run_is_not_called_restored() {
    let home = Home::new();
    let folder = home.cowork_run("a", DAY, json!({}));
    home.ok(SWEEP_COWORK);
    fs::rename(&home.data, home.path.join("away")).unwrap();
    let ran = home.exits(1, "restore a --json");
    assert_eq!(ran.warns("is missing").json()["restored"], json!([]));
    fs::rename(home.path.join("away"), &home.data).unwrap();
    home.ok("restore a");
    assert!(cowork_transcript(&folder, "a").exists());
}
