//! Undo. Interruptions are tested in `src/tests/interruptions.rs`.

use std::fs;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;

const SWEEP: &str = "sweep --yes --keep 0";

fn trashed(home: &Home) -> String {
    ids(&home.json("trash")["runs"])
}

fn edit_manifest(home: &Home, edit: impl FnOnce(&mut Value)) {
    let path = home.own().join("trash/sweep-1/manifest.json");
    let mut manifest = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut manifest);
    write(&path, manifest.to_string());
}

fn expire(home: &Home) {
    edit_manifest(home, |manifest| {
        let runs = manifest["runs"].as_array_mut().unwrap();
        runs.iter_mut().for_each(|run| run["expires_at"] = json!("2020-01-01T00:00:00Z"));
    });
}

fn sweep_then_restore_gives_the_same_tree(home: Home) {
    home.run("a", "r", DAY);
    home.side_files("a");
    home.record("a", json!({}));
    #[cfg(unix)]
    {
        use std::os::unix::fs::{PermissionsExt, symlink};
        fs::set_permissions(home.transcript("a"), PermissionsExt::from_mode(0o640)).unwrap();
        symlink("/nowhere", home.claude.join("projects/p/a/link")).unwrap();
    }
    let before = home.tree();
    home.ok(SWEEP);
    assert!(home.tree().values().all(Option::is_none));
    // As the client does with an empty project.
    fs::remove_dir(home.claude.join("projects/p")).unwrap();
    home.ok("restore --last").says("restored a");
    assert_eq!(home.tree(), before);
    assert_eq!(fs::read_dir(home.own().join("trash")).unwrap().count(), 0);
}

#[test]
fn a_restore_undoes_a_sweep() {
    sweep_then_restore_gives_the_same_tree(Home::new());
}

#[test]
#[cfg(target_os = "linux")]
fn a_restore_undoes_a_sweep_across_file_systems() {
    sweep_then_restore_gives_the_same_tree(Home::across_file_systems());
}

#[test]
#[cfg(unix)]
fn the_trash_is_private() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok(SWEEP);
    let permissions = home.own().join("trash").metadata().unwrap().permissions();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o700);
}

#[test]
fn runs_are_chosen_by_prefix_routine_or_latest_sweep() {
    let home = Home::new();
    for (id, routine) in [("ab", "r"), ("abc", "r"), ("abd", "r"), ("x1", "other"), ("y1", "late")]
    {
        home.run(id, routine, DAY);
    }
    home.ok("sweep --yes --keep 0 --whitelist late");
    home.ok(SWEEP);
    home.ok(SWEEP).says("Nothing to sweep");
    assert_eq!(home.json("restore --last")["restored"], json!(["y1"]));
    home.exits(2, "restore a").warns("ambiguous");
    assert_eq!(home.json("restore ab")["restored"], json!(["ab"]));
    home.exits(1, "restore x nothing").says("restored x1").warns("nothing: it is not in the trash");
    home.exits(1, "restore --routine rr").warns("Did you mean \"r\"?");
    home.ok("restore --routine r").says("Restored 2 runs");
    assert_eq!(trashed(&home), "");
}

#[test]
fn a_restored_run_stays_until_a_flag_lifts_it() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok(SWEEP);
    home.ok("restore a");
    assert_eq!(home.plan("--keep 0"), "a:restored");
    assert_eq!(home.plan("--keep 0 --include-restored"), "a:sweep");
    write(&home.own().join("restored.json"), "{");
    assert_eq!(buckets(&home.exits(1, "scan --keep 0 --json").json()), "a:unreadable");
}

#[test]
fn a_conflict_leaves_the_run_whole_in_the_trash_and_stops_its_expiry() {
    let home = Home::new();
    let path = home.run("a", "r", DAY);
    home.side_files("a");
    let (before, original) = (home.tree(), fs::read_to_string(&path).unwrap());
    home.ok(SWEEP);
    for other in [original.replace("Done", "Gone"), format!("{original}{}\n", user("more"))] {
        write(&path, other);
        let with_conflict = home.tree();
        home.exits(1, "restore a").warns("a different transcript is at");
        assert_eq!(home.tree(), with_conflict);
    }
    fs::remove_file(&path).unwrap();
    expire(&home);
    home.ok(SWEEP);
    assert_eq!(home.json("trash")["runs"][0]["expires_at"], Value::Null);
    home.ok("restore a");
    assert_eq!(home.tree(), before);
}

