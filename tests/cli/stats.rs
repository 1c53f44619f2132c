//! `stats`: tokens and costs for each routine, and the export of usage.

use std::fs;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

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
    for next in each_case(["sweep --yes --keep 0 --live-window-minutes 0", PURGE, "scan"]) {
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
    for _attempt in each_case(1..=2) {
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
    for folder in each_case([".claude", ".claude/projects/p"]) {
        home.exits(2, &format!("stats --export-usage {folder}")).warns("a folder of its own");
    }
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

fn spending(id: &str, usage: Value) -> Value {
    json!({"type": "assistant", "message": {"id": id, "model": "m", "usage": usage}})
}

#[test]
fn an_advisor_counts_once_and_a_side_question_does_not_count_its_parent_again() {
    let home = Home::new();
    let step = |kind: &str| json!({"type": kind, "model": "big", "output_tokens": 4000});
    let usage =
        json!({"output_tokens": 1, "iterations": [step("message"), step("advisor_message")]});
    let advised = |request: &str| with(spending("a", usage.clone()), json!({"requestId": request}));
    home.session("a", DAY, &[user(kickoff("r")), advised("r1"), advised("r1")]);
    home.subagent("a", "agent-aside.jsonl", DAY, advised("r2"));
    home.subagent("a", "agent-own.jsonl", DAY, spending("b", json!({"output_tokens": 20})));
    for next in each_case([SWEEP, PURGE, "scan"]) {
        assert_eq!(home.json("stats")["routines"][0]["tokens"]["output"], 4021);
        home.ok(next);
    }
}

#[test]
fn the_export_has_no_more_above_the_price_tier_than_the_answers_had() {
    let home = Home::new();
    let mut lines = vec![user(kickoff("r"))];
    for (id, tokens) in [("a", 150_000), ("b", 230_000), ("c", 150_000)] {
        lines.push(spending(id, json!({"cache_read_input_tokens": tokens})));
    }
    lines.push(spending("d", json!({"cache_read_input_tokens": 5, "speed": "fast"})));
    home.session("a", DAY, &lines);
    home.ok("sweep --yes --keep 0 --undo-days 0");
    home.ok("stats --export-usage usage");
    let text = fs::read_to_string(home.path.join("usage/projects/swept-runs/usage.jsonl")).unwrap();
    let counts = text.lines().map(|line| {
        let usage = serde_json::from_str::<Value>(line).unwrap()["message"]["usage"].take();
        json!([usage["cache_read_input_tokens"], usage["speed"]])
    });
    let expected = json!([[230_000, null], [200_000, null], [100_000, null], [5, "fast"]]);
    assert_eq!(counts.collect::<Value>(), expected);
}

#[test]
fn a_sweep_notes_the_figures_and_no_words_so_that_stats_and_a_purge_need_no_transcript() {
    let home = Home::new();
    on_day(&home, "a", "r", 1, billed("a", 42, "A secret."));
    home.ok(SWEEP);
    let sweep = home.own().join("trash/sweep-1");
    assert!(!fs::read_to_string(sweep.join("manifest.json")).unwrap().contains("secret"));
    // Of the same size, or the purge would spare it.
    let stored = sweep.join("run-0/0-a.jsonl");
    write(&stored, fs::read_to_string(&stored).unwrap().replace(":42", ":99"));
    for next in each_case([PURGE, "scan"]) {
        assert_eq!(home.json("stats")["routines"][0]["tokens"]["output"], 42);
        home.ok(next);
    }
}
