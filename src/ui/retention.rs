//! Claude Code's own cleanup: its period, and what it is about to take.

use std::path::Path;

use serde::Serialize;

use super::console::Console;
use super::findings;
use super::fold::folded;
use super::words::{self, count};
use crate::job::diagnose::{Finding, Weight};
use crate::scan::cleanup::expiry::{Expiring, WARNING_DAYS};
use crate::scan::cleanup::settings::{Layer, Layers, PERIOD_KEY, Period};

pub struct Retention<'a> {
    /// With `--set`, as they are or would be afterwards.
    pub layers: &'a Layers,
    pub expiring: &'a [Expiring<'a>],
}

/// `--set`.
pub struct Change<'a> {
    pub file: &'a Path,
    pub days: u32,
    pub before: Period,
    pub is_preview: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    days: u32,
    layer: Layer,
    source: Option<String>,
    desktop_exempt: bool,
    desktop_days: Option<u32>,
    paused: bool,
    expiring: Vec<ExpiringJson<'a>>,
    problems: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<ChangeJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dry_run: Option<bool>,
}

#[derive(Serialize)]
struct ExpiringJson<'a> {
    session_id: &'a str,
    routine: Option<&'a String>,
    path: String,
    expires_at: String,
}

#[derive(Serialize)]
struct ChangeJson {
    days: u32,
    previous_days: u32,
    overridden: bool,
}

impl<'a> Retention<'a> {
    pub fn show(&self, console: &Console) {
        console.document(&self.document(console, None));
        describe(console, self.layers, self.expiring);
        let period = self.layers.period();
        if !self.expiring.is_empty() && matches!(period.layer, Layer::Default | Layer::User) {
            let longer = period.days.saturating_mul(2).max(365);
            let set = console.command(&format!("retention --set {longer}"));
            console.suggest("To keep them longer", &set);
        }
        findings::problems(console, &Finding::of_problems(&self.layers.problems));
    }

    pub fn show_change(&self, console: &Console, change: &Change) {
        console.document(&self.document(console, Some(change)));
        console.say(format_args!(
            "{} {PERIOD_KEY} to {} in {}. The period was {}.",
            if change.is_preview { "Would set" } else { "Set" },
            change.days,
            change.file.display(),
            period(&change.before)
        ));
        let winner = self.layers.period();
        if winner.layer != Layer::User {
            console.say(format_args!("Another layer overrides it: {}.", period(&winner)));
        }
        console.blank();
        describe(console, self.layers, self.expiring);
        if change.is_preview {
            console.blank();
            console.say("This was a dry run.");
            let set = console.command(&format!("retention --set {} --yes", change.days));
            console.suggest("To set it", &set);
        }
        findings::problems(console, &Finding::of_problems(&self.layers.problems));
    }

    fn document(&self, console: &Console, change: Option<&Change>) -> Document<'a> {
        let period = self.layers.period();
        let row = |expiring: &'a Expiring| ExpiringJson {
            session_id: expiring.id,
            routine: expiring.run.map(|run| &run.routine),
            path: words::path(&expiring.file.path),
            expires_at: words::instant(expiring.at),
        };
        Document {
            days: period.days,
            layer: period.layer,
            source: period.file.as_deref().map(words::path),
            desktop_exempt: self.layers.desktop_days().is_none(),
            desktop_days: self.layers.desktop_days(),
            paused: self.layers.paused,
            expiring: self.expiring.iter().map(row).collect(),
            problems: findings::sentences(
                console,
                &Finding::of_problems(&self.layers.problems),
                Weight::Problem,
            ),
            set: change.map(|change| ChangeJson {
                days: change.days,
                previous_days: change.before.days,
                overridden: period.layer != Layer::User,
            }),
            dry_run: change.map(|change| change.is_preview),
        }
    }
}

fn period(period: &Period) -> String {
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

fn describe(console: &Console, layers: &Layers, expiring: &[Expiring]) {
    let now = console.now();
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
    let overdue = expiring.iter().filter(|session| session.at <= now).count();
    if overdue > 0 {
        console.say(format_args!(
            "{} will go at Claude Code's next start.",
            count(overdue, "session")
        ));
    }
    folded(console, expiring, 10, "session", |session| {
        let what = session
            .run
            .map_or(session.file.project(), |run| format!("run of {}", run.routine).into());
        let when =
            if session.at <= now { "next start".to_owned() } else { console.day(session.at) };
        console.row(format_args!("  {}  {when}  {what}", session.id));
    });
    console.blank();
    console.say(
        "Claude Code deletes expired transcripts itself when it starts, with no undo. Raising the \
         period brings nothing back. Auto memory is exempt. /insights sees only what survives.",
    );
}
