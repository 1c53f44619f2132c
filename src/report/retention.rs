//! Claude Code's own cleanup: its period, and what it is about to take.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::console::Console;
use super::fold::folded;
use super::words::{self, count};
use crate::retention::expiry::{Expiring, WARNING_DAYS};
use crate::retention::settings::{Layer, Layers, Period};

pub fn document(layers: &Layers, expiring: &[Expiring]) -> Value {
    let period = layers.period();
    let row = |it: &Expiring| {
        json!({
            "session_id": it.id,
            "routine": it.run.map(|run| &run.routine),
            "path": words::path(&it.file.path),
            "expires_at": words::instant(it.at),
        })
    };
    json!({
        "days": period.days,
        "layer": period.layer,
        "source": period.file.as_deref().map(words::path),
        "desktop_exempt": layers.desktop_days().is_none(),
        "desktop_days": layers.desktop_days(),
        "paused": layers.paused,
        "expiring": expiring.iter().map(row).collect::<Vec<_>>(),
        "problems": layers.problems.iter().map(words::problem).collect::<Vec<_>>(),
    })
}

pub fn period(period: &Period) -> String {
    let days = count(period.days as usize, "day");
    match (&period.file, period.layer) {
        (None, _) => format!("{days}, the default"),
        (Some(file), Layer::Project | Layer::Local) => format!(
            "{days}, set in {} (a session in that project cleans up every project)",
            file.display()
        ),
        (Some(file), Layer::Managed) => format!("{days}, managed by {}", file.display()),
        (Some(file), _) => format!("{days}, set in {}", file.display()),
    }
}

pub fn show(console: &Console, layers: &Layers, expiring: &[Expiring], now: Timestamp) {
    console.field("Period", period(&layers.period()));
    match layers.desktop_days() {
        None => {
            console.field("Desktop app", "its sessions are exempt until deleted or archived there")
        }
        Some(days) => console.field(
            "Desktop app",
            format_args!(
                "its sessions are not exempt, and go after {}",
                count(days as usize, "day")
            ),
        ),
    }
    if layers.paused {
        console.field("Paused", "Claude Code cleans up nothing while its settings are invalid");
    }
    console.blank();
    console.heading(format_args!(
        "Due to expire within {WARNING_DAYS} days: {}",
        count(expiring.len(), "session")
    ));
    let overdue = expiring.iter().filter(|it| it.at <= now).count();
    if overdue > 0 {
        console.say(format_args!(
            "{} will go at Claude Code's next start.",
            count(overdue, "session")
        ));
    }
    folded(console, expiring, 10, "session", |it| {
        let what = it.run.map_or(it.file.project(), |run| format!("run of {}", run.routine).into());
        let when = if it.at <= now { "next start".to_owned() } else { words::day(it.at) };
        console.row(format_args!("  {}  {when}  {what}", it.id));
    });
    console.blank();
    console.say(
        "Claude Code deletes expired transcripts itself when it starts, with no undo. Raising the \
         period brings nothing back. Auto memory is exempt. /insights sees only what survives.",
    );
}
