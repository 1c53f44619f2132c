//! The folders and the rules, resolved once for a command, and the scan and plan that follow.

use std::path::PathBuf;

use anyhow::Result;
use jiff::ZonedDateTime;

use super::Invocation;
use super::invocation::must_be_folder;
use crate::config::{self, BadConfig, Config, noted_names};
use crate::job::health::Health;
use crate::job::installed::{self, InstalledJob};
use crate::model::run::Run;
use crate::plan::names::NotedNames;
use crate::plan::policy::{Rules, Settings};
use crate::plan::unmatched::Unexplained;
use crate::plan::{self, Plan};
use crate::scan::folders::{Folders, NamedDataDirs};
use crate::scan::task_names::{self, ListedName};
use crate::scan::{Detail, Options, Scan};
use crate::sys::exit::Exit;
use crate::sys::files::Problem;
use crate::sys::lock::Lock;
use crate::sys::own_dir::OwnDir;
use crate::sys::user_files;
use crate::trash::archive::ArchiveRules;
use crate::trash::contents::{self, Trash};
use crate::trash::{LockedTrash, history};
use crate::ui::console::Console;

/// What a command works with. A sweep that waits reads a new one for each attempt.
pub struct Context<'a> {
    pub console: &'a Console,
    pub folders: Folders,
    /// A config that cannot be used is an error only for a command that needs its rules.
    config: Result<Config, BadConfig>,
    /// A data dir that the config names, and that is not there.
    missing_data_dir: Option<PathBuf>,
    /// The content of `names.json`. While that cannot be read, every run is held back.
    noted: Result<NotedNames, Problem>,
    /// The content of `job.json`.
    pub job: Result<Option<InstalledJob>, Problem>,
}

impl<'a> Context<'a> {
    /// Reads the config and the installed job, and settles which folders to work on.
    pub fn read(invocation: &Invocation<'a>) -> Result<Self> {
        Context::with_job(invocation, installed::read(&invocation.own()))
    }

    /// Like [`Context::read`], as if `job.json` held this.
    pub fn with_job(
        invocation: &Invocation<'a>,
        job: Result<Option<InstalledJob>, Problem>,
    ) -> Result<Self> {
        invocation.check_folders()?;
        let Invocation { environment, claude_dir, .. } = invocation;
        let config = config::read(claude_dir);

        let configured = config.iter().flat_map(|config| &config.desktop_dirs);
        let in_config: Vec<_> =
            configured.map(|dir| claude_dir.join(environment.expand_home(dir))).collect();
        let missing_data_dir = in_config
            .iter()
            .find(|dir| invocation.desktop_dirs.is_empty() && !dir.is_dir())
            .cloned();
        let for_job = job.iter().flatten().flat_map(InstalledJob::data_dirs).collect::<Vec<_>>();
        let named = NamedDataDirs {
            by_flag: &invocation.desktop_dirs,
            in_config: &in_config,
            for_job: &for_job,
        };
        let folders = Folders::new(environment.clone(), claude_dir.clone(), &named);
        Ok(Context {
            console: invocation.console,
            folders,
            config,
            missing_data_dir,
            noted: noted_names::read(&invocation.own()),
            job,
        })
    }

    pub fn own(&self) -> OwnDir {
        self.folders.own()
    }

    pub fn local_now(&self) -> ZonedDateTime {
        self.folders.now().to_zoned_datetime(self.folders.environment.clock.zone())
    }

    pub fn config(&self) -> Result<&Config> {
        self.config.as_ref().map_err(|bad| Exit::Usage.because(&bad.message))
    }

    /// The path of the config, if there is one and it can be used.
    pub fn config_file(&self) -> Option<PathBuf> {
        self.config().ok()?.bytes.as_ref().map(|_| config::path(&self.folders.claude))
    }

    /// The rules of the config and these flags, for planning these routines or else all.
    pub fn rules(&self, flags: &Settings, routines: &[String]) -> Result<Rules> {
        let config = self.config()?;
        // The pins in a data dir that is missing could not be seen.
        if let Some(missing) = &self.missing_data_dir {
            must_be_folder("desktop_dirs in the config", missing)?;
        }
        Ok(self.rules_of(config, flags, routines))
    }

    /// The rules of any config, such as one that has just been edited.
    pub fn rules_of(&self, config: &Config, flags: &Settings, routines: &[String]) -> Rules {
        config.rules(flags, routines, self.noted.clone().unwrap_or_default())
    }

    pub fn archive_rules(&self, config: &Config) -> ArchiveRules {
        ArchiveRules::new(
            self.rules_of(config, &Settings::default(), &[]),
            &self.folders,
            self.noted.is_ok(),
        )
    }

