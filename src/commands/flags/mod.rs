//! The flags that several subcommands share.

pub mod policy;
pub mod trashed;
pub mod values;

use anyhow::Result;
use clap::Args;

use super::context::Context;
use crate::plan::policy::Settings;
use crate::runs::KnownRun;
use crate::runs::filter::{Filter, Since};
use crate::runs::index::Index;
use crate::ui::words::flag_and_value;

#[derive(Args, Debug, Default)]
pub struct PlanArgs {
    /// Only this routine, by its name here or in the app (repeatable)
    #[arg(long, value_name = "NAME")]
    pub routine: Vec<String>,
    #[command(flatten)]
    pub policy: Settings,
}

impl PlanArgs {
    /// The arguments that give this plan again, for a suggested command.
    pub fn to_arguments(&self) -> Vec<String> {
        let routines = self.routine.iter().flat_map(|name| flag_and_value("routine", name));
        routines.chain(policy::to_arguments(&self.policy)).collect()
    }
}

#[derive(Args)]
pub struct CoworkArg {
    /// Also read the runs of Cowork's scheduled tasks
    #[arg(long, hide_short_help = true)]
    pub include_cowork: bool,
}

impl CoworkArg {
    pub fn settings(&self) -> Settings {
        Settings { include_cowork: self.include_cowork.then_some(true), ..Settings::default() }
    }
}

#[derive(Args)]
pub struct RangeArgs {
    /// Only this routine, by its name here or in the app (repeatable)
    #[arg(long, value_name = "NAME")]
    pub routine: Vec<String>,
    /// Only runs since this date, or of at most this age: 2027-01-31, 12h, 2w
    #[arg(long, value_name = "WHEN", value_parser = values::since)]
    pub since: Option<Since>,
    #[command(flatten)]
    pub cowork: CoworkArg,
}

impl RangeArgs {
    /// The filter that these flags ask for, among the runs of an index.
    pub fn filter<'a>(&self, context: &Context, index: &Index) -> Result<Filter<'a>> {
        let routines =
            context.routines_meant(&self.routine, index.runs.iter().map(KnownRun::routine))?;
        Ok(Filter { routines, since: self.since, ..Filter::default() })
    }
}
