//! Two months in the life of an installed job, on a clock that the test winds on. One routine runs
//! every two hours, and another writes a daily report into the archive. The app is an entry in the
//! registry, which it keeps fresh while it is open.

use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::home::*;
use super::{Stopped, run_in};
use crate::sys::clock::Clock;
use crate::sys::environment::{Environment, Os};

const DAYS: i64 = 60;
const JOB: &str = "sweep --yes --wait forever --notify";
const JOB_HOUR: i64 = 3;
/// The app restarts for an update at noon on these days. Between 24 and 36 it never does.
const UPDATES: [i64; 16] = [2, 4, 7, 9, 12, 15, 17, 21, 24, 36, 39, 42, 45, 48, 55, 58];
const ASLEEP: Range<i64> = 10..12;
const BROKEN_CONFIG: Range<i64> = 18..20;
const UPGRADE: i64 = 41;
const SCHEDULER_DEAD: Range<i64> = 49..54;

/// Every run of the two-hourly routine fails.
const OUTAGE: Range<i64> = 37..40;
/// The daily report gets a new name in the app, and the config keeps its old one.
const RENAME: i64 = 14;
/// An update has wiped the list of tasks, and no report is written.
const TASKS_WIPED: Range<i64> = 43..47;
/// Someone empties the trash on these evenings.
const EMPTIED: [i64; 3] = [5, 22, 56];
const CONFIG: &str =
    r#"{"finished_tasks_days": 5, "routines": {"Numbers": {"keep": 3, "undo_days": "1y"}}}"#;

struct World {
    home: Home,
    start: Timestamp,
    hour: Mutex<i64>,
    /// For each day on which the machine was awake: the runs in place, and what `--check` printed.
    evenings: Mutex<Vec<(i64, usize, String)>>,
    /// The id of each daily report.
    reports: Mutex<Vec<String>>,
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("World")
    }
}

impl Clock for World {
    fn now(&self) -> Timestamp {
        self.start + SignedDuration::from_hours(self.hour())
    }

    fn zone(&self) -> TimeZone {
        TimeZone::UTC
    }

    fn sleep(&self, _: Duration) {
        self.pass_an_hour();
    }
}

impl World {
    fn hour(&self) -> i64 {
        *self.hour.lock().unwrap()
    }

    fn environment(&self, clock: Arc<dyn Clock>) -> Environment {
        let bin = self.home.path.join("bin");
        Environment {
            clock,
            ..Environment::fake(Os::Linux, &self.home.path, &[("PATH", bin.to_str().unwrap())])
        }
    }

    fn write_now(&self, path: &Path, content: impl AsRef<[u8]>) {
        write(path, content);
        File::open(path).unwrap().set_modified(system_time(self.now())).unwrap();
    }

    fn run_routines(&self, day: i64, hour_of_day: i64) {
        let name = if day < RENAME { "Numbers" } else { "Board pack" };
        let mut tasks = vec![json!({"id": "r"}), json!({"id": "report", "displayName": name})];
        tasks.retain(|_| !TASKS_WIPED.contains(&day));
        let list = self.home.org("account").join("scheduled-tasks.json");
        write(&list, json!({"scheduledTasks": tasks}).to_string());

        if hour_of_day % 2 == 1 {
            let has_failed = json!({"isApiErrorMessage": OUTAGE.contains(&day)});
            self.add_run(&format!("run{}", self.hour()), "r", with(answer(), has_failed));
        }
        if hour_of_day == 2 && !TASKS_WIPED.contains(&day) {
            let id = format!("report{day:02}");
            self.add_run(&id, "report", saying(&format!("This is {id}.")));
            self.reports.lock().unwrap().push(id);
        }
    }

    fn add_run(&self, id: &str, routine: &str, answer: serde_json::Value) {
        self.write_now(
            &self.home.transcript(id),
            format!("{}\n{answer}\n", user(kickoff(routine))),
        );
        self.home.record(
            id,
            json!({"scheduledTaskId": routine, "lastActivityAt": self.now().as_millisecond()}),
        );
    }

