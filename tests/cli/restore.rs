//! `restore`: choosing runs, putting them back, and what may be in the way. Interrupted restores
//! are tested in `src/tests`.

use std::fs;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;
use crate::setups::*;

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
    // Claude Code removes a project's folder once it is empty.
    fs::remove_dir(home.claude.join("projects/p")).unwrap();
    home.ok("restore --last").says("restored a");
    assert_eq!(home.tree(), before);
    assert_eq!(fs::read_dir(home.own().join("trash")).unwrap().count(), 0);
}

#[test]
fn previews_say_so_when_an_undone_sweep_is_why_nothing_goes() {
    let home = Home::new();
    for number in 0..5 {
        home.run(&format!("id{number}"), "nightly", DAY);
    }
    home.ok(SWEEP);
    home.exits(1, "restore nightly").warns("give it with --routine");
    home.ok("restore id0");
    home.ok("scan --keep 0").never_says("--include-restored");
    home.ok("restore --last");
    for command in each_case(["scan --keep 0", "sweep --keep 0", SWEEP]) {
        home.ok(command).says("5 runs stay only because you restored them");
    }
    home.ok("scan").never_says("--include-restored");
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
    for other in
        each_case([original.replace("Done", "Gone"), format!("{original}{}\n", user("more"))])
    {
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

#[test]
fn a_record_that_the_app_wrote_back_stays_unless_it_lost_its_transcript() {
    let home = Home::new();
    let newer = run_with_record(&home, "newer", json!({}));
    let unlinked = run_with_record(&home, "unlinked", json!({}));
    let good = fs::read(&unlinked).unwrap();
    home.ok("sweep --yes --keep 0");
    home.record("newer", json!({"title": "from the app"}));
    home.record("unlinked", json!({"cliSessionId": null}));

    let app = home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
    home.ok("restore --last").says("after its next launch").says("Quit the app");
    assert!(fs::read_to_string(newer).unwrap().contains("from the app"));
    assert!(home.transcript("unlinked").exists());
    assert!(fs::read(&unlinked).unwrap() != good);

    fs::remove_file(app).unwrap();
    home.ok("restore local_unlinked");
    assert_eq!(fs::read(&unlinked).unwrap(), good);
    assert_eq!(ids(&home.json("trash")["runs"]), "");
}

#[test]
fn a_run_and_its_later_ghost_come_back_as_one() {
    let home = Home::new();
    home.tasks(json!({}));
    run_with_record(&home, "a", json!({}));
    let before = home.tree();
    home.ok("sweep --yes --keep 0");
    home.record("a", json!({"cliSessionId": null}));
    home.ok("sweep --yes").says("deleted local_a");
    home.ok("restore a");
    assert_eq!(home.tree(), before);
}

#[test]
fn an_unreadable_file_in_a_records_place_does_not_cost_the_good_copy() {
    let home = Home::new();
    let record = run_with_record(&home, "a", json!({}));
    let before = home.tree();
    home.ok("sweep --yes --keep 0");
    write(&record, "");
    home.exits(1, "restore a").says("cannot be read is in its place");
    fs::remove_file(record).unwrap();
    home.ok("restore a");
    assert_eq!(home.tree(), before);
}

#[test]
fn a_restore_can_be_previewed_and_need_not_protect() {
    let home = Home::new();
    (0..5).for_each(|index| drop(home.run(&format!("r{index}"), "r", DAY)));
    home.ok(SWEEP);
    let before = home.whole_tree();
    home.ok("restore --last --dry-run").says("would restore r0").says("dry run");
    assert_eq!(home.whole_tree(), before);
    home.ok("restore --last").says("--no-keep");
    assert_eq!(ids(&home.json("scan --keep 0")["sweep"]), "");
    home.ok("sweep --yes --keep 0 --include-restored");
    home.ok("restore --last --no-keep");
    assert_eq!(ids(&home.json("scan --keep 0")["sweep"]), "r0 r1 r2 r3 r4");
}

#[test]
fn last_does_not_fall_through_a_sweep_that_cannot_be_read() {
    let home = Home::new();
    for id in ["older", "latest"] {
        home.run(id, "r", DAY);
        home.ok(SWEEP);
    }
    write(&home.own().join("trash/sweep-2/manifest.json"), "{");
    home.exits(1, "restore --last").warns("the latest sweep cannot be read");
    assert!(!home.transcript("older").exists());
}
