//! Reading and finding what runs said: `show`, `runs --grep` and `runs --latest`.

use std::fs;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

const ARCHIVE: &str = "sweep --yes --keep 0 --include-engaged --include-unlinked --undo-days 1y";

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// A run with talk, a report, a reply and a follow-up.
fn conversation(home: &Home) {
    let lines = [
        user(kickoff("r")),
        saying("Let me look."),
        tool_result(json!({})),
        saying("## Summary\n\nThe **cart** is down.\n\n```make\nall:\n\tup\n```"),
        user("<system-reminder>x</system-reminder>Thanks."),
        saying("You are welcome."),
        json!({"type": "queue-operation", "operation": "enqueue", "content": "One more thing"}),
    ];
    home.session("a", DAY, &lines);
}

#[test]
fn every_recorded_report_can_be_read_and_found_in_place_and_in_the_archive() {
    let home = Home::new();
    let recorded = in_project("fixtures/endings");
    copy_tree(&recorded.join("projects"), &home.claude.join("projects"));
    let truths: Value =
        serde_json::from_slice(&fs::read(recorded.join("truth.json")).unwrap()).unwrap();
    for place in each_case(["kept", "trash"]) {
        let found = ids(&home.json("runs --grep 41C2")["runs"]);
        let listed = home.json("runs")["runs"].take();
        for (name, truth) in truths.as_object().unwrap().iter().filter(|(name, _)| *name != "fork")
        {
            let id = truth["session_id"].as_str().unwrap();
            let run = home.json(&format!("show {id}"));
            assert_eq!(run["place"], place, "{name}");
            assert_eq!(run["outcome"] == "finished", truth["finished"], "{name}");
            assert_eq!(found.contains(id), !truth["report"].is_null(), "{name}");
            let row =
                listed.as_array().unwrap().iter().find(|row| row["session_id"] == id).unwrap();
            assert_eq!(row["summary"], run["summary"], "{name}");
        }
        home.ok(&format!("{ARCHIVE} --live-window-minutes 0"));
    }
}

#[test]
fn show_has_all_that_was_said_in_order_and_a_pipe_gets_markdown() {
    let home = Home::new();
    conversation(&home);
    let run = home.json("show a");
    assert_eq!(
        column(&run["messages"], "role"),
        json!(["talk", "report", "reply", "follow-up", "reply"])
    );
    assert_eq!(run["summary"], "The cart is down.");
    assert_eq!(run["answer"], run["messages"][1]["text"]);
    let shown = home.ok("show a").out;
    let expected = "## On the way\n\nLet me look.\n\n## Report\n\n## Summary\n\nThe **cart** is down.\n\n\
        ```make\nall:\n\tup\n```\n\n## You\n\nThanks.\n\n## Claude\n\nYou are welcome.\n\n\
        ## You\n\nOne more thing\n\n---\n\nIt stays: among its routine's newest 10 runs; a person replied.\n";
    assert!(shown.starts_with("# r, ") && shown.ends_with(expected), "{shown}");
}

