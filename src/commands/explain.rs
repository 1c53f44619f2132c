//! `explain`.

use anyhow::{Result, bail};

use super::context::Context;
use super::setup::Setup;
use crate::exit::Exit;
use crate::ids::Ids;
use crate::plan::Verdict;
use crate::plan::policy::Policy;
use crate::plan::policy::Settings;
use crate::report::explain::Explanation;
use crate::run::Ordinary;
use crate::state::trash;

pub fn run(context: &Context, typed: &str, policy: &Settings) -> Result<Exit> {
    let mut setup = Setup::read(context, policy, &[])?;
    let (scan, _) = setup.scan(context)?;
    let plan = setup.plan(&scan)?;
    let trash = trash::read(&context.own());

    let runs = plan.routines.iter().flat_map(|routine| {
        routine
            .verdicts
            .iter()
            .map(|verdict| (verdict.run.ids().collect(), Session::Run(verdict, &routine.policy)))
    });
    let ordinary = scan.ordinary.iter().map(|session| {
        (session.ids.iter().map(String::as_str).collect(), Session::Ordinary(session))
    });
    let trashed =
        trash.restorable().map(|entry| (entry.run.ids().collect(), Session::Trashed(entry)));
    let sessions = runs
        .chain(ordinary)
        .chain(trashed)
        .map(|(ids, session): (Vec<_>, _)| (ids.into_iter(), session));

    let console = context.console;
    match Ids::new(sessions).find(typed)? {
        Some(Session::Run(verdict, policy)) => Explanation::of_run(verdict, policy).show(console),
        Some(Session::Ordinary(session)) => Explanation::of_ordinary(session).show(console),
        Some(Session::Trashed(entry)) => {
            Explanation::of_trashed(console, entry).show(console);
            console.blank();
            console.suggest(
                "To restore it",
                &context.command("restore", std::slice::from_ref(&entry.run.session_id)),
            );
        }
        None => bail!(
            "no session in {} or its trash has an id that starts with \"{typed}\"; scan -v lists the runs",
            context.claude_dir.display()
        ),
    }
    Ok(Exit::Done)
}

#[derive(Clone, Copy)]
enum Session<'a> {
    Run(&'a Verdict<'a>, &'a Policy),
    Ordinary(&'a Ordinary),
    Trashed(&'a trash::Entry),
}
