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
