//! What each routine adds up to.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::KnownRun;
use crate::model::run::Source;
use crate::model::usage::{Tokens, add_costs};

#[derive(Default)]
pub struct Totals {
    pub runs: usize,
    pub failed: usize,
    pub tokens: Tokens,
    pub cost_usd: Option<f64>,
    pub runs_with_cost: usize,
    /// For each local day that has a run: how many there were, and how many failed.
    pub days: BTreeMap<Date, (usize, usize)>,
}

impl Totals {
    fn add(&mut self, run: &KnownRun, zone: &TimeZone) {
        let usage = run.figures.usage.as_deref();
        if let Some(usage) = usage {
            self.tokens.add(usage.tokens());
            self.cost_usd = add_costs(self.cost_usd, usage.cost_usd);
        }
        if run.is_fork() {
            return;
        }
        let failed = usize::from(run.failed());
        self.runs += 1;
        self.failed += failed;
        self.runs_with_cost += usize::from(usage.is_some_and(|usage| usage.cost_usd.is_some()));
        let day = self.days.entry(zone.to_datetime(run.figures.ran_at).date()).or_default();
        *day = (day.0 + 1, day.1 + failed);
    }

    pub fn of<'a>(runs: impl Iterator<Item = &'a KnownRun<'a>>, zone: &TimeZone) -> Totals {
        let mut totals = Totals::default();
        runs.for_each(|run| totals.add(run, zone));
        totals
    }
}

pub fn by_routine<'a>(
    runs: &'a [KnownRun],
    zone: &TimeZone,
) -> BTreeMap<(&'a str, Source), Totals> {
    let mut routines: BTreeMap<_, Totals> = BTreeMap::new();
    for run in runs {
        routines.entry((run.routine(), run.source())).or_default().add(run, zone);
    }
    routines
}