#[test]
fn show_says_why_a_run_stays_or_when_it_goes() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.run("b", "weekly", DAY);
    home.config(r#"{"kep": 0}"#);
    home.ok("show a").says("Done.").says("It stays, as no sweep can run");
    home.config(r#"{"keep": 0, "routines": {"weekly": {"undo_days": "1y"}}}"#);
    home.ok("show a").says("The next sweep takes it");
    home.ok("sweep --yes");
    home.ok("show a").says("It is in the trash until");
    home.ok("show b").says("It is in the archive until");
    home.ok("runs --routine weekly").says("  archive  ");
    let places = ["a", "b"].map(|id| {
        let run = home.json(&format!("show {id}"));
        json!([run["place"], run["archived"]])
    });
    assert_eq!(json!(places), json!([["trash", false], ["trash", true]]));
}

#[test]
fn show_takes_a_routines_name_and_the_filters_of_runs() {
    let home = Home::new();
    on_day(&home, "old", "ad", 1, saying("First."));
    on_day(&home, "broken", "ad", 2, api_error());
    on_day(&home, "new", "ad", 3, saying("Third."));
    on_day(&home, "add", "other", 2, saying("Other."));
    assert_eq!(home.json("show ad")["session_id"], "new");
    for (arguments, expected) in each_case([
        ("ad --since 2025-06-02", json!(["new", "broken"])),
        ("ad --failed", json!(["broken"])),
        ("--routine other", json!(["add"])),
        ("--latest", json!(["new", "add"])),
        ("--grep first", json!(["old"])),
        ("old --failed", json!([])),
    ]) {
        assert_eq!(
            column(&home.json(&format!("show {arguments}"))["runs"], "session_id"),
            expected
        );
    }
    assert_eq!(column(&home.json("runs --latest")["runs"], "summary"), json!(["Third.", "Other."]));
    home.ok("show --routine ad").says("First.").says("Third.").never_says("Other.");
    home.exits(1, "show othr").warns("Did you mean \"other\"?");
    home.exits(2, "show");
}

#[test]
fn grep_finds_all_that_was_said_and_gives_the_line() {
    let home = Home::new();
    conversation(&home);
    for (text, line) in each_case([
        ("LOOK", json!(["Let me look."])),
        ("down", json!(["The **cart** is down."])),
        ("thanks", json!(["Thanks."])),
        ("welcome", json!(["You are welcome."])),
        ("reminder", json!([])),
    ]) {
        assert_eq!(column(&home.json(&format!("runs --grep {text}"))["runs"], "match"), line);
    }
    home.ok("runs --grep welcome").says("You are welcome.");
}

#[test]
fn grep_counts_the_runs_that_it_could_not_search() {
    let home = home_with_three_places();
    home.ok("runs --grep zebra").says("1 purged run could not be searched");
    home.ok("runs --grep zebra --since 2025-06-02").never_says("could not");
    home.session("long", DAY, &[user(kickoff("r")), saying(&("x".repeat(5 << 20) + "zebra"))]);
    home.ok("runs --grep zebra").says("1 run could not be searched to the end");
    assert_eq!(home.json("show long")["truncated"], true);
    fs::remove_file(home.own().join("trash/sweep-1/run-0/0-trash2.jsonl")).unwrap();
    home.ok("runs --grep zebra").says("the transcript cannot be read");
    home.exits(1, "show trash2").says("cannot be read");
}

#[test]
fn a_run_with_several_transcripts_is_read_as_one() {
    let home = Home::new();
    let cost = |usd: f64| json!({"type": "cost-state", "totalCostUSD": usd});
    let start = [user(kickoff("r")), billed("m1", 1, "The cart is down.")];
    let resume = user("The app was quit while you were working.");
    home.session("first", 3.0 * DAY, &[&start[..], &[cost(1.0)]].concat());
    home.session(
        "copy",
        2.0 * DAY,
        &[&start[..], &[user("Why?"), billed("m2", 10, "A bug."), cost(1.5)]].concat(),
    );
    home.session("last", DAY, &[resume, api_error()]);
    home.record("last", json!({"priorCliSessionIds": ["first", "copy"]}));
    for next in each_case([ARCHIVE, "scan"]) {
        let run = home.json("show last");
        let texts = json!(["The cart is down.", "Why?", "A bug.", "API Error: 529"]);
        assert_eq!(column(&run["messages"], "text"), texts);
        let figures =
            json!([run["outcome"], run["answer"], run["tokens"]["output"], run["cost_usd"]]);
        assert_eq!(figures, json!(["finished", "The cart is down.", 11, 1.5]));
        assert_eq!(home.json("runs")["runs"][0]["summary"], "The cart is down.");
        home.ok(next);
    }
    assert_eq!(trashed(&home), "last");
}

#[test]
fn an_answer_that_leaves_out_coworks_runs_says_so() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok("stats").never_says("--include-cowork");
    home.cowork_run("c", DAY, json!({}));
    for command in each_case(["stats", "runs", "show --latest", "show r"]) {
        home.ok(command).says("--include-cowork");
        home.ok(&format!("{command} --include-cowork")).never_says("left out");
    }
    home.exits(1, "show c").warns("--include-cowork");
}
