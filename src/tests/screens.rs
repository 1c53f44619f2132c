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
fn the_preview_of_an_install_fits_a_screen() {
    let home = busy_home();
    for scheduler in ["launchd", "schtasks", "systemd"] {
        let mut environment = at_noon(&home);
        environment.vars.insert("USERNAME".into(), "dev".into());
        let command = format!("schedule install --with {scheduler}");
        let (_, output) = run_in(environment, &command, Console::pretend_terminal);
        assert!(output.contains("To install it") && output.lines().count() < 24, "{output}");
    }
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

fn screen_of(home: &Home, command: &str) -> String {
    let (_, output) = run_in(at_noon(home), command, Console::pretend_terminal);
    anstream::adapter::strip_str(&output).to_string()
}

#[test]
fn a_first_screen_fits_however_many_routines_and_worktrees_there_are() {
    let home = Home::new();
    home.config(r#"{"keep": 1}"#);
    for index in 0..120 {
        let (id, routine) = (format!("run{index}"), format!("routine-{}", index % 40));
        home.run(&id, &routine, 400.0 * DAY + f64::from(index));
        let worktree = home.path.join(format!("shop/.claude/worktrees/{id}"));
        std::fs::create_dir_all(&worktree).unwrap();
        home.record(
            &id,
            json!({"scheduledTaskId": routine, "worktreePath": worktree, "lastActivityAt": 0}),
        );
        let long_ago = system_time(noon() - SignedDuration::from_hours(1 + i64::from(index)));
        File::options()
            .write(true)
            .open(home.transcript(&id))
            .unwrap()
            .set_modified(long_ago)
            .unwrap();
    }
    for command in
        ["scan", "sweep", "policy", "sweep --yes", "status", "trash", "runs", "restore --last"]
    {
        let screen = screen_of(&home, command);
        assert!(
            screen.lines().count() < 24 && screen.contains("(-v shows all)"),
            "{command}:\n{screen}"
        );
        assert!(
            !screen.contains("deleted ") && !screen.contains("and 1 more"),
            "{command}:\n{screen}"
        );
    }
}

#[test]
fn policy_shows_each_routines_policy_whole() {
    let home = busy_home();
    home.config(r#"{"keep_failed": 3, "finished_tasks_days": 30, "whitelist": ["release-notes"], "routines": {"hourly-*": {"keep_daily": 14}}}"#);
    let screen = screen_of(&home, "policy");
    assert!(
        screen.lines().all(|line| line.chars().count() <= 80 && !line.contains('…')),
        "{screen}"
    );
    assert!(
        screen.contains("release-notes   never swept") && screen.contains("one a day for 14 days"),
        "{screen}"
    );
}

/// The README's picture is the real output of two commands. `INSTA_UPDATE=always` renews it too.
#[test]
fn the_readmes_picture_is_real() {
    let home = busy_home();
    home.config(r#"{"finished_tasks_days": 30, "whitelist": ["release-notes"], "routines": {"nightly-report": {"undo_days": "1y"}}}"#);
    let mut text = String::new();
    for command in ["scan", "sweep --yes"] {
        let (_, output) = run_in(at_noon(&home), command, Console::pretend_terminal);
        text += &format!("$ routine-sweeper {command}\n{output}\n");
    }
    let picture = as_svg(text.trim_end());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/screen.svg");
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        std::fs::write(path, &picture).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), picture);
}

/// Draws a terminal of 80 columns. A command is green, and a line with any style is bold.
fn as_svg(screen: &str) -> String {
    const LINE_HEIGHT: usize = 19;
    let mut texts = String::new();
    for (index, line) in screen.lines().enumerate() {
        let plain = anstream::adapter::strip_str(line).to_string();
        let style = if line.starts_with('$') {
            r##" fill="#7ee787""##
        } else if plain != line {
            r#" font-weight="bold""#
        } else {
            ""
        };
        // Not every viewer keeps a row of plain spaces.
        let text = crate::sys::quote::xml(&plain).replace(' ', "\u{a0}");
        texts +=
            &format!("<text x=\"16\" y=\"{}\"{style}>{text}</text>\n", 28 + index * LINE_HEIGHT);
    }
    let height = 24 + screen.lines().count() * LINE_HEIGHT;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"712\" height=\"{height}\" fill=\"#e6edf3\" \
         font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\" font-size=\"14\">\n\
         <rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#0d1117\"/>\n{texts}</svg>\n"
    )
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
