//! Which files belong to a run, and so are measured and swept with it.

use serde_json::json;

use crate::home::*;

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
    assert!(outside.exists());
    assert!(home.transcript("link").exists());
    assert!(home.transcript("new").exists());
}