#[test]
fn the_same_transcript_is_no_conflict_and_folders_merge_without_loss() {
    let home = Home::new();
    let folder = home.claude.join("projects/p/a");
    home.run("a", "r", DAY);
    write(&folder.join("one"), "1");
    write(&folder.join("both"), "old");
    home.ok(SWEEP);
    home.run("a", "r", DAY);
    write(&folder.join("both"), "new");
    home.ok(SWEEP);
    assert_eq!(trashed(&home), "a a");
    home.ok("restore a");
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    assert_eq!(["one", "both", "both.restored"].map(read), ["1", "new", "old"]);
    assert_eq!(trashed(&home), "");
}

#[test]
fn each_sweep_keeps_its_own_expiry() {
    let home = Home::new();
    home.run("week", "r", DAY);
    home.ok(SWEEP);
    home.run("now", "r", DAY);
    home.ok("sweep --yes --keep 0 --undo-days 0").says("Deleted 1 run for good");
    let runs = home.json("trash")["runs"].clone();
    assert_eq!(ids(&runs), "week");
    let time = |field: &str| runs[0][field].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert_eq!(time("expires_at").duration_since(time("deleted_at")).as_hours(), 7 * 24);
    assert!(!home.own().join("trash/sweep-2").exists());
}

#[test]
fn a_refused_sweep_still_purges_what_has_expired() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok(SWEEP);
    expire(&home);
    home.ok("sweep --keep 0").says("would also purge 1 run");
    assert_eq!(trashed(&home), "a");
    home.run("b", "r", DAY);
    home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
    home.exits(3, SWEEP).warns("Purged 1 expired run");
    assert_eq!(trashed(&home), "");
}

#[test]
fn emptying_previews_and_spares_what_someone_wrote_to() {
    let home = Home::new();
    for (age, id) in [(1.0, "grown"), (2.0, "back"), (3.0, "plain")] {
        home.run(id, "r", age);
    }
    home.ok(SWEEP);
    append(&home.own().join("trash/sweep-1/run-0/0-grown.jsonl"), user("late reply"));
    home.session("back", HOUR, &[user("late reply")]);
    home.ok("trash --empty").says("dry run");
    assert_eq!(trashed(&home), "back grown plain");
    home.exits(1, "trash --empty --yes").warns("grown: spared").warns("back: spared");
    assert_eq!(trashed(&home), "back grown");
}

#[test]
fn a_manifest_that_cannot_be_trusted_is_reported_and_left_alone() {
    let bad_paths = [
        "../outside/a.jsonl",
        "projects/../a.jsonl",
        "projects/p/../../../a.jsonl",
        "/tmp/a.jsonl",
        "projects/p/b.jsonl",
        "projects/p/memory",
        "settings.json",
        "skills/a",
    ];
    let mut edits: Vec<_> = bad_paths.map(|path| ("/runs/0/files/0/path", json!(path))).into();
    edits.extend([("/version", json!(2)), ("/runs", json!([])), ("", json!("damaged"))]);
    for (pointer, value) in edits {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.ok(SWEEP);
        expire(&home);
        edit_manifest(&home, |manifest| *manifest.pointer_mut(pointer).unwrap() = value.clone());
        let without_result = || {
            let mut tree = home.whole_tree();
            tree.retain(|path, _| !path.ends_with("last-sweep.json"));
            tree
        };
        let before = without_result();
        for command in ["trash", "restore a", "trash --empty --yes", SWEEP] {
            home.exits(1, command).warns("manifest.json");
        }
        assert_eq!(without_result(), before, "{value}");
    }
}

