//! `runs`, `show`, `stats`, the history, and routines that fail.

use std::fs;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;

const SWEEP: &str = "sweep --yes --keep 0";
const PURGE: &str = "trash --empty --yes";

fn billed(id: &str, output_tokens: u64, text: &str) -> Value {
    let mut line = saying(text);
    let usage = json!({"input_tokens": 100, "output_tokens": output_tokens, "cache_read_input_tokens": 7, "cache_creation_input_tokens": null, "cache_creation": {"ephemeral_1h_input_tokens": 3}});
    line["message"] = with(line["message"].take(), json!({"id": id, "model": "m", "usage": usage}));
    line
}

fn api_error() -> Value {
    with(saying("API Error: 529"), json!({"isApiErrorMessage": true, "error": "overloaded"}))
}

fn on_day(home: &Home, id: &str, routine: &str, day: u32, last: Value) {
    let at = |minute: u32| json!({"timestamp": format!("2025-06-{day:02}T09:{minute:02}:00Z")});
    home.session(id, DAY, &[with(user(kickoff(routine)), at(0)), with(last, at(2))]);
}

/// One run in each place.
fn home_with_three_places() -> Home {
    let home = Home::new();
    on_day(&home, "gone1", "r", 1, billed("a", 10, "PRIVATE first\nmore"));
    home.ok("sweep --yes --keep 0 --undo-days 0");
    on_day(&home, "trash2", "r", 2, billed("a", 20, "\n Café is Open\n\tsecond line\u{1b}[2J"));
    home.ok(SWEEP);
    on_day(&home, "kept3", "other", 3, api_error());
    home
}

#[test]
fn runs_lists_every_place_alike_newest_first() {
    let home = home_with_three_places();
    let runs = home.json("runs")["runs"].take();
    let column = |field: &str| {
        json!(runs.as_array().unwrap().iter().map(|run| &run[field]).collect::<Vec<_>>())
    };
    assert_eq!(column("place"), json!(["kept", "trash", "gone"]));
    assert_eq!(column("summary"), json!(["API Error: 529", "Café is Open", null]));
    assert_eq!(column("error"), json!(["overloaded", null, null]));
    assert_eq!(column("seconds"), json!([120, 120, 120]));
    assert_eq!(
        runs[2]["tokens"],
        json!({"input": 100, "output": 10, "cache_read": 7, "cache_creation": 0})
    );
    assert_eq!(home.json("trash")["runs"][0]["ran_at"], "2025-06-02T09:02:00Z");
    home.ok("trash").says("2025-06-02 09:02").says("Café is Open");

    for (flags, expected) in [
        ("--routine r", "gone1 trash2"),
        ("--routine r --routine other --on 2025-06-03", "kept3"),
        ("--since 2025-06-02", "kept3 trash2"),
        ("--since 2w", ""),
        ("--failed", "kept3"),
        ("--grep CAFÉ", "trash2"),
        ("--grep second", "trash2"),
        ("--grep Check", ""),
    ] {
        assert_eq!(ids(&home.json(&format!("runs {flags}"))["runs"]), expected, "{flags}");
    }
    home.ok("runs --routine othr").says("Did you mean \"other\"?");
    home.exits(2, "runs --on 03/06/2025").warns("2027-01-31");
}

#[test]
fn show_reads_the_trash_without_changing_it() {
    let home = home_with_three_places();
    home.record("kept3", json!({}));
    let before = home.whole_tree();
    let ran = home.ok("show tr");
    assert!(!ran.says("    second line").says("restore trash2").out.contains('\u{1b}'));
    assert_eq!(home.json("show trash2")["answer"], "\n Café is Open\n\tsecond line\u{1b}[2J");
    assert_eq!(home.json("show gone")["answer"], Value::Null);
    assert_eq!(home.json("show local_kept")["session_id"], "kept3");
    home.exits(1, "show nothing").warns("no run has an id");
    assert_eq!(home.whole_tree(), before);
    on_day(&home, "gone2", "r", 4, answer());
    home.exits(2, "show gone").warns("ambiguous");
}

