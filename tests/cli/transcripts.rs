//! Reading transcripts: which sessions are runs, whether a person took part, and damaged lines.

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;

#[test]
fn every_recorded_transcript_gets_its_true_class() {
    let home = Home::new();
    copy_tree(&in_project("fixtures/recorded"), &home.claude);
    let truth: Value =
        serde_json::from_slice(&std::fs::read(home.claude.join("truth.json")).unwrap()).unwrap();
    let plan = home.json("scan --keep 0 --live-window-minutes 0 --include-unlinked");
    let rows: Vec<_> =
        ["sweep", "protected"].iter().flat_map(|list| plan[list].as_array().unwrap()).collect();
    assert_eq!(rows.len(), 32);
    for (name, known) in each_case(truth.as_object().unwrap()) {
        let row = rows.iter().find(|row| row["session_id"] == known["session_id"]);
        let found = row.map(|row| (row["bucket"].as_str(), row["human_replies"].as_u64().unwrap()));
        let expected = match known["truth"].as_str().unwrap() {
            "auto" => Some((None, 0)),
            "engaged" => Some((Some("keep-engaged"), 1)),
            _ => None,
        };
        assert_eq!(found, expected, "{name}");
    }
    for name in each_case(["abandoned-at-a-prompt", "kickoff-refused-by-hook"]) {
        let row = rows.iter().find(|row| row["session_id"] == truth[name]["session_id"]).unwrap();
        assert_eq!(row["outcome"], "failed", "{name}");
    }
    assert_eq!(home.json("status")["marker_not_run"], 2);
}

#[test]
fn every_part_of_a_run_speaks_for_the_whole() {
    let home = Home::new();
    let part = |name: &str, lines: &[Value]| {
        let path = home.claude.join("projects").join(name);
        write(&path, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        set_age(&path, DAY);
    };
    for id in ["replied", "cleared", "uploaded", "renamed", "damaged"] {
        home.run(id, "r", DAY);
    }
    part("q/replied.jsonl.superseded-1", &[user(kickoff("r")), user("keep this")]);
    part("q/cleared.orphaned-1.jsonl", &[user("my own work")]);
    part("q/renamed.jsonl", &[user(kickoff("another"))]);
    part("q/damaged.jsonl", &[json!("not a line")]);
    write(&home.claude.join("uploads/uploaded/photo.png"), "x");
    assert_eq!(
        home.plan("--keep 0 --include-unreadable"),
        "damaged:unreadable renamed:unverified replied:engaged uploaded:engaged"
    );
}

#[test]
fn damage_keeps_a_run_until_a_flag_lifts_it() {
    let home = Home::new();
    let damage = [
        ("cut", r#"{"type":"user","message":{"content":"keep th"#.to_owned()),
        ("joined", format!("{}{}", answer(), user("keep this"))),
        ("nuls", "\0".repeat(143_000)),
        ("null", r#"{"type":"user","message":null}"#.to_owned()),
    ];
    for (id, text) in damage {
        let path = home.run(id, "r", DAY);
        append(&path, &text);
        set_age(&path, DAY);
        write(
            &home.transcript(&format!("early-{id}")),
            format!("{text}\n{}\n", user(kickoff("r"))),
        );
    }
    assert_eq!(
        home.plan("--keep 0"),
        "cut:unreadable joined:unreadable null:unreadable nuls:unreadable"
    );
    home.ok("sweep --keep 0")
        .says("4 runs held back: a damaged line")
        .says("--include-unreadable")
        .says("4 transcripts left alone");
    assert_eq!(
        home.plan("--keep 0 --include-unreadable"),
        "cut:sweep joined:sweep null:sweep nuls:sweep"
    );
}

#[test]
fn long_lines_are_read_and_one_past_the_limit_is_a_doubt() {
    let home = Home::new();
    let output = user(json!([{"type": "tool_result", "content": "x".repeat(3 << 20)}]));
    home.session("long", DAY, &[user(kickoff("r")), output.clone(), answer()]);
    home.session("replied", DAY, &[user(kickoff("r")), output, user("keep this")]);
    let overlong = home.run("overlong", "r", DAY);
    std::fs::File::options().write(true).open(&overlong).unwrap().set_len(129 << 20).unwrap();
    set_age(&overlong, DAY);
    assert_eq!(home.plan("--keep 0"), "long:sweep overlong:unreadable replied:engaged");
    home.ok("explain overlong --keep 0").says("line 3: a line over 128 MiB");
}

#[test]
fn subagents_at_any_depth_show_a_person_but_their_prompts_do_not() {
    let home = Home::new();
    let cases = [
        (
            "refused",
            "a.jsonl",
            DAY,
            tool_result(json!({"permissionDecision": {"source": "user_reject"}})),
        ),
        (
            "answered",
            "workflow/1/a.jsonl",
            DAY,
            tool_result(json!({"toolUseResult": {"answers": {}}})),
        ),
        ("edited", "a.jsonl", DAY, tool_result(json!({"toolUseResult": {"userModified": true}}))),
        ("prompted", "a.jsonl", DAY, user("Search the logs.")),
        ("writing", "a.jsonl", 0.0, answer()),
        ("damaged", "a.jsonl", DAY, json!({"type": "user", "message": 7})),
    ];
    for (id, name, age, line) in cases {
        home.run(id, "r", DAY);
        home.subagent(id, name, age, line);
    }
    assert_eq!(
        home.plan("--keep 0"),
        "answered:engaged damaged:unreadable edited:engaged prompted:sweep refused:engaged \
         writing:recent"
    );
}

#[test]
fn a_refusal_counts_in_an_older_clients_subagent_and_in_a_sync_tools_copy_of_one() {
    let home = Home::new();
    let refusal = tool_result(json!({"toolUseResult": "User rejected tool use"}));
    for (id, line) in [
        ("loose", refusal.clone()),
        ("plain", refusal.clone()),
        ("cut", answer()),
        ("unattended", answer()),
    ] {
        home.run(id, "r", DAY);
        let line = with(line, json!({"isSidechain": true, "sessionId": id}));
        home.session(&format!("agent-of-{id}"), DAY, &[line]);
    }
    append(&home.transcript("agent-of-cut"), r#"{"type":"user","toolUseResult":"User rej"#);
    std::fs::rename(home.transcript("agent-of-loose"), home.transcript("agent-of-loose 2"))
        .unwrap();
    home.run("copied", "r", DAY);
    home.subagent("copied", "agent-a.jsonl.conflict1", DAY, refusal);
    assert_eq!(
        home.plan("--keep 0"),
        "copied:engaged cut:unreadable loose:engaged plain:engaged unattended:sweep"
    );
}
