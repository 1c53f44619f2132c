//! Interrupts whole commands at every change that they make to the disk.

use std::cell::Cell;
use std::io::ErrorKind;
use std::rc::Rc;

use serde_json::{Value, json};

use super::home::*;
use super::{run, run_hooked};
use crate::sys::exit::Exit;

pub const SWEEP: &str = "sweep --yes --keep 0";
const RUNS: [&str; 2] = ["one", "two"];

thread_local! {
    /// Whether the interruption being checked was a kill, and not an error that the program
    /// outlived.
    static IS_KILL: Cell<bool> = const { Cell::new(false) };
}

/// Adds the runs `one` and `two` to a home, with their records. `one` also has side files and a
/// draft of its record.
pub fn filled(home: Home) -> Home {
    home.tasks(json!({}));
    for (age, id) in [1.0, 2.0].into_iter().zip(RUNS) {
        home.run(id, "r", age);
        home.record(id, json!({}));
    }
    home.subagent("one", "agent.jsonl", DAY, answer());
    write(&home.claude.join("projects/p/one/out.txt"), "out");
    write(&home.claude.join("debug/one.txt"), "debug");
    write(&home.org("account").join("local_one.json.tmp"), r#"{"cliSessionId":"one"}"#);
    home
}

/// A kind of home: its name for messages, and a function that makes one.
type HomeKind = (&'static str, fn() -> Home);

fn homes() -> Vec<HomeKind> {
    vec![
        ("one file system", || filled(Home::new())),
        #[cfg(target_os = "linux")]
        ("two file systems", || filled(Home::across_file_systems())),
    ]
}

/// Adds the runs `one` and `two` to a home. `two` is a Cowork run, and the config includes those.
fn with_cowork(home: Home) -> Home {
    home.config(r#"{"include_cowork": true}"#);
    home.run("one", "r", HOUR);
    home.record("one", json!({}));
    home.cowork_run("two", DAY, json!({}));
    home
}

fn homes_with_and_without_cowork() -> Vec<HomeKind> {
    let mut all = homes();
    all.push(("Cowork on one file system", || with_cowork(Home::new())));
    #[cfg(target_os = "linux")]
    all.push(("Cowork on two file systems", || with_cowork(Home::across_file_systems())));
    all
}

fn files_of(tree: &Tree, id: &str) -> Tree {
    let mut tree = tree.clone();
    tree.retain(|path, _| path.to_str().unwrap().contains(id));
    tree
}

/// Lists the ids of the runs in the trash.
fn restorable(home: &Home, case: &str) -> Vec<String> {
    let (exit, output) = run(home, "trash --json");
    assert_eq!(exit, Exit::Done, "{case}: {output}");
    let rows = serde_json::from_str::<Value>(&output).unwrap()["runs"].take();
    rows.as_array().unwrap().iter().map(|row| row["session_id"].as_str().unwrap().into()).collect()
}

/// Runs `arguments` once for each change that it makes and each way to interrupt that change, and
/// gives `check` the home, its tree from before `prepare`, and the name of the case.
fn at_every_change(prepare: &[&str], arguments: &str, check: impl Fn(&Home, &Tree, &str)) {
    for (home_name, new_home) in homes_with_and_without_cowork() {
        for is_kill in [true, false] {
            for at in 0.. {
                let case = format!("`{arguments}`, {home_name}, change {at}, kill: {is_kill}");
                let home = new_home();
                let original = home.tree();
                for command in prepare {
                    assert_eq!(run(&home, command).0, Exit::Done, "{case}: `{command}`");
                }
                // After a kill nothing more happens; after an error the program goes on.
                let kind = [ErrorKind::StorageFull, ErrorKind::PermissionDenied][at % 2];
                let fail = move |change| {
                    if change == at || (is_kill && change > at) { Err(kind.into()) } else { Ok(()) }
                };
                let (.., changes) = run_hooked(&home, arguments, fail);
                if changes <= at {
                    assert!(at > 5, "{case}: the hook saw only {at} changes");
                    break;
                }
                println!("{case}");
                IS_KILL.set(is_kill);
                check(&home, &original, &case);
            }
        }
    }
}

fn assert_each_run_is_whole_or_restorable(home: &Home, original: &Tree, case: &str) {
    let before = home.whole_tree();
    let listed = restorable(home, case);
    for id in RUNS {
        assert!(
            listed.iter().any(|listed| listed == id)
                || files_of(&home.tree(), id) == files_of(original, id),
            "{case}: {id}"
        );
    }
    run(home, "status");
    assert_eq!(home.whole_tree(), before, "{case}: reading changed something");
}

fn assert_restores_to(home: &Home, original: &Tree, case: &str) {
    run(home, "restore --routine r");
    assert_eq!(&home.tree(), original, "{case}");
    assert_eq!(restorable(home, case), [""; 0], "{case}");
}

#[test]
fn an_interrupted_sweep_can_be_undone() {
    at_every_change(&[], SWEEP, |home, original, case| {
        assert_each_run_is_whole_or_restorable(home, original, case);
        assert_restores_to(home, original, case);
    });
}

#[test]
fn an_interrupted_sweep_is_finished_by_the_next() {
    at_every_change(&[], SWEEP, |home, original, case| {
        assert_eq!(run(home, SWEEP).0, Exit::Done, "{case}");
        for id in RUNS {
            assert!(files_of(&home.tree(), id).is_empty(), "{case}: {id}");
        }
        assert_restores_to(home, original, case);
    });
}

#[test]
fn a_half_moved_run_is_never_purged() {
    at_every_change(&[], SWEEP, |home, original, case| {
        let trashed = |index| home.own().join(format!("trash/sweep-1/run-{index}")).exists();
        let unswept: Vec<_> =
            RUNS.iter().enumerate().filter(|(index, _)| !trashed(*index)).collect();
        run(home, "trash --empty --yes");
        run(home, "sweep --yes");
        for (_, id) in unswept {
            assert_eq!(files_of(&home.tree(), id), files_of(original, id), "{case}: {id}");
        }
    });
}

#[test]
fn an_interrupted_restore_is_carried_on() {
    at_every_change(&[SWEEP], "restore --last", |home, original, case| {
        assert_each_run_is_whole_or_restorable(home, original, case);
        let begun: Vec<_> =
            RUNS.iter().filter(|id| !files_of(&home.tree(), id).is_empty()).collect();
        assert_eq!(run(home, SWEEP).0, Exit::Done, "{case}");
        for id in begun {
            assert_eq!(files_of(&home.tree(), id), files_of(original, id), "{case}: {id}");
        }
        assert_restores_to(home, original, case);
    });
}

#[test]
fn an_interrupted_purge_leaves_each_run_whole_or_gone() {
    let cases =
        [(&[SWEEP][..], "trash --empty --yes"), (&[], "sweep --yes --keep 0 --undo-days 0")];
    for (prepare, arguments) in cases {
        at_every_change(prepare, arguments, |home, original, case| {
            run(home, "restore --routine r");
            for id in RUNS {
                let files = files_of(&home.tree(), id);
                assert!(files.is_empty() || files == files_of(original, id), "{case}: {id}");
            }
            let known =
                serde_json::from_str::<Value>(&run(home, "runs --json").1).unwrap()["runs"].take();
            let known: Vec<_> = known
                .as_array()
                .unwrap()
                .iter()
                .map(|run| run["session_id"].as_str().unwrap())
                .collect();
            // A history that cannot be written stops no purge, but a kill must cost no line.
            assert!(known == RUNS || (known.is_empty() && !IS_KILL.get()), "{case}: {known:?}");
            let left = std::fs::read_dir(home.own().join("trash")).map_or(0, Iterator::count);
            assert_eq!(left, 0, "{case}");
        });
    }
}

#[test]
fn a_run_that_fails_does_not_stop_the_rest() {
    let home = filled(Home::new());
    let original = home.tree();
    let record = home.org("account").join("local_one.json");
    let mut has_failed = false;
    let fail_once_half_moved =
        move |_| match !record.exists() && !std::mem::replace(&mut has_failed, true) {
            true => Err(ErrorKind::PermissionDenied.into()),
            false => Ok(()),
        };
    let (exit, output, _) = run_hooked(&home, SWEEP, fail_once_half_moved);
    assert!(
        exit == Exit::Failed && output.contains("failed one") && output.contains("deleted two"),
        "{output}"
    );
    assert_eq!(files_of(&home.tree(), "one"), files_of(&original, "one"));
}

/// Sweeps again and again, doing `meanwhile` just before each change in turn, as long as `two` is
/// in place and no run is confirmed. `check` gets the home, the exit code, the output and the name
/// of the case.
fn during_the_sweep(
    arguments: &str,
    meanwhile: fn(&Home) -> Box<dyn FnMut()>,
    check: fn(&Home, Exit, &str, &str),
) {
    for (home_name, new_home) in homes() {
        for at in 0.. {
            let case = format!("{home_name}, change {at}");
            let home = new_home();
            let mut act = meanwhile(&home);
            let committed = home.own().join("trash/sweep-1/run-0");
            let acted = Rc::new(Cell::new(false));
            let transcript = home.transcript("two");
            let flag = acted.clone();
            let hook = move |change| {
                if change == at && transcript.exists() && !committed.exists() {
                    act();
                    flag.set(true);
                }
                Ok(())
            };
            let (exit, output, _) = run_hooked(&home, arguments, hook);
            if !acted.get() {
                assert!(at > 10, "{case}: the hook acted only {at} times");
                break;
            }
            println!("{case}\n{output}");
            check(&home, exit, &output, &case);
        }
    }
}

#[test]
fn a_reply_during_the_sweep_keeps_its_run_even_with_no_undo() {
    let reply = |home: &Home| -> Box<dyn FnMut()> {
        let path = home.transcript("two");
        Box::new(move || append(&path, user("keep this")))
    };
    during_the_sweep("sweep --yes --keep 0 --undo-days 0", reply, |home, exit, _, case| {
        let expected = format!("{}\n{}\n{}\n", user(kickoff("r")), answer(), user("keep this"));
        assert_eq!(std::fs::read_to_string(home.transcript("two")).unwrap(), expected, "{case}");
        assert!(
            exit == Exit::Done && home.org("account").join("local_two.json").exists(),
            "{case}"
        );
    });
}

#[test]
fn an_edit_during_the_sweep_keeps_its_run_even_if_the_size_stays() {
    let edit = |home: &Home| -> Box<dyn FnMut()> {
        let path = home.transcript("two");
        Box::new(move || {
            write(&path, std::fs::read_to_string(&path).unwrap().replace("Done", "Mine"))
        })
    };
    during_the_sweep("sweep --yes --keep 0 --undo-days 0", edit, |home, _, _, case| {
        assert!(
            std::fs::read_to_string(home.transcript("two")).unwrap().contains("Mine"),
            "{case}"
        );
    });
}

#[test]
fn a_refusal_to_a_subagent_during_the_sweep_keeps_its_run() {
    for at in 0.. {
        let home = filled(Home::new());
        let subagent = home.claude.join("projects/p/one/subagents/agent.jsonl");
        let acted = Rc::new(Cell::new(false));
        let flag = acted.clone();
        let refuse = move |change| {
            if change == at && subagent.exists() {
                append(
                    &subagent,
                    tool_result(json!({"permissionDecision": {"source": "user_reject"}})),
                );
                flag.set(true);
            }
            Ok(())
        };
        run_hooked(&home, "sweep --yes --keep 0 --undo-days 0 --live-window-minutes 0", refuse);
        if !acted.get() {
            return assert!(at > 10, "the hook acted only {at} times");
        }
        assert!(home.transcript("one").exists(), "change {at}");
    }
}

#[test]
fn a_reply_or_a_deliverable_in_a_cowork_run_before_its_turn_keeps_it() {
    let files = [".claude/projects/-sessions/two.jsonl", "outputs/report.md", "uploads/mine.png"];
    for name in files {
        let home = with_cowork(Home::new());
        let file = home.cowork_org().join("local_two").join(name);
        let written = file.clone();
        let trash = home.own().join("trash");
        let mut has_acted = false;
        let hook = move |_| {
            if trash.exists() && !std::mem::replace(&mut has_acted, true) {
                std::thread::sleep(std::time::Duration::from_millis(20));
                write(&file, "mine");
            }
            Ok(())
        };
        let (_, output, _) = run_hooked(&home, "sweep --yes --keep 0 --undo-days 0", hook);
        assert!(output.contains("skipped two") && written.exists(), "{name}: {output}");
    }
}

#[test]
fn a_reply_just_after_the_move_loses_neither_the_reply_nor_the_run() {
    let home = filled(Home::new());
    let path = home.transcript("one");
    let reply = move |_| {
        if !path.exists() {
            append(&path, user("keep this"));
        }
        Ok(())
    };
    let (exit, output, _) = run_hooked(&home, "sweep --yes --keep 0 --undo-days 0", reply);
    assert!(exit == Exit::Failed && !output.contains("deleted one"), "{output}");
    assert!(std::fs::read_to_string(home.transcript("one")).unwrap().contains("keep this"));
    assert_eq!(restorable(&home, "after the reply"), ["one"]);
}

#[test]
fn a_run_that_is_opened_during_the_sweep_stays() {
    let open = |home: &Home| -> Box<dyn FnMut()> {
        let entry = home.claude.join("sessions/1.json");
        Box::new(move || write(&entry, r#"{"pid":null,"sessionId":"two"}"#))
    };
    during_the_sweep(SWEEP, open, |home, _, output, case| {
        assert!(home.transcript("two").exists() && !output.contains("deleted two"), "{case}");
    });
}

#[test]
fn the_app_starting_during_the_sweep_sends_back_what_it_may_have_seen() {
    let start = |home: &Home| -> Box<dyn FnMut()> {
        let entry = home.claude.join("sessions/1.json");
        Box::new(move || write(&entry, r#"{"pid":null,"entrypoint":"claude-desktop"}"#))
    };
    during_the_sweep(SWEEP, start, |home, exit, output, case| {
        assert!(exit == Exit::AppRunning && output.contains("refusing"), "{case}");
        assert!(
            home.transcript("two").exists() && home.org("account").join("local_two.json").exists(),
            "{case}"
        );
    });
}

#[test]
fn a_pin_from_an_app_that_came_and_went_between_two_looks_counts() {
    let pin = |home: &Home| -> Box<dyn FnMut()> {
        let list = home.data.join("claude_desktop_config.json");
        let pins = json!({"preferences": {"epitaxyPrefs": {"starred-local-code-sessions": ["local_two"]}}});
        Box::new(move || write(&list, pins.to_string()))
    };
    during_the_sweep(SWEEP, pin, |home, _, output, case| {
        assert!(home.transcript("two").exists() && !output.contains("deleted two"), "{case}");
    });
}

#[test]
fn a_sweep_that_the_app_stops_says_how_far_it_got() {
    let home = filled(Home::new());
    let first = home.claude.join("debug/one.txt");
    let second = home.transcript("two");
    let entry = home.claude.join("sessions/1.json");
    let committed = home.own().join("trash/sweep-1/run-0");
    let hook = move |_| {
        if committed.exists() {
            write(&entry, r#"{"pid":null,"entrypoint":"claude-desktop"}"#);
        } else if !first.exists() {
            std::thread::sleep(std::time::Duration::from_millis(250));
        }
        Ok(())
    };
    let (exit, output, _) = run_hooked(&home, SWEEP, hook);
    assert!(
        exit == Exit::AppRunning && output.contains("after 1 of 2 runs") && second.exists(),
        "{output}"
    );
}

#[test]
fn a_stale_entry_that_a_new_client_has_rewritten_is_not_removed() {
    let home = filled(Home::new());
    let stale = |name| home.registry_entry(name, json!({"pid": DEAD_PID, "sessionId": "one"}));
    let entries = [stale("1"), stale("2")];
    let paths = entries.clone();
    let transcript = home.transcript("one");
    let rewrite = move |_| {
        // Just as the first of the two is about to be removed.
        if !transcript.exists() && paths.iter().all(|path| path.exists()) {
            paths.iter().for_each(|path| write(path, r#"{"pid":null,"sessionId":"new"}"#));
        }
        Ok(())
    };
    run_hooked(&home, "sweep --yes --keep 0 --whitelist two", rewrite);
    assert_eq!(entries.iter().filter(|path| path.exists()).count(), 1);
}

#[test]
fn a_sweep_never_replaces_another_sweeps_manifest() {
    let home = filled(Home::new());
    let manifest = home.own().join("trash/sweep-1/manifest.json");
    let path = manifest.clone();
    let written_after_the_purge = home.own().join("clock.json");
    let appear_once_the_trash_has_been_read = move |_| {
        if written_after_the_purge.exists() && !path.exists() {
            write(&path, "earlier");
        }
        Ok(())
    };
    assert_eq!(run_hooked(&home, SWEEP, appear_once_the_trash_has_been_read).0, Exit::Failed);
    assert_eq!(std::fs::read_to_string(manifest).unwrap(), "earlier");
}

#[test]
fn an_app_that_was_running_when_the_scan_began_counts() {
    let home = filled(Home::new());
    std::fs::create_dir_all(home.own().join("trash/sweep-1")).unwrap();
    let app = home.registry_entry("1", json!({"pid": null, "entrypoint": "claude-desktop"}));
    let lock = home.own().join("lock");
    let quit_while_the_trash_is_tidied = move |_| {
        let _ = lock.exists().then(|| std::fs::remove_file(&app));
        Ok(())
    };
    assert_eq!(run_hooked(&home, SWEEP, quit_while_the_trash_is_tidied).0, Exit::AppRunning);
    assert_eq!(run(&home, SWEEP).0, Exit::Done);
}

#[test]
fn a_run_that_changed_or_was_opened_before_its_turn_does_not_even_move() {
    for (name, text) in
        [("projects/p/two.jsonl", "{}"), ("sessions/1.json", r#"{"sessionId":"two"}"#)]
    {
        let home = filled(Home::new());
        let file = home.claude.join(name);
        let first = home.transcript("one");
        let second = home.transcript("two");
        let trash = home.own().join("trash");
        let mut has_acted = false;
        let hook = move |change| {
            if trash.exists() && first.exists() && !std::mem::replace(&mut has_acted, true) {
                write(&file, text);
            }
            assert!(second.exists(), "{name}, change {change}");
            Ok(())
        };
        let (_, output, _) = run_hooked(&home, SWEEP, hook);
        assert!(output.contains("skipped two"), "{name}: {output}");
    }
}

#[test]
fn a_transcript_that_appears_during_a_restore_is_not_overwritten() {
    for ((home_name, new_home), at) in
        homes().into_iter().flat_map(|kind| (0..9).map(move |at| (kind, at)))
    {
        let home = new_home();
        run(&home, SWEEP);
        let path = home.transcript("one");
        let appear = move |change| {
            if change == at {
                append(&path, "new");
            }
            Ok(())
        };
        run_hooked(&home, "restore one", appear);
        assert!(
            std::fs::read_to_string(home.transcript("one")).unwrap().ends_with("new\n"),
            "{home_name}, change {at}"
        );
    }
}

/// Each time that a waiting sweep sleeps, the app quits.
#[derive(Debug)]
struct AppQuitsMeanwhile(std::path::PathBuf);

impl crate::sys::clock::Clock for AppQuitsMeanwhile {
    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::now()
    }

    fn zone(&self) -> jiff::tz::TimeZone {
        jiff::tz::TimeZone::UTC
    }

    fn sleep(&self, _: std::time::Duration) {
        let _ = std::fs::remove_file(&self.0);
    }
}

#[test]
fn restore_last_undoes_every_gap_of_one_command_and_no_other() {
    let home = Home::new();
    home.run("earlier", "r", DAY);
    run(&home, SWEEP);
    let home = filled(home);
    let app = home.claude.join("sessions/1.json");
    let clock = std::sync::Arc::new(AppQuitsMeanwhile(app.clone()));
    let trash = home.own().join("trash");
    let first = home.claude.join("debug/one.txt");
    let mut has_returned = false;
    // The app returns once, after the first batch, which the pause limits to one run.
    super::HOOK.set(Some(Box::new(move || {
        if trash.join("sweep-2/run-0").exists() {
            if !std::mem::replace(&mut has_returned, true) {
                write(&app, r#"{"pid":null,"entrypoint":"claude-desktop"}"#);
            }
        } else if !first.exists() {
            std::thread::sleep(std::time::Duration::from_millis(60));
        }
        Ok(())
    })));
    let environment = crate::sys::environment::Environment { clock, ..super::environment(&home) };
    let (exit, output) = super::run_in(environment, &format!("{SWEEP} --wait 1h"), |_| {});
    super::HOOK.set(None);
    assert!(exit == Exit::Done && home.own().join("trash/sweep-3").exists(), "{output}");

    run(&home, "restore --last");
    assert_eq!(restorable(&home, "after the restore"), ["earlier"]);
}
