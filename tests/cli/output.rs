//! What people and scripts read.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;

fn is_dated(line: &str) -> bool {
    line.get(..19).is_some_and(|start| start.parse::<jiff::civil::DateTime>().is_ok())
}

#[test]
fn a_sweep_logs_a_dated_line_at_each_end_and_an_idle_night_logs_one() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.run("b", "r", 2.0 * DAY);
    let ran = home.ok("sweep --yes --keep 0");
    let lines: Vec<_> = ran.out.lines().collect();
    assert!(
        matches!(lines[..], [first, "deleted a", "deleted b", last] if is_dated(first) && is_dated(last)),
        "{lines:?}"
    );
    ran.says("Swept 2 runs").says("stays in the trash until").says("restore --last");

    let idle = home.ok("sweep --yes --keep 0");
    assert!(
        is_dated(&idle.out) && idle.out.lines().count() == 1 && idle.err.is_empty(),
        "{idle:?}"
    );
}

#[test]
fn a_refusal_is_one_dated_line_or_one_document() {
    let home = Home::new();
    let run = home.run("a", "r", DAY);
    home.registry_entry(
        "7",
        json!({"pid": null, "sessionId": "x", "entrypoint": "claude-desktop"}),
    );
    let ran = home.exits(3, "sweep --yes --keep 0");
    ran.warns("refusing").warns("7.json").warns("closing the window does not quit");
    assert!(is_dated(&ran.err) && ran.err.lines().count() == 1 && ran.out.is_empty(), "{ran:?}");
    let document = home.exits(3, "sweep --yes --keep 0 --json").json();
    assert_eq!((&document["refused"], &document["deleted"]), (&json!(true), &json!([])));
    assert!(run.exists());
    home.ok("sweep --yes").says("Nothing to sweep");

    let forced = home.json("sweep --yes --keep 0 --force");
    let fields =
        ["dry_run", "refused", "deleted", "skipped", "failed"].map(|field| forced[field].clone());
    assert_eq!(json!(fields), json!([false, false, ["a"], [], []]));
}

#[test]
fn the_log_takes_all_output_errors_included() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let swept = home.ok("sweep --yes --keep 0 --log sweeper.log");
    home.config("{");
    let failed = home.exits(2, "sweep --yes --log sweeper.log");
    assert_eq!([swept.out, swept.err, failed.out, failed.err].concat(), "");
    let log = std::fs::read_to_string(home.path.join("sweeper.log")).unwrap();
    let last = log.lines().last().unwrap();
    assert!(
        log.contains("deleted a\n")
            && is_dated(last)
            && last.contains("error: cannot use the config"),
        "{log}"
    );
}

#[test]
fn a_mistyped_flag_in_a_cron_line_is_logged_and_recorded() {
    let home = Home::new();
    let run = home.run("a", "r", DAY);
    home.config(r#"{"keep": 0}"#);
    home.exits(2, "sweep --yes --kepp 1 --log=sweeper.log");
    let log = std::fs::read_to_string(home.path.join("sweeper.log")).unwrap();
    assert!(is_dated(&log) && log.contains("--kepp") && run.exists(), "{log}");
    home.exits(1, "status --check").says("--kepp");
    home.ok("sweep --yes --log sweeper.log --help").says("Usage:");
}

#[test]
fn text_from_a_transcript_stays_text() {
    let home = Home::new();
    home.run("a", "x\u{1b}[2J\u{9b}\ndeleted b\u{202e}", DAY);
    for command in [
        "scan",
        "sweep --keep 0",
        "explain a",
        "runs",
        "show a",
        "stats",
        "policy",
        "status",
        "sweep --yes --keep 0",
        "trash",
    ] {
        let out = home.ok(command).out;
        assert!(
            !out.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !out.contains("\ndeleted b"),
            "{out:?}"
        );
    }
    home.ok("trash").says(r"x\u{1b}[2J");
}

#[test]
fn a_closed_pipe_neither_panics_nor_stops_a_sweep() {
    let home = Home::new();
    (0..300).for_each(|index| drop(home.run(&format!("run{index}"), "r", DAY)));
    for arguments in ["scan --json", "completions bash", "sweep --yes --keep 0"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(exits(0, home.command(arguments).stdout(writer)).err, "");
    }
    assert_eq!(home.json("trash")["runs"].as_array().unwrap().len(), 300);
}

#[test]
fn every_reporting_command_prints_one_json_document() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let commands = [
        "scan",
        "status",
        "explain a",
        "sweep --yes --keep 0",
        "trash",
        "explain a",
        "restore a",
        "trash --empty",
        "trash --empty --yes",
        "retention",
        "retention --set 40",
        "schedule show",
        "schedule install --with schtasks",
        "schedule remove",
    ];
    for command in commands {
        assert!(home.json(command).is_object(), "{command}");
    }
    assert!(home.exits(1, "explain zz --json").json()["error"].is_string());
}

#[test]
fn status_gives_the_policy_and_its_source() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok("status").says("keep the newest 10").says("the defaults").says("not running");
    home.config(r#"{"keep": 0}"#);
    let status = home.json("status");
    assert_eq!(status["config"], json!(home.claude.join("routine-sweeper.json")));
    assert_eq!(
        json!([status["policy"]["keep"], status["runs"], status["to_sweep"]]),
        json!([0, 1, 1])
    );
}

#[test]
fn help_has_examples_and_exit_codes_and_completions_know_the_flags() {
    let home = Home::new();
    home.ok("--help").says("Examples:").says("4  Another sweep");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        home.ok(&format!("completions {shell}")).says("keep-daily");
    }
}
