//! The arguments that choose runs in the trash, for `restore` and `trash`.

use anyhow::Result;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use crate::commands::context::Context;
use crate::plan::policy::Settings;
use crate::runs::index::Index;
use crate::scan::Detail;
use crate::trash::NotDone;
use crate::trash::choice::{self, Choice, Wanted};
use crate::trash::contents::Trash;
use crate::ui::words::flag_and_value;

#[derive(Args)]
pub struct TrashedArgs {
    /// Runs' ids, or the start of each
    #[arg(value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub ids: Vec<String>,
    /// Every run of this routine (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with = "ids")]
    pub routine: Vec<String>,
}

impl TrashedArgs {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.routine.is_empty()
    }

    /// The runs that these arguments name. An id of no run in the trash is added to `failed`.
    pub fn choose(
        &self,
        context: &Context,
        trash: &Trash,
        failed: &mut Vec<NotDone>,
    ) -> Result<Choice> {
        if !self.routine.is_empty() {
            let routines = context.routines_meant(
                &self.routine,
                trash.entries.iter().map(|entry| &*entry.run.routine),
            )?;
            return choice::choose(trash, &Wanted::Routines(&routines));
        }
        let scan = context.scan(&context.options_without_rules(&Settings::default()))?;
        let index = Index::read(&context.own(), &scan, trash, Detail::Evidence);
        let ids = index.ids();
        let reason =
            format!("it is not in the trash; {} lists what is", context.console.command("trash"));
        let mut in_trash = Vec::new();
        for typed in &self.ids {
            match ids.find(typed)?.trashed {
                Some(entry) => in_trash.push(entry.run.session_id.clone()),
                None if trash.restorable().any(|entry| entry.run.routine == *typed) => failed.push(
                    NotDone::new(typed, "that is a routine's name, so give it with --routine"),
                ),
                None => failed.push(NotDone::new(typed, &reason)),
            }
        }
        choice::choose(trash, &Wanted::Ids(in_trash))
    }

    /// These arguments again, for a suggested command.
    pub fn to_arguments(&self) -> Vec<String> {
        let routines = self.routine.iter().flat_map(|name| flag_and_value("routine", name));
        self.ids.iter().cloned().chain(routines).collect()
    }
}
