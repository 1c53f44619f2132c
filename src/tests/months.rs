//! Two months in the life of an installed job, on a clock that the test winds on. A routine runs
//! every two hours. The app is an entry in the registry, which it keeps fresh while it is open.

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

struct World {
    home: Home,
    start: Timestamp,
    hour: Mutex<i64>,
    /// For each day on which the machine was awake: the runs in place, and what `--check` printed.
    evenings: Mutex<Vec<(i64, usize, String)>>,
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
        if hour_of_day % 2 == 1 {
            let id = format!("run{}", self.hour());
            self.write_now(
                &home.transcript(&id),
                format!("{}\n{}\n", user(kickoff("r")), answer()),
            );
            home.record(&id, json!({"lastActivityAt": self.now().as_millisecond()}));
        }
        home.config(if BROKEN_CONFIG.contains(&day) { r#"{"kep": 10}"# } else { "{}" });
        if (day, hour_of_day) == (UPGRADE, 15) {
            write(&home.path.join("routine-sweeper"), "a newer program");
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
fn the_pile_stays_small_and_each_fault_is_reported_in_time() {
    let home = Home::new();
    home.long_cleanup_period();
    write(&home.path.join("routine-sweeper"), "the program");
    let start = Timestamp::from_second(1_800_057_600).unwrap();
    let job = json!({"version": 1, "scheduler": "cron", "at": "03:05", "binary": home.path.join("routine-sweeper"), "installed_at": start});
    write(&home.own().join("job.json"), job.to_string());
    home.fake("notify-send", r#"echo "$@" >> "$(dirname "$0")/../shown""#);
    let world = Arc::new(World { home, start, hour: Mutex::new(0), evenings: Mutex::default() });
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
            assert!(*pile <= 10 + 6, "day {day}: {pile} runs");
        }
    }
    let shown = fs::read_to_string(world.home.path.join("shown")).unwrap();
    let texts: Vec<_> = shown.lines().collect();
    assert!(
        matches!(texts[..], [config, waiting] if config.contains("kep") && waiting.contains("runs are waiting. Quit Claude for a moment.")),
        "{texts:#?}"
    );
    let trash = fs::read_dir(world.home.own().join("trash")).unwrap().count();
    assert!(trash <= 3, "{trash} sweeps were never purged");
}