#[test]
fn a_manifest_cannot_send_a_record_to_a_folder_that_is_no_data_dir() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.record("a", json!({}));
    home.ok(SWEEP);
    let outside = home.path.join("outside");
    fs::create_dir(&outside).unwrap();
    edit_manifest(&home, |manifest| manifest["runs"][0]["files"][0]["data_dir"] = json!(outside));
    home.exits(1, "restore a").says("data dir is missing");
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn a_link_in_the_trash_is_never_followed() {
    for name in ["trash/sweep-1", "trash/sweep-1/run-0"] {
        let home = Home::new();
        home.run("a", "r", DAY);
        home.ok(SWEEP);
        fs::rename(home.own().join(name), home.path.join("outside")).unwrap();
        std::os::unix::fs::symlink(home.path.join("outside"), home.own().join(name)).unwrap();
        let before = home.tree();
        home.exits(1, "trash --empty --yes");
        home.exits(1, "restore a");
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn a_half_moved_run_is_not_judged_on_half_its_evidence() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.record("a", json!({}));
    home.ok(SWEEP);
    let folder = home.own().join("trash/sweep-1/run-0");
    fs::rename(folder.join("1-a.jsonl"), home.transcript("a")).unwrap();
    fs::rename(&folder, folder.with_extension("sweeping")).unwrap();
    assert_eq!(home.plan("--keep 0"), "a:unverified");
    home.ok("sweep --yes").says("Put back 1 run");
    assert_eq!(home.plan("--keep 0"), "a:sweep");
}

#[test]
fn the_trash_moves_with_the_claude_folder() {
    let home = Home::new();
    home.run("a", "r", DAY);
    let record = home.record("a", json!({}));
    home.ok(SWEEP);
    fs::rename(&home.claude, home.path.join("moved")).unwrap();
    home.ok("--claude-dir moved restore a");
    assert!(
        home.path.join("moved/projects/p/a.jsonl").exists()
            && record.exists()
            && !home.claude.exists()
    );
}

#[test]
fn format_version_1_opens_whole() {
    let home = Home::new();
    copy_tree(&in_project("fixtures/stored-v1"), &home.claude);
    let status = home.json("status");
    assert_eq!(
        json!([status["last_sweep"]["result"], status["job"]["at"]]),
        json!(["swept", "03:05"])
    );
    assert_eq!(home.plan("--keep 0 --live-window-minutes 0"), "back:restored");
    assert_eq!(trashed(&home), "held one");
    home.ok("restore --last");
    for file in
        ["projects/p/one.jsonl", "projects/p/one/out.txt", "debug/one.txt", "projects/p/held.jsonl"]
    {
        assert!(home.claude.join(file).exists(), "{file}");
    }
}

#[test]
fn a_held_lock_stops_whatever_writes() {
    let home = Home::new();
    home.run("a", "r", DAY);
    home.ok(SWEEP);
    let lock = fs::File::open(home.own().join("lock")).unwrap();
    lock.lock().unwrap();
    for command in [SWEEP, "restore a", "trash --empty --yes"] {
        home.exits(4, command).warns("another sweep");
    }
    assert_eq!(trashed(&home), "a");
}

#[test]
fn eight_sweeps_at_once_end_with_one_result() {
    let home = Home::new();
    (0..100).for_each(|index| drop(home.run(&format!("run{index}"), "r", f64::from(index + 1))));
    let before = home.tree();
    let sweeps: Vec<_> = (0..8).map(|_| home.start("sweep --yes")).collect();
    let results: Vec<_> = sweeps.into_iter().map(Running::finish).collect();
    assert!(results.iter().all(|ran| matches!(ran.code, 0 | 4)), "{results:?}");
    assert_eq!(results.iter().map(|ran| ran.out.matches("\ndeleted ").count()).sum::<usize>(), 90);
    home.ok("restore --last");
    assert_eq!(home.tree(), before);
}

#[test]
fn a_preview_of_a_restore_knows_what_is_in_the_way() {
    let home = Home::new();
    ["a", "b"].iter().for_each(|id| drop(home.run(id, "r", DAY)));
    home.ok("sweep --yes --keep 0");
    home.session("a", DAY, &[user("something else")]);
    let before = home.whole_tree();
    let preview = home.exits(1, "restore --last --dry-run --json").json();
    assert_eq!(home.whole_tree(), before);
    let real = home.exits(1, "restore --last --json").json();
    assert_eq!(preview["restored"], json!(["b"]));
    assert_eq!(preview["failed"], real["failed"]);
}
