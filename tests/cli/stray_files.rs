//! Files that other programs leave in the trash, and elsewhere in the program's own folder.

use crate::home::*;
use crate::sandbox::*;

#[test]
fn a_file_managers_litter_is_dropped() {
    for undo in each_case(["restore --last", "trash --empty --yes"]) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.ok(SWEEP);
        for name in ["sweep-1/.DS_Store", "sweep-1/run-0/Thumbs.db", "sweep-1/run-0/._0-a.jsonl"] {
            write(&home.own().join("trash").join(name), "x");
        }
        home.ok(undo).never_says("no sweep put there");
        assert!(!home.own().join("trash/sweep-1").exists());
        home.ok(SWEEP);
    }
}

#[test]
fn anything_else_is_left_named_once_and_blocks_nothing() {
    for undo in each_case(["restore --last", "trash --empty --yes"]) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.ok(SWEEP);
        let sweep = home.own().join("trash/sweep-1");
        for name in ["@eaDir/index", "notes.txt", "run-0/mine.txt"] {
            write(&sweep.join(name), "x");
        }
        assert_eq!(home.ok(undo).out.matches("@eaDir").count(), 1);
        assert_eq!(home.transcript("a").exists(), undo.starts_with("restore"));
        home.ok(SWEEP).says("notes.txt");
        home.ok(SWEEP).never_says("notes.txt");
        home.ok("status --check");
        assert_eq!(ids(&home.json("trash")["runs"]), "");
        for name in ["@eaDir/index", "notes.txt", "run-0.left/mine.txt"] {
            assert!(sweep.join(name).exists(), "{name}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_pipe_in_our_own_folder_stalls_nothing() {
    let names = [
        "lock",
        "waiter.lock",
        "waiter.stop",
        "last-sweep.json",
        "job.json",
        "restored.json",
        "task.xml",
        "history.jsonl",
        "notified.json",
        "log",
        "trash",
        "trash/sweep-1/manifest.json",
        "trash/sweep-1/run-0/0-a.jsonl",
    ];
    for name in each_case(names) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.ok(SWEEP);
        let path = home.own().join(name);
        let _ = std::fs::remove_dir_all(&path).or_else(|_| std::fs::remove_file(&path));
        exits(0, home.program("/usr/bin/mkfifo").arg(&path));
        let sweep = "sweep --yes --wait forever --notify --log .claude/routine-sweeper/log";
        for command in each_case([
            "status",
            "trash",
            "runs",
            "show a",
            sweep,
            "restore a",
            "schedule install --with schtasks --yes",
            "schedule remove --yes",
            "trash --empty --yes",
        ]) {
            let mut running = home.start(command);
            eventually(|| !running.is_running());
        }
    }
}

#[test]
fn a_stray_with_a_name_like_ours_is_a_stray_too() {
    for name in each_case(["sweep-2024", "sweep-1/.tmp.driveupload/part"]) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.ok(SWEEP);
        let stray = home.own().join("trash").join(name);
        write(&stray, "x");
        home.ok("restore --last --no-keep").says("no sweep put there");
        home.ok(SWEEP).says("deleted a");
        assert!(stray.exists());
    }
}

#[test]
fn a_folder_or_a_file_that_is_only_named_like_litter_is_a_persons() {
    for name in each_case([
        ".tmpbackup/notes.txt",
        ".tmpbackup",
        "._old/notes.txt",
        "run-0/.DS_Store/notes.txt",
        "x.sweeper-partial/notes.txt",
    ]) {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.ok(SWEEP);
        write(&home.own().join("trash/sweep-1").join(name), "Mine.");
        home.ok("trash --empty --yes").says("no sweep put there");
        assert!(home.whole_tree().values().flatten().any(|(content, ..)| content == "Mine."));
    }
}
