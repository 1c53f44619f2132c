//! Warns that Claude Code's own cleanup will take runs which a person chose to keep for longer.

use jiff::Timestamp;
use rayon::prelude::*;

use super::context::Context;
use crate::plan::lasting::Lasting;
use crate::scan::Scan;
use crate::scan::cleanup::expiry;
use crate::scan::cleanup::settings::{Layer, Layers, PERIOD_KEY, Period};
use crate::sys::clock::SECONDS_A_DAY;
use crate::ui::console::Console;
use crate::ui::words::{count, number};

/// The period that is suggested for runs that are to stay for good. It is ten years.
const LONG_ENOUGH_DAYS: u32 = 3650;

/// The runs that the cleanup will take while a lasting rule still keeps them.
pub struct CleanupThreat {
    runs: usize,
    first_at: Timestamp,
    /// The period with which they would all stay for as long as the rules keep them.
    days_needed: u32,
    period: Period,
}

/// Warns of any threat to these runs, however far off. It reads the projects' settings, so it is
/// for a command that a person has typed.
pub fn note(context: &Context, scan: &Scan, kept: &[Lasting]) -> Option<String> {
    let console = context.console;
    let layers = Layers::read_with_projects(&context.folders, scan);
    let threat = CleanupThreat::find(kept, &layers, Timestamp::MAX)?;
    Some(threat.sentence(console, |words| console.command(words)))
}

impl CleanupThreat {
    /// Looks for such runs among these, as far as the cleanup takes them by `horizon`.
    pub fn find(kept: &[Lasting], layers: &Layers, horizon: Timestamp) -> Option<Self> {
        let period = layers.period();
        if period.days >= LONG_ENOUGH_DAYS {
            return None;
        }
        let threatened = kept.par_iter().filter_map(|Lasting { run, until }| {
            let taken_at = expiry::of_run(run, layers, horizon.min(*until))?;
            let days_needed = until.duration_since(run.modified).as_secs_f64() / SECONDS_A_DAY;
            Some((taken_at, days_needed.ceil() as u32))
        });
        let threatened: Vec<_> = threatened.collect();
        Some(CleanupThreat {
            runs: threatened.len(),
            first_at: threatened.iter().map(|&(taken_at, _)| taken_at).min()?,
            // With a margin, since the time for which a rule keeps a run is an estimate.
            days_needed: threatened
                .iter()
                .map(|&(_, days)| days)
                .max()?
                .saturating_mul(2)
                .min(LONG_ENOUGH_DAYS),
            period,
        })
    }

    /// What will happen, and what prevents it. `command` makes a command for the reader to run.
    pub fn sentence(&self, console: &Console, command: impl Fn(&str) -> String) -> String {
        let when = match self.first_at <= console.now() {
            true => "at its next start".to_owned(),
            false => format!("from {} on", console.day(self.first_at)),
        };
        let set = command(&format!("retention --set {} --yes", self.days_needed));
        let remedy = match (self.period.layer, &self.period.file) {
            (Layer::Managed, _) => "Your organisation manages that period.".to_owned(),
            (Layer::Project | Layer::Local, Some(file)) => format!(
                "To prevent that, take {PERIOD_KEY} out of {}, and run {set}",
                file.display()
            ),
            _ => format!("To prevent that, run {set}"),
        };
        format!(
            "Claude Code's own {}-day cleanup will delete {} that you chose to keep, for good, \
             {when}. {remedy}",
            number(self.period.days as usize),
            count(self.runs, "run"),
        )
    }
}
