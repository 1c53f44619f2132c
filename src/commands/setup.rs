//! The flags and the config, resolved, and the scan and plan that follow from them.

use std::collections::HashMap;

use anyhow::Result;
use jiff::SignedDuration;

use super::context::{Context, must_be_folder};
use crate::config::{self, Config};
use crate::model::evidence::{Evidence, Sign};
use crate::plan::policy::{Rules, Settings};
use crate::plan::unmatched::Unexplained;
use crate::plan::{self, Plan};
use crate::scan::folders::Folders;
use crate::scan::registry::Registry;
use crate::scan::{self, Options, Scan, cowork};
use crate::sys::exit::Exit;
use crate::trash::{contents, history};

pub struct Setup {
    pub folders: Folders,
    pub rules: Rules,
    pub has_config: bool,
    pub with_cowork: bool,
    possible_sections: Vec<(String, Result<Settings, String>)>,
}

impl Setup {
    /// Reads the config anew.
    pub fn read(context: &Context, flags: &Settings, routines: &[String]) -> Result<Setup> {
        let config =
            config::read(&context.claude_dir).map_err(|error| Exit::Usage.because(error))?;
        Setup::with_config(context, config, flags, routines)
    }

    pub fn with_config(
        context: &Context,
        config: Config,
        flags: &Settings,
        routines: &[String],
    ) -> Result<Setup> {
        let folders = context.folders_with(&config)?;
        if !config.desktop_dirs.is_empty() {
            for data_dir in &folders.data_dirs {
                must_be_folder("desktop_dirs in the config", &data_dir.path)?;
            }
        }
        let with_cowork = flags.include_cowork == Some(true) || config.mentions_cowork();
        let rules = Rules {
            flags: flags.clone(),
            config: config.settings,
            sections: config.sections,
            routines: routines.to_vec(),
        };
        Ok(Setup {
            with_cowork,
            folders,
            rules,
            has_config: config.found,
            possible_sections: config.possible_sections,
        })
    }

    /// For a command that plans nothing, and so must work with a bad config too.
    pub fn without_policy(context: &Context, include_cowork: bool) -> Result<Setup> {
        let config = config::read_leniently(&context.claude_dir);
        let folders = context.folders_with(&config)?;
        Ok(Setup {
            folders,
            with_cowork: include_cowork || config.mentions_cowork(),
            rules: Rules::default(),
            has_config: false,
            possible_sections: Vec::new(),
        })
    }

    pub fn scan(&self, context: &Context) -> Result<(Scan, Registry)> {
        self.scan_with(context, &Options::default())
    }

    /// A run that is half in the trash is held back, as only half of its evidence is in place.
    pub fn scan_with(&self, context: &Context, options: &Options) -> Result<(Scan, Registry)> {
        let mut half_moved = HashMap::new();
        for entry in contents::read_half_moved(&context.own()).entries {
            let evidence = Evidence::new(Sign::HalfMoved, &entry.folder().into());
            half_moved.extend(entry.run.ids().map(|id| (id.to_owned(), evidence.clone())));
        }
        let seconds = self.rules.general().live_window_minutes * 60.0;
        let live_window = SignedDuration::try_from_secs_f64(seconds).unwrap_or(SignedDuration::MAX);
        context.console.with_progress("Reading sessions", |progress| {
            scan::scan(
                &self.folders,
                live_window,
                half_moved,
                &Options { with_cowork: self.with_cowork, ..*options },
                progress,
            )
        })
    }

    pub fn plan<'a>(&mut self, scan: &'a Scan) -> Result<Plan<'a>> {
        self.adopt_possible_sections(scan)?;
        let too_long = |error: globset::Error| {
            Exit::Usage.because(format!("a pattern is too long: {}", error.kind()))
        };
        let mut unmatched = Unexplained::of(&self.rules, &scan.runs).map_err(too_long)?;
        self.explain_by_other_names(&mut unmatched, scan);
        let clock = &self.folders.environment.clock;
        let now = clock.now().to_zoned_datetime(clock.zone());
        plan::plan(&scan.runs, &self.rules, unmatched.into_unmatched(&scan.runs), &now)
            .map_err(too_long)
    }

    fn adopt_possible_sections(&mut self, scan: &Scan) -> Result<()> {
        for (name, settings) in std::mem::take(&mut self.possible_sections) {
            if scan.runs.iter().any(|run| run.names().any(|own| own == name)) {
                let path = config::path(&self.folders.claude);
                let bad_config = |cause| {
                    Exit::Usage.because(format!(
                        "cannot use the config {}: \"routines\": \"{name}\": {cause}",
                        path.display()
                    ))
                };
                self.rules.sections.push((name.clone(), settings.map_err(bad_config)?));
            }
        }
        Ok(())
    }

    /// Tasks with no run in place, conversations, and runs that were swept.
    fn explain_by_other_names(&self, unmatched: &mut Unexplained, scan: &Scan) {
        for (id, task) in scan.tasks.iter().chain(&scan.cowork_tasks) {
            task.display_names.iter().chain([id]).for_each(|name| unmatched.know_name(name));
        }
        scan.ordinary.iter().flat_map(|session| &session.ids).for_each(|id| unmatched.know_id(id));
        if unmatched.is_empty() {
            return;
        }
        for data_dir in &self.folders.data_dirs {
            cowork::task_names(&data_dir.path).iter().for_each(|name| unmatched.know_name(name));
        }
        for entry in contents::read(&self.folders.own()).entries {
            unmatched.know_name(&entry.run.routine);
            entry.run.ids().for_each(|id| unmatched.know_id(id));
        }
        if !unmatched.is_empty() {
            history::read(&self.folders.own(), "", |line| {
                unmatched.know_name(&line.routine);
                unmatched.know_id(&line.session_id);
            });
        }
    }
}
