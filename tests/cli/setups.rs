//! Scratch homes, transcript lines and edits of the trash that several test files use.

use std::fs;

use serde_json::{Value, json};

use crate::home::*;
use crate::sandbox::*;

/// A run of the routine `r`, 30 days old, with a record in the app. Returns the record's path.
pub fn run_with_record(home: &Home, id: &str, fields: Value) -> std::path::PathBuf {
    home.long_cleanup_period();
    home.run(id, "r", 30.0 * DAY);
    home.record(id, fields)
}

/// One run of each routine, with the id `id-<routine>`.
pub fn home_with(routines: &[&str]) -> Home {
    let home = Home::new();
    routines.iter().for_each(|routine| drop(home.run(&format!("id-{routine}"), routine, DAY)));
    home
}

pub fn is_dated(line: &str) -> bool {
    line.get(..19).is_some_and(|start| start.parse::<jiff::civil::DateTime>().is_ok())
}

/// The runs `n1` to `n3` of `nightly-report`, one to three days old.
pub fn home_with_reports() -> Home {
    let home = Home::new();
    (1..=3)
        .for_each(|age| drop(home.run(&format!("n{age}"), "nightly-report", f64::from(age) * DAY)));
    home
}

pub const PURGE: &str = "trash --empty --yes";

/// An answer with token counts. `id` is the id of the API message.
pub fn billed(id: &str, output_tokens: u64, text: &str) -> Value {
    let mut line = saying(text);
    let usage = json!({"input_tokens": 100, "output_tokens": output_tokens, "cache_read_input_tokens": 7, "cache_creation_input_tokens": null, "cache_creation": {"ephemeral_1h_input_tokens": 3}});
    line["message"] = with(line["message"].take(), json!({"id": id, "model": "m", "usage": usage}));
    line
}

pub fn api_error() -> Value {
    with(saying("API Error: 529"), json!({"isApiErrorMessage": true, "error": "overloaded"}))
}

/// A two-minute run on that day of June 2025, which ends with the line `last`.
pub fn on_day(home: &Home, id: &str, routine: &str, day: u32, last: Value) {
    let at = |minute: u32| json!({"timestamp": format!("2025-06-{day:02}T09:{minute:02}:00Z")});
    home.session(id, DAY, &[with(user(kickoff(routine)), at(0)), with(last, at(2))]);
}

/// Three runs: `gone1` is purged, `trash2` is in the trash and `kept3` is still in place.
pub fn home_with_three_places() -> Home {
    let home = Home::new();
    on_day(&home, "gone1", "r", 1, billed("a", 10, "PRIVATE first\nmore"));
    home.ok("sweep --yes --keep 0 --undo-days 0");
    on_day(&home, "trash2", "r", 2, billed("a", 20, "\n Café is Open\n\tsecond line\u{1b}[2J"));
    home.ok(SWEEP);
    on_day(&home, "kept3", "other", 3, api_error());
    home
}

/// The ids of the runs in the trash, sorted.
pub fn trashed(home: &Home) -> String {
    ids(&home.json("trash")["runs"])
}

/// Edits the manifest of the first sweep.
pub fn edit_manifest(home: &Home, edit: impl FnOnce(&mut Value)) {
    let path = home.own().join("trash/sweep-1/manifest.json");
    let mut manifest = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut manifest);
    write(&path, manifest.to_string());
}

/// Makes every run of the first sweep overdue for purging.
pub fn expire(home: &Home) {
    edit_manifest(home, |manifest| {
        let runs = manifest["runs"].as_array_mut().unwrap();
        runs.iter_mut().for_each(|run| run["expires_at"] = json!("2020-01-01T00:00:00Z"));
    });
}
