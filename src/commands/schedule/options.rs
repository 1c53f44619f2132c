//! The options of the job to install: those that are given, and otherwise the earlier job's.

use anyhow::{Context as _, Result};
use clap::Args;
use jiff::civil::Time;

use crate::commands::Invocation;
use crate::commands::context::Context;
use crate::commands::flags::values;
use crate::commands::invocation::must_be_folder;
use crate::job::installed::{DEFAULT_TIME, InstalledJob, Scheduler};
use crate::job::scheduler::{self, JobAddress, Presence};
use crate::sys::files;
use crate::ui::job_words;
use crate::ui::words::flag_and_value;

#[derive(Args)]
pub struct JobArgs {
    /// The local time of the nightly sweep [default: as before, or 03:05]
    #[arg(long, value_name = "HH:MM", value_parser = values::time_of_day)]
    at: Option<Time>,
    /// The scheduler to use [default: as before, or this system's]
    #[arg(long, value_name = "SCHEDULER", value_parser = values::scheduler())]
    with: Option<Scheduler>,
    /// Do not show desktop notifications
    #[arg(long, overrides_with = "notify")]
    no_notify: bool,
    /// Show desktop notifications again, after --no-notify
    #[arg(long)]
    notify: bool,
}

/// The job that the new one replaces.
pub enum EarlierJob<'a> {
    None,
    /// It is this Claude folder's, so its options carry over.
    Own(&'a InstalledJob),
    /// `job.json` may have been copied from another Claude folder. With that folder's data dirs,
    /// the job of a copy would remove the real app's records.
    MaybeCopied(&'a InstalledJob),
    /// A scheduler has it, but `job.json` is missing or cannot be read.
    DetailsLost,
}

impl<'a> EarlierJob<'a> {
    pub fn find(context: &'a Context, address: &JobAddress) -> Self {
        let Ok(Some(job)) = &context.job else {
            return if address.is_in_any_scheduler() { Self::DetailsLost } else { Self::None };
        };
        let is_own = match &job.claude_dir {
            Some(folder) => files::same_place(folder, &context.folders.claude),
            // A job is named after its folder, so no scheduler has one for a copy.
            None => scheduler::backend(job.scheduler)
                .presence(address)
                .is_ok_and(Presence::needs_removal),
        };
        if is_own { Self::Own(job) } else { Self::MaybeCopied(job) }
    }

    /// The job whose options carry over.
    pub fn own(&self) -> Option<&'a InstalledJob> {
        if let Self::Own(job) = self { Some(job) } else { None }
    }

    /// A sentence on the options that do not carry over, if there may be any.
    pub fn warning(&self) -> Option<String> {
        match self {
            Self::None | Self::Own(_) => None,
            Self::MaybeCopied(job) => Some(format!(
                "The options in job.json are not kept, as it may be another Claude folder's: {}",
                job_words::flags(job).join(" ")
            )),
            Self::DetailsLost => Some(
                "The earlier job's options are lost. If it had any, such as --desktop-dir, give \
                 them again."
                    .to_owned(),
            ),
        }
    }
}

impl JobArgs {
    /// The job to install. What is not given is taken from `earlier`.
    pub fn job(
        &self,
        invocation: &Invocation,
        earlier: Option<&InstalledJob>,
    ) -> Result<InstalledJob> {
        let environment = &invocation.environment;
        let mut desktop_dirs = invocation.desktop_dirs.clone();
        if let Some(earlier) = earlier.filter(|_| desktop_dirs.is_empty()) {
            for dir in &earlier.desktop_dirs {
                must_be_folder("the earlier job", dir)
                    .context("give --desktop-dir anew, or first run schedule remove --yes")?;
            }
            desktop_dirs.clone_from(&earlier.desktop_dirs);
        }
        let earlier_time = earlier.map_or(DEFAULT_TIME, |job| &job.at);
        Ok(InstalledJob {
            scheduler: self
                .with
                .or(earlier.map(|job| job.scheduler))
                .unwrap_or_else(|| scheduler::default_scheduler(environment)),
            at: self.time().unwrap_or_else(|| earlier_time.to_owned()),
            binary: environment.program.clone(),
            installed_at: Some(invocation.now()),
            desktop_dirs,
            no_notify: self.no_notify || (!self.notify && earlier.is_some_and(|job| job.no_notify)),
            claude_dir: Some(invocation.claude_dir.clone()),
            xdg_config_home: scheduler::xdg_config_home(environment)
                .map(Into::into)
                .or_else(|| earlier?.xdg_config_home.clone()),
        })
    }

    /// The arguments that give these options again, for a suggested command.
    pub fn to_arguments(&self) -> Vec<String> {
        let mut flags = Vec::new();
        flags.extend(self.time().iter().flat_map(|time| flag_and_value("at", time)));
        flags.extend(self.with.iter().flat_map(|with| flag_and_value("with", with.name())));
        flags.extend(self.no_notify.then(|| "--no-notify".to_owned()));
        flags.extend(self.notify.then(|| "--notify".to_owned()));
        flags
    }

    fn time(&self) -> Option<String> {
        self.at.map(|time| time.strftime("%R").to_string())
    }
}
