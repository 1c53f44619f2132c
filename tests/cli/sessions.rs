//! Which sessions are runs, which files are theirs, and which are live.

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
    for (name, known) in truth.as_object().unwrap() {
        let row = rows.iter().find(|row| row["session_id"] == known["session_id"]);
        let found = row.map(|row| (row["bucket"].as_str(), row["human_replies"].as_u64().unwrap()));
        let expected = match known["truth"].as_str().unwrap() {
            "auto" => Some((None, 0)),
            "engaged" => Some((Some("keep-engaged"), 1)),
            _ => None,
        };
        assert_eq!(found, expected, "{name}");
    }
    for name in ["abandoned-at-a-prompt", "kickoff-refused-by-hook"] {
        let row = rows.iter().find(|row| row["session_id"] == truth[name]["session_id"]).unwrap();
        assert_eq!(row["outcome"], "failed", "{name}");
    }
    assert_eq!(home.json("status")["marker_not_run"], 2);
}

#[test]
fn a_sweep_takes_all_of_a_runs_files_and_nothing_else() {
    let home = Home::new();
    home.session("ab", DAY, &[user("hello")]);
    home.side_files("ab");
    for shared in [
        "projects/p/memory/MEMORY.md",
        "history.jsonl",
        "plans/a.md",
        "projects/p/a.md",
        "sessions/1.a.key",
    ] {
        write(&home.claude.join(shared), "x");
    }
    for odd in ["memory", "", ".."] {
        home.run(odd, "r", DAY);
    }
    home.session("agent-1", DAY, &[with(user(kickoff("r")), json!({"isSidechain": true}))]);
    home.registry_entry("2", json!({"pid": DEAD_PID, "sessionId": "ab"}));
    std::fs::create_dir(home.claude.join("uploads")).unwrap();
    let others = home.tree();

    let run = home.run("a", "r", DAY);
    home.side_files("a");
    std::fs::create_dir(home.claude.join("uploads/a")).unwrap();
    for name in ["a.orphaned-1.jsonl", "a.jsonl.superseded-2"] {
        std::fs::copy(&run, run.with_file_name(name)).unwrap();
        set_age(&run.with_file_name(name), DAY);
    }
    home.registry_entry("1", json!({"pid": DEAD_PID, "sessionId": "a"}));
    assert_eq!(
        home.json("sweep --yes --keep 0 --include-engaged --include-unreadable")["deleted"],
        json!(["a"])
    );
    assert_eq!(home.tree(), others);
}

#[test]
fn sizes_include_side_files() {
    let home = Home::new();
    let size = home.run("a", "r", DAY).metadata().unwrap().len();
    write(&home.claude.join("projects/p/a/tool-results/big.txt"), vec![0; 2_000_000]);
    let row = &home.json("scan --keep 0")["sweep"][0];
    assert_eq!((&row["size"], &row["bytes"]), (&json!(size), &json!(size + 2_000_000)));
    home.ok("scan --keep 0").says("To sweep: 1 run (2.0 MB)");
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
fn rewritten_mtimes_do_not_change_which_run_is_newest() {
    let home = Home::new();
    for (id, day, mtime_age) in [("first", 1, 1.0), ("second", 2, 2.0), ("third", 3, 3.0)] {
        let stamped = with(answer(), json!({"timestamp": format!("2025-06-0{day}T09:00:00Z")}));
        home.session(id, mtime_age, &[user(kickoff("r")), stamped]);
    }
    assert_eq!(home.plan("--keep 1"), "first:sweep second:sweep third:newest");
}

#[test]
fn a_time_in_the_future_is_recent() {
    let home = Home::new();
    home.run("a", "r", -DAY);
    assert_eq!(home.plan("--keep 0 --live-window-minutes 0"), "a:recent");
}

#[test]
#[cfg(unix)]
fn linked_folders_count_once_and_a_runs_own_links_are_not_followed() {
    use std::os::unix::fs::symlink;
    let home = Home::new();
    let outside = home.path.join("work/notes.jsonl");
    write(&outside, user(kickoff("r")).to_string());
    set_age(&outside, DAY);
    home.run("new", "r", DAY);
    home.run("old", "r", 2.0 * DAY);
    symlink("p", home.claude.join("projects/alias")).unwrap();
    symlink(home.path.join("work"), home.claude.join("projects/p/old")).unwrap();
    symlink(&outside, home.transcript("link")).unwrap();
    assert_eq!(home.plan("--keep 1"), "new:newest old:sweep");
    home.ok("sweep --yes --keep 1 --undo-days 0");
    assert!(
        outside.exists() && home.transcript("link").exists() && home.transcript("new").exists()
    );
}

#[test]
fn one_live_entry_among_several_keeps_a_run() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.run("b", "r", DAY);
    for (name, pid) in [("1", DEAD_PID), ("2", std::process::id()), ("3", DEAD_PID)] {
        home.registry_entry(name, json!({"pid": pid, "sessionId": "a"}));
    }
    home.registry_entry("4", json!({"pid": DEAD_PID, "sessionId": "b"}));
    assert_eq!(home.plan("--keep 0"), "a:live b:sweep");
    assert_eq!(home.json("status")["lingering"], json!(["a"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_reused_pid_is_told_by_its_start() {
    let home = Home::new();
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let ticks = stat.split(' ').nth(21).unwrap();
    for (id, start) in [("same", ticks), ("reused", "1")] {
        home.run(id, "r", DAY);
        home.registry_entry(
            id,
            json!({"pid": std::process::id(), "sessionId": id, "procStart": start}),
        );
    }
    assert_eq!(home.plan("--keep 0"), "reused:sweep same:live");
}

#[test]
fn a_cut_off_registry_entry_holds_back_every_run_while_its_process_lives() {
    let home = Home::new();
    let run = home.run("a", "r", DAY);
    let entry = |pid: u32| home.claude.join(format!("sessions/{pid}.json"));
    write(&entry(DEAD_PID), "{\"pid\":");
    assert_eq!(home.plan("--keep 0"), "a:sweep");
    write(&entry(std::process::id()), "{\"pid\":");
    home.exits(1, "sweep --yes --keep 0 --include-unreadable")
        .says("1 run held back")
        .warns("cannot read");
    assert!(run.exists());
}