#[test]
fn the_history_holds_no_words_and_can_be_switched_off() {
    let home = home_with_three_places();
    let history = home.own().join("history.jsonl");
    on_day(&home, "wordy", "r", 4, with(api_error(), json!({"error": "PRIVATE words"})));
    home.ok(SWEEP);
    home.ok(PURGE);
    let text = fs::read_to_string(&history).unwrap();
    assert!(
        text.lines().count() == 4
            && !["PRIVATE", "Café", "Check", "529"].iter().any(|word| text.contains(word)),
        "{text}"
    );
    home.config(r#"{"history": false}"#);
    home.run("unrecorded", "r", DAY);
    home.ok("sweep --yes --keep 0 --undo-days 0");
    home.run("also-with-a-bad-config", "r", DAY);
    home.ok(SWEEP);
    home.config(r#"{"history": false, "kep": 1}"#);
    home.ok(PURGE);
    assert_eq!(fs::read_to_string(&history).unwrap(), text);
}

#[test]
fn a_damaged_or_unwritable_history_is_named_and_stops_no_purge() {
    let home = home_with_three_places();
    let history = home.own().join("history.jsonl");
    let line = fs::read_to_string(&history).unwrap();
    write(
        &history,
        format!(
            "{line}{line}not json\n{}{}",
            line.replace("\"version\":1", "\"version\":9"),
            &line[..40]
        ),
    );
    home.ok(PURGE);
    let document = home.json("runs");
    assert_eq!(ids(&document["runs"]), "gone1 kept3 trash2");
    assert!(document["notes"][0].as_str().unwrap().contains("2 of its lines"));

    fs::remove_file(&history).unwrap();
    fs::create_dir(&history).unwrap();
    home.ok("sweep --yes --keep 0 --undo-days 0").says("missing from the history");
    assert_eq!(ids(&home.json("trash")["runs"]), "");
}

#[test]
fn a_name_that_only_the_history_knows_is_no_slip() {
    let home = Home::new();
    home.run("a", "report-1", DAY);
    home.ok("sweep --yes --keep 0 --undo-days 0");
    home.run("b", "report-2", DAY);
    assert_eq!(home.plan("--keep 0 --whitelist report-1"), "b:sweep");
}

#[test]
fn each_answer_counts_once_subagents_too_and_the_last_cost_holds() {
    let home = Home::new();
    let cost = |usd: f64| json!({"type": "cost-state", "totalCostUSD": usd});
    let lines = [
        user(kickoff("r")),
        billed("a", 1, "x"),
        billed("a", 50, "y"),
        cost(0.5),
        billed("b", 5, "z"),
        cost(2.0),
    ];
    let transcript = home.session("a", DAY, &lines);
    fs::copy(&transcript, transcript.with_extension("orphaned-1.jsonl")).unwrap();
    home.subagent("a", "deep/agent.jsonl", DAY, billed("c", 300, "found"));
    home.session("b", DAY, &[user(kickoff("r")), api_error()]);
    for next in ["sweep --yes --keep 0 --live-window-minutes 0", PURGE, "scan"] {
        let mut routine = home.json("stats")["routines"][0].take();
        routine.as_object_mut().unwrap().remove("days");
        let tokens = json!({"input": 300, "output": 355, "cache_read": 21, "cache_creation": 0});
        let expected = json!({"routine": "r", "source": "code", "runs": 2, "failed": 1, "tokens": tokens, "cost_usd": 2.0, "runs_with_cost": 1});
        assert_eq!(routine, expected, "before {next}");
        home.ok(next);
    }
    home.ok("stats").says("known for 1 of 2 runs");
}

#[test]
fn the_export_holds_what_was_swept_and_never_lands_among_transcripts() {
    let home = home_with_three_places();
    on_day(&home, "stays", "r", 5, billed("a", 999, "x"));
    for _ in 0..2 {
        home.ok("stats --export-usage usage").says("2 swept runs");
    }
    let text = fs::read_to_string(home.path.join("usage/projects/swept-runs/usage.jsonl")).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let outputs: Vec<_> =
        lines.iter().map(|line| &line["message"]["usage"]["output_tokens"]).collect();
    assert_eq!(outputs, [20, 10]);
    assert_eq!(lines[1]["message"]["usage"]["cache_creation"]["ephemeral_1h_input_tokens"], 3);
    assert_eq!(
        json!([lines[0]["type"], lines[0]["timestamp"]]),
        json!(["assistant", "2025-06-02T09:02:00.000Z"])
    );
    for folder in [".claude", ".claude/projects/p"] {
        home.exits(2, &format!("stats --export-usage {folder}")).warns("a folder of its own");
    }
}

#[test]
fn a_streak_of_failures_is_dated_from_its_first_run_even_once_that_is_gone() {
    let home = Home::new();
    home.tasks(json!({}));
    on_day(&home, "earlier", "r", 1, api_error());
    on_day(&home, "fine", "r", 2, answer());
    on_day(&home, "f3", "r", 3, api_error());
    home.ok("sweep --yes --keep 0 --undo-days 0");
    on_day(&home, "f4", "r", 4, api_error());
    home.ok(SWEEP);
    assert_eq!(home.json("status")["failing"], json!([]));
    on_day(&home, "f5", "r", 5, user(json!([{"type": "tool_result"}])));
    let failing = json!([{"routine": "r", "source": "code", "since": "2025-06-03T09:02:00Z", "runs": 3, "hung": false}]);
    assert_eq!(home.json("status")["failing"], failing);
    home.ok("scan").says("Failing: r since 2025-06-03");
    assert_eq!(home.ok("status --check").out, "");
    for task in [json!({"enabled": false}), json!({"fireAt": 0})] {
        home.tasks(task);
        assert_eq!(home.json("status")["failing"], json!([]));
    }
}

#[test]
fn a_run_that_is_open_with_no_answer_for_a_day_is_hung() {
    let home = Home::new();
    for (id, hours) in [("slow", 23.0), ("stuck", 25.0)] {
        home.session(id, hours, &[user(kickoff(id))]);
        home.registry_entry(id, json!({"pid": null, "sessionId": id}));
    }
    on_day(&home, "resumed", "resumed", 1, answer());
    append(
        &home.transcript("resumed"),
        with(user("Go on."), json!({"timestamp": jiff::Timestamp::now()})),
    );
    home.registry_entry("resumed", json!({"pid": null, "sessionId": "resumed"}));
    assert_eq!(home.ok("status").says("Hung: stuck").out.matches("Hung").count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_failing_routine_is_notified_once_a_streak() {
    notifies_once_a_streak("{}");
    // Here the streak's first runs are forgotten.
    notifies_once_a_streak(
        r#"{"keep": 3, "undo_days": 0, "history": false, "live_window_minutes": 0}"#,
    );
}

#[cfg(target_os = "linux")]
fn notifies_once_a_streak(config: &str) {
    let home = Home::new();
    home.config(config);
    home.fake("notify-send", r#"echo "$@" >> "$HOME/shown""#);
    let shown_after = |runs: &[(&str, Value)]| {
        for (id, last) in runs {
            home.session(id, 0.0, &[user(kickoff("r")), last.clone()]);
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        home.ok("sweep --yes --notify");
        fs::read_to_string(home.path.join("shown")).unwrap_or_default().lines().count()
    };
    let three = |ids: [&'static str; 3]| ids.map(|id| (id, api_error()));
    assert_eq!(shown_after(&three(["a", "b", "c"])), 1);
    for id in ["d1", "d2", "d3", "d4", "d5"] {
        assert_eq!(shown_after(&[(id, api_error())]), 1);
    }
    assert_eq!(shown_after(&[("e", answer())]), 1);
    assert_eq!(shown_after(&three(["f", "g", "h"])), 2);
}

#[test]
fn what_0_2_0_swept_is_listed_too() {
    let home = Home::new();
    copy_tree(&in_project("fixtures/stored-v1"), &home.claude);
    assert_eq!(ids(&home.json("runs")["runs"]), "back held one");
    assert!(home.json("trash")["runs"][0]["ran_at"].is_string());
}

#[test]
fn a_late_reply_makes_a_run_the_newest_and_leaves_its_date_alone() {
    let home = Home::new();
    on_day(&home, "replied", "r", 1, answer());
    (2..5).for_each(|day| on_day(&home, &format!("f{day}"), "r", day, api_error()));
    for line in [with(user("Caveat."), json!({"isMeta": true})), user("Thanks."), answer()] {
        append(
            &home.transcript("replied"),
            with(line, json!({"timestamp": "2025-06-04T20:00:00Z"})),
        );
    }
    set_age(&home.transcript("replied"), DAY);

    assert_eq!(home.plan("--keep 1"), "f2:sweep f3:sweep f4:sweep replied:newest");
    assert_eq!(home.plan("--keep 0 --keep-daily 2"), "f2:sweep f3:daily f4:daily replied:engaged");
    assert_eq!(ids(&home.json("runs --on 2025-06-01")["runs"]), "replied");
    assert_eq!(home.json("show replied")["seconds"], 120);
    home.ok("scan").says("Failing: r since 2025-06-02");
}

#[test]
fn an_export_keeps_the_runs_that_only_it_knows_and_drops_a_restored_one() {
    let home = home_with_three_places();
    let exported = || {
        home.ok("stats --export-usage usage");
        let text = fs::read_to_string(home.path.join("usage/projects/swept-runs/usage.jsonl"));
        let text = text.unwrap();
        ["gone1", "trash2"].map(|id| text.lines().filter(|line| line.contains(id)).count())
    };
    assert_eq!(exported(), [1, 1]);
    fs::remove_file(home.own().join("history.jsonl")).unwrap();
    assert_eq!(exported(), [1, 1]);
    home.ok("restore trash2");
    assert_eq!(exported(), [1, 0]);
}

#[test]
fn a_date_without_its_dashes_is_not_taken_for_an_age() {
    let home = Home::new();
    home.exits(2, "runs --since 20270104").warns("expected a date");
    home.exits(2, "stats --since 2027").warns("expected a date");
    home.ok("runs --since 2027d");
}
