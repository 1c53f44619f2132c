//! What the commands print: dated lines, JSON, help, and the escaping of untrusted text.

use serde_json::json;

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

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
fn text_from_a_transcript_stays_text() {
    let home = Home::new();
    home.run("a", "x\u{1b}[2J\u{9b}\ndeleted b\u{202e}", DAY);
    for command in each_case([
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
    ]) {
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
    for arguments in each_case(["scan --json", "completions bash", "sweep --yes --keep 0"]) {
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
    for command in each_case(commands) {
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
    for shell in each_case(["bash", "zsh", "fish", "powershell"]) {
        home.ok(&format!("completions {shell}")).says("keep-daily");
    }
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
fn rare_flags_are_only_in_the_long_help() {
    let home = Home::new();
    home.ok("sweep -h").says("--keep ").never_says("--include-unreadable");
    home.ok("sweep --help").says("--include-unreadable");
}

#[test]
fn the_bare_command_is_scan() {
    let home = Home::new();
    home.run("a", "r", DAY);
    assert!(home.ok("").says("--help").out.starts_with(&home.ok("scan").out));
    assert_eq!(home.json(""), home.json("scan"));
}

#[test]
fn status_gives_the_size_of_the_other_sessions_with_their_side_files() {
    let home = Home::new();
    let transcript = home.session("chat", DAY, &[user("Hello.")]);
    write(&home.claude.join("file-history/chat/v1"), [0; 1000]);
    assert_eq!(home.json("status")["ordinary_bytes"], transcript.metadata().unwrap().len() + 1000);
}