    /// Reads the trash. The runs have the expiries that the next purge will give them, as far as
    /// the config can be used.
    pub fn trash(&self) -> Trash {
        let mut trash = contents::read(&self.own());
        if let Ok(config) = self.config()
            && !trash.entries.is_empty()
        {
            // A config that fails here stops every purge too, and the command that purges says why.
            let _ = self.archive_rules(config).apply(&mut trash);
        }
        trash
    }

    /// Notes the names of the listed tasks and of these runs. A file of names that cannot be read
    /// is left for a person to mend.
    pub fn note_names(&self, lock: &Lock, runs: &[Run]) -> Result<()> {
        match &self.noted {
            Ok(before) => noted_names::add(lock, &self.folders, before, runs),
            Err(_) => Ok(()),
        }
    }

    /// Saves an edit of the config. First it notes the routines' names, and what the old config
    /// has put into the archive, since the edit may rely on the one and must not undo the other.
    pub fn save_config(&self, lock: &Lock, scan: &Scan, text: &str) -> Result<()> {
        let old = self.config()?;
        let locked = self.locked_trash(lock);
        let record_archive = |config| {
            self.archive_rules(config).record(&locked, &mut contents::read(&self.own()))?
        };
        self.note_names(lock, &scan.runs)?;
        record_archive(old)?;
        user_files::save_edit(&config::path(&self.folders.claude), old.bytes.as_deref(), text)?;
        record_archive(&config::parse(text.as_bytes())?)
    }

    /// How to scan for a plan with these rules.
    pub fn options_for(rules: &Rules) -> Options<'static> {
        Options {
            detail: Detail::Evidence,
            with_cowork: rules.may_include_cowork(),
            live_window: rules.general().live_window(),
            earlier_reads: None,
        }
    }

    /// How to scan for a command that plans nothing, and so has to work with a bad config too.
    pub fn options_without_rules(&self, flags: &Settings) -> Options<'static> {
        let defaults = Config::default();
        Context::options_for(&self.config().unwrap_or(&defaults).rules(
            flags,
            &[],
            NotedNames::default(),
        ))
    }

    pub fn scan(&self, options: &Options) -> Result<Scan> {
        let mut own_evidence = crate::trash::evidence::read(&self.own());
        own_evidence.problems.extend(self.noted.as_ref().err().cloned());
        self.console.with_progress("Reading sessions", |progress| {
            crate::scan::scan(&self.folders, own_evidence, options, progress)
        })
    }

    pub fn scan_for(&self, rules: &Rules) -> Result<Scan> {
        self.scan(&Context::options_for(rules))
    }

    pub fn plan<'s>(&self, scan: &'s Scan, rules: &Rules) -> Result<Plan<'s>> {
        let routines =
            self.routines_meant(&rules.routines, scan.runs.iter().map(|run| &*run.routine))?;
        plan::of_scan(
            scan,
            &Rules { routines, ..rules.clone() },
            |unexplained| self.explain_by_other_names(unexplained),
            &self.local_now(),
        )
    }

    /// The routines that `--routine` means by these names, given the routines that are at hand.
    pub fn routines_meant<'r>(
        &self,
        typed: &[String],
        at_hand: impl Iterator<Item = &'r str> + Clone,
    ) -> Result<Vec<String>> {
        let is_routine = |name: &str| {
            at_hand.clone().any(|routine| routine == name)
                || self.noted.as_ref().is_ok_and(|noted| noted.has_routine(name))
        };
        task_names::routines_meant(typed, &self.folders, is_routine)
    }

    /// A name in the rules is no slip if it is that of a Cowork task, or of a run that was swept.
    fn explain_by_other_names(&self, unexplained: &mut Unexplained) {
        task_names::read(&self.folders)
            .iter()
            .flat_map(ListedName::names)
            .for_each(|name| unexplained.know_name(name));
        for entry in contents::read(&self.own()).entries {
            unexplained.know_name(&entry.run.routine);
            entry.run.ids().for_each(|id| unexplained.know_id(id));
        }
        if !unexplained.is_empty() {
            history::read(&self.own(), |line| {
                unexplained.know_name(&line.routine);
                unexplained.know_id(&line.session_id);
            });
        }
    }

    pub fn locked_trash<'l>(&'l self, lock: &'l Lock) -> LockedTrash<'l> {
        let keeps_history = match &self.config {
            Ok(config) => config.history.unwrap_or(true),
            Err(bad) => !bad.mentions_history,
        };
        LockedTrash::new(lock, &self.folders, keeps_history)
    }

    pub fn health(&self) -> Health {
        Health::read(&self.folders, self.job.clone())
    }
}
