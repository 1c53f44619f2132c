//! `explain`.

use anyhow::{Result, bail};

use super::context::Context;
use super::ids::Ids;
use crate::cli::PolicyArgs;
use crate::exit::Exit;
use crate::report::explain::Explanation;
use crate::state::trash;

pub fn run(context: &Context, typed: &str, policy: &PolicyArgs) -> Result<Exit> {
    let setup = context.setup(policy, None)?;
    let (scan, _) = context.scan(&setup)?;
    let plan = setup.plan(&scan)?;
    let trash = trash::read(&context.own());

    let mut found = Vec::new();
    let fits = |ids: &[&str]| ids.iter().any(|id| id.starts_with(typed));
    for routine in &plan.routines {
        let verdicts = routine.verdicts.iter().map(|it| (it.run.ids().collect::<Vec<_>>(), it));
        found.extend(
            verdicts
                .filter(|(ids, _)| fits(ids))
                .map(|(ids, it)| (ids, Session::Run(it, &routine.policy))),
        );
    }
    let ordinary = scan
        .ordinary
        .iter()
        .map(|it| (it.ids.iter().map(String::as_str).collect(), Session::Ordinary(it)));
    let trashed = trash.restorable().map(|it| (it.run.ids().collect(), Session::Trashed(it)));
    found.extend(ordinary.chain(trashed).filter(|(ids, _): &(Vec<_>, _)| fits(ids)));

    let console = context.console;
    match Ids::new(found.into_iter().map(|(ids, it)| (ids.into_iter(), it))).find(typed)? {
        Some(Session::Run(verdict, policy)) => Explanation::of_run(verdict, policy).show(console),
        Some(Session::Ordinary(session)) => Explanation::of_ordinary(session).show(console),
        Some(Session::Trashed(entry)) => {
            Explanation::of_trashed(entry).show(console);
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
    Run(&'a crate::plan::Verdict<'a>, &'a crate::plan::policy::Policy),
    Ordinary(&'a crate::run::Ordinary),
    Trashed(&'a trash::Entry),
}