    fn pass_an_hour(&self) {
        *self.hour.lock().unwrap() += 1;
        while ASLEEP.contains(&(self.hour() / 24)) {
            *self.hour.lock().unwrap() += 1;
        }
        let (day, hour_of_day) = (self.hour() / 24, self.hour() % 24);
        let home = &self.home;
        let app = home.claude.join("sessions/1.json");
        if hour_of_day == 12 && (UPDATES.contains(&day) || day >= DAYS) {
            return fs::remove_file(app).unwrap();
        }
        self.write_now(&app, r#"{"pid": null, "entrypoint": "claude-desktop"}"#);
        self.run_routines(day, hour_of_day);
        home.config(if BROKEN_CONFIG.contains(&day) { r#"{"kep": 10}"# } else { CONFIG });
        if (day, hour_of_day) == (UPGRADE, 15) {
            write(&home.path.join("routine-sweeper"), "a newer program");
        }
        if hour_of_day == 21 && EMPTIED.contains(&day) {
            run_in(self.environment(Arc::new(Stopped(self.now()))), "trash --empty --yes", |_| {});
        }
        if OUTAGE.contains(&day) {
            let last_good = home.transcript(&format!("run{}", OUTAGE.start * 24 - 1));
            assert!(last_good.exists(), "day {day}: the last good run is gone");
        }
        if TASKS_WIPED.contains(&day) {
            let reports = self.reports.lock().unwrap();
            let newest = &reports[reports.len() - 3..];
            assert!(newest.iter().all(|id| home.transcript(id).exists()), "day {day}: {newest:?}");
        }
        if hour_of_day == 22 {
            let (_, faults) =
                run_in(self.environment(Arc::new(Stopped(self.now()))), "status --check", |_| {});
            let pile = fs::read_dir(home.claude.join("projects/p")).unwrap().count();
            self.evenings.lock().unwrap().push((day, pile, faults));
        }
    }
}

/// Plays the scheduler, which starts the job each night unless it is still running.
fn live(world: &Arc<World>) {
    while world.hour() < DAYS * 24 {
        world.pass_an_hour();
        let day = world.hour() / 24;
        if world.hour() % 24 != JOB_HOUR || SCHEDULER_DEAD.contains(&day) {
            continue;
        }
        let (_, log) = run_in(world.environment(world.clone()), JOB, |_| {});
        assert_eq!(
            log.contains("has been upgraded"),
            (day..=world.hour() / 24).contains(&UPGRADE),
            "{log}"
        );
    }
}

#[test]
fn the_pile_stays_small_no_report_is_lost_and_each_fault_is_reported_in_time() {
    let home = Home::new();
    home.long_cleanup_period();
    write(&home.path.join("routine-sweeper"), "the program");
    let start = Timestamp::from_second(1_800_057_600).unwrap();
    let job = json!({"version": 1, "scheduler": "cron", "at": "03:05", "binary": home.path.join("routine-sweeper"), "installed_at": start});
    write(&home.own().join("job.json"), job.to_string());
    home.fake("notify-send", r#"echo "$@" >> "$(dirname "$0")/../shown""#);
    let world = Arc::new(World {
        home,
        start,
        hour: Mutex::new(0),
        evenings: Mutex::default(),
        reports: Mutex::default(),
    });
    live(&world);

    for (day, pile, faults) in world.evenings.lock().unwrap().iter().filter(|(day, ..)| *day < DAYS)
    {
        let expected = match day {
            18..20 => "\"kep\": unknown key",
            32..36 => "put off for",
            51..54 => "no sign of the job",
            _ => "",
        };
        assert!(
            faults.contains(expected) && faults.is_empty() == expected.is_empty(),
            "day {day}: {faults}"
        );
        if UPDATES.contains(day) {
            assert!(*pile <= 10 + 10 + 6, "day {day}: {pile} runs");
        }
    }
    let shown = fs::read_to_string(world.home.path.join("shown")).unwrap();
    let texts: Vec<_> = shown.lines().collect();
    assert!(
        matches!(texts[..], [config, waiting, outage] if config.contains("kep") && outage.contains("Failing: r") && waiting.contains("runs are waiting. Quit Claude for a moment.")),
        "{texts:#?}"
    );
    let at_the_end = |command: &str| {
        run_in(world.environment(Arc::new(Stopped(world.now()))), command, |_| {}).1
    };
    for id in world.reports.lock().unwrap().iter() {
        let shown = at_the_end(&format!("show {id}"));
        assert!(shown.contains(&format!("This is {id}.")), "{shown}");
    }
    let trash: serde_json::Value = serde_json::from_str(&at_the_end("trash --json")).unwrap();
    let not_archived =
        trash["runs"].as_array().unwrap().iter().filter(|run| run["archived"] == false);
    assert!(not_archived.count() <= 7 * 12, "expired runs were never purged");
}
