//! What people see on an 80-column terminal, and the fields of every JSON document. After a change
//! that is meant, `INSTA_UPDATE=always cargo test screens` renews the snapshots.

use std::collections::BTreeSet;
use std::fs::File;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::home::*;
use super::{Stopped, environment, run_in};
use crate::sys::environment::Environment;
use crate::ui::console::Console;

/// In the order in which they run, each on what the one before has left.
const COMMANDS: &[&str] = &[
    "scan",
    "scan -v --routine nightly-report",
    "sweep",
    "status",
    "explain 0a000016",
    "policy set nightly-report --keep 3 --undo-days 1y",
    "policy set nightly-report --keep 3 --undo-days 1y --yes",
    "keep 0a00001d",
    "policy",
    "sweep --yes",
    "runs",
    "runs --routine nightly-report --on 2026-06-03",
    "runs --latest",
    "runs --grep details --routine weekly-deps",
    "show 0a000016",
    "show 0c00000b",
    "stats",
    "status",
    "trash",
    "trash --empty",
    "restore 0a00001c",
    "retention",
    "retention --set 365",
    "schedule show",
    "schedule remove",
    "keep",
    "keep --remove 0a00001d",
    "trash --empty --yes",
    "trash --empty --include-archived --yes",
    "show 0c00000b",
    "stats --export-usage ~/usage",
    "policy unset nightly-report",
    "explain nothing",
];
const ROUTINES: [(&str, i64); 8] = [
    ("hourly-check", 30),
    ("inbox-triage", 14),
    ("nightly-report", 12),
    ("weekly-deps", 4),
    ("standup-notes", 3),
    ("backup-audit", 2),
    ("release-notes", 2),
    ("renew-domain", 1),
];

fn noon() -> Timestamp {
    "2026-06-15T12:00:00Z".parse().unwrap()
}

/// Eight routines. The first has been failing, and has a run with a reply and one with a pin.
fn busy_home() -> Home {
    let home = Home::new();
    let mut tasks = ROUTINES.map(|(id, _)| json!({"id": id, "cronExpression": "0 * * * *"}));
    tasks[7] = json!({"id": ROUTINES[7].0, "fireAt": 0});
    write(
        &home.org("account").join("scheduled-tasks.json"),
        json!({"scheduledTasks": tasks}).to_string(),
    );
    for (routine_index, (routine, runs)) in ROUTINES.into_iter().enumerate() {
        for index in 0..runs {
            let id = format!("{:02x}{index:06x}-52c1-4e0b-9d6a-7f3b8c41e2a9", routine_index + 10);
            let hours = (index + 1) * if routine_index == 0 { 1 } else { 24 };
            let time = noon() - SignedDuration::from_hours(hours);
            let fields = json!({"timestamp": time, "entrypoint": "claude-desktop"});
            let mut lines = vec![with(user(kickoff(routine)), fields.clone())];
            lines.push(match (routine_index, index) {
                (0, 0..4) => {
                    with(saying("API Error: 529 Overloaded"), json!({"isApiErrorMessage": true}))
                }
                _ => {
                    saying(&format!("Checked {} things; all is well.\nDetails follow.", index + 3))
                }
            });
            lines[1]["message"]["usage"] =
                json!({"input_tokens": 1500, "cache_read_input_tokens": 40_000});
            lines.push(json!({"type": "cost-state", "totalCostUSD": 0.07}));
            if (routine_index, index) == (0, 22) {
                lines.extend([user("Why?"), answer()]);
            }
            let path = home.session(&id, 0.0, &lines);
            File::options()
                .write(true)
                .open(path)
                .unwrap()
                .set_modified(system_time(time))
                .unwrap();
            let is_starred = (routine_index, index) == (0, 25);
            home.record(&id, json!({"scheduledTaskId": routine, "lastActivityAt": time.as_millisecond(), "isStarred": is_starred}));
        }
    }
    home
}

fn at_noon(home: &Home) -> Environment {
    Environment { clock: Arc::new(Stopped(noon())), ..environment(home) }
}

#[test]
fn screens() {
    let home = busy_home();
    let mut screens = String::new();
    for command in COMMANDS {
        let (exit, output) = run_in(at_noon(&home), command, Console::pretend_terminal);
        let output = anstream::adapter::strip_str(&output);
        if ["scan", "sweep", "status"].contains(command) {
            assert!(output.to_string().lines().count() < 24, "{output}");
        }
        // Only a variable's value and a quoted path keep the scratch home's name.
        let output = output.to_string().replace(home.path.to_str().unwrap(), "HOME");
        screens += &format!("$ routine-sweeper {command}\n{output}[exit {}]\n\n", exit as u8);
    }
    insta::assert_snapshot!(screens);
}

#[test]
fn json_fields() {
    let home = busy_home();
    let mut listing = String::new();
    for command in COMMANDS.iter().chain(&["schedule install --with launchd", "status"]) {
        let (_, output) = run_in(at_noon(&home), &format!("{command} --json"), |_| {});
        let document = &output[output.find("{\n").expect(command)..];
        let mut fields = BTreeSet::new();
        add_fields("", &serde_json::from_str(document).unwrap(), &mut fields);
        listing += &format!("$ routine-sweeper {command} --json\n{}\n", String::from_iter(fields));
    }
    insta::assert_snapshot!(listing);
}

/// A line for each field, with its type.
fn add_fields(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) if !fields.is_empty() => {
            return fields
                .iter()
                .for_each(|(name, value)| add_fields(&format!("{path}.{name}"), value, lines));
        }
        Value::Array(items) if !items.is_empty() => {
            return items.iter().for_each(|item| add_fields(&format!("{path}[]"), item, lines));
        }
        Value::Object(_) => "object",
        Value::Array(_) => "list",
        Value::String(_) => "text",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    lines.insert(format!("{path}: {kind}\n"));
}
