//! `explain`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::context::Context;
use super::setup::Setup;
use crate::model::run::Ordinary;
use crate::plan::Verdict;
use crate::plan::policy::{Policy, Settings};
use crate::runs::ids::Ids;
use crate::scan::closing;
use crate::sys::exit::Exit;
use crate::trash::contents;
use crate::ui::explain::Explanation;

pub fn run(context: &Context, typed: &str, policy: &Settings) -> Result<Exit> {
    let mut setup = Setup::read(context, policy, &[])?;
    let (scan, _) = setup.scan(context)?;
    let plan = setup.plan(&scan)?;
    let trash = contents::read(&context.own());

    let mut sessions: Vec<(Vec<&str>, Session)> = Vec::new();
    for routine in &plan.routines {
        sessions.extend(
            routine.verdicts.iter().map(|verdict| {
                (verdict.run.ids().collect(), Session::Run(verdict, &routine.policy))
            }),
        );
    }
    sessions.extend(scan.ordinary.iter().map(|session| {
        (session.ids.iter().map(String::as_str).collect(), Session::Ordinary(session))
    }));
    sessions.extend(
        trash.restorable().map(|entry| (entry.run.ids().collect(), Session::Trashed(entry))),
    );

    let console = context.console;
    let summary = |transcript: Option<PathBuf>| closing::summary(&transcript?);
    match Ids::new(sessions.into_iter().map(|(ids, session)| (ids.into_iter(), session)))
        .find(typed)?
    {
        Some(Session::Run(verdict, policy)) => {
            Explanation::of_run(verdict, policy, summary(verdict.run.transcript_path()))
                .show(console)
        }
        Some(Session::Ordinary(session)) => Explanation::of_ordinary(session).show(console),
        Some(Session::Trashed(entry)) => {
            Explanation::of_trashed(console, entry, summary(entry.transcript_path())).show(console)
        }
        None => bail!(
            "no session in {} or its trash has an id that starts with \"{typed}\"; runs and show \
             also know the runs that were purged",
            context.claude_dir.display()
        ),
    }
    Ok(Exit::Done)
}

#[derive(Clone, Copy)]
enum Session<'a> {
    Run(&'a Verdict<'a>, &'a Policy),
    Ordinary(&'a Ordinary),
    Trashed(&'a contents::Entry),
}
