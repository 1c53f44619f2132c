//! What parsed arguments ask for, in the terms of the rest of the program.

use clap::ValueEnum;

use super::policy_flags::{self, flag_and_value};
use super::{
    Command, CoworkArg, DEFAULT_TIME, PlanArgs, PolicyCommand, PolicyTarget, RangeArgs,
    RestoreArgs, RunsArgs, ScheduleCommand, SweepArgs, Wait,
};
use crate::config::edit::Edit;
use crate::job::installed::InstalledJob;
use crate::job::last_sweep::Scope;
use crate::plan::policy::Settings;
use crate::runs::filter::Filter;
use crate::trash::choice::Wanted;

impl SweepArgs {
    pub fn is_for_real(&self) -> bool {
        self.yes && !self.dry_run
    }

    /// Whether its output is likely to go unread.
    pub fn is_unattended(&self) -> bool {
        self.wait.is_some() || self.log.is_some()
    }

    /// Whether it is run as the installed job runs it.
    pub fn is_job(&self) -> bool {
        self.wait == Some(Wait::Forever) && self.plan.routine.is_empty()
    }
}

impl PlanArgs {
    pub fn scope(&self) -> Scope {
        let mut routines = self.routine.clone();
        routines.sort();
        Scope { routines, policy_flags: policy_flags::to_arguments(&self.policy) }
    }

    /// The arguments that give this plan again, for a suggested command.
    pub fn to_arguments(&self) -> Vec<String> {
        let routines = self.routine.iter().flat_map(|name| flag_and_value("routine", name));
        routines.chain(policy_flags::to_arguments(&self.policy)).collect()
    }
}

impl RestoreArgs {
    pub fn wanted(&self) -> Wanted<'_> {
        if self.last {
            Wanted::LatestSweep
        } else if self.routine.is_empty() {
            Wanted::Ids(&self.ids)
        } else {
            Wanted::Routines(&self.routine)
        }
    }
}

impl Command {
    /// Whether it creates or changes any file.
    pub fn writes(&self) -> bool {
        match self {
            Command::Sweep(args) => args.is_for_real() || args.log.is_some(),
            Command::Restore(args) => !args.dry_run,
            Command::Stats(args) => args.export_usage.is_some(),
            Command::Policy { change } => change.as_ref().is_some_and(|change| change.target().yes),
            Command::Keep { .. } => true,
            Command::Trash { yes, .. }
            | Command::Retention { yes, .. }
            | Command::Schedule(
                ScheduleCommand::Install { yes, .. } | ScheduleCommand::Remove { yes },
            ) => *yes,
            Command::Scan(_)
            | Command::Runs(_)
            | Command::Show { .. }
            | Command::Status { .. }
            | Command::Explain { .. }
            | Command::Schedule(ScheduleCommand::Show)
            | Command::Completions { .. } => false,
        }
    }
}

impl RangeArgs {
    pub fn filter(&self) -> Filter<'_> {
        Filter { routines: &self.routine, since: self.since, ..Filter::default() }
    }
}

impl RunsArgs {
    pub fn filter(&self) -> Filter<'_> {
        Filter {
            on: self.on,
            only_failed: self.failed,
            text: self.grep.as_deref(),
            ..self.range.filter()
        }
    }
}

impl PolicyCommand {
    pub fn target(&self) -> &PolicyTarget {
        match self {
            PolicyCommand::Set { target, .. } | PolicyCommand::Unset { target, .. } => target,
        }
    }

    pub fn edit(&self) -> Edit<'_> {
        match self {
            PolicyCommand::Set { settings, .. } => Edit::Set(settings),
            PolicyCommand::Unset { unset, .. } => Edit::Unset(unset),
        }
    }

    /// The arguments that make this change for real, for a suggested command.
    pub fn to_arguments(&self) -> Vec<String> {
        let (verb, flags) = match self {
            PolicyCommand::Set { settings, .. } => ("set", policy_flags::to_arguments(settings)),
            PolicyCommand::Unset { unset, .. } => {
                ("unset", policy_flags::unset_to_arguments(unset))
            }
        };
        let start = [verb.to_owned()].into_iter().chain(self.target().routine.clone());
        start.chain(flags).chain(["--yes".to_owned()]).collect()
    }
}

impl CoworkArg {
    pub fn settings(&self) -> Settings {
        Settings { include_cowork: self.include_cowork.then_some(true), ..Settings::default() }
    }
}

/// The flags of `schedule install` that give this job again, for a suggested command.
pub fn job_flags(job: &InstalledJob, names_scheduler: bool) -> Vec<String> {
    let mut flags = Vec::new();
    if job.at != DEFAULT_TIME {
        flags.extend(flag_and_value("at", &job.at));
    }
    if let Some(scheduler) = job.scheduler.to_possible_value().filter(|_| names_scheduler) {
        flags.extend(flag_and_value("with", scheduler.get_name()));
    }
    flags.extend(job.no_notify.then(|| "--no-notify".to_owned()));
    flags
}
