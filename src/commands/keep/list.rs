//! `keep` with no id: the runs that `keep` or `restore` protects.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::commands::context::Context;
use crate::model::evidence::Meaning;
use crate::model::layout;
use crate::model::run::Run;
use crate::plan::policy::Rules;
use crate::runs::index::Index;
use crate::scan::RunText;
use crate::sys::exit::Exit;
use crate::ui::findings::Findings;
use crate::ui::page::Page;
use crate::ui::table::Column::{Left, Name, Prose};
use crate::ui::table::Table;
use crate::ui::{run_words, words};

/// One such run.
#[derive(Serialize)]
struct Protected<'a> {
    session_id: &'a str,
    /// These two are unknown for a run that is no longer in place.
    routine: Option<&'a str>,
    ran_at: Option<String>,
    /// The command that protects it, or `keep` if both do.
    by: &'static str,
    #[serde(skip)]
    run: Option<&'a Run>,
    /// When it is purged, if it is in the trash.
    #[serde(skip)]
    expires_at: Option<Timestamp>,
}

pub fn run(context: &Context, rules: &Rules, index: &Index) -> Result<Exit> {
    let console = context.console;
    let mut whitelist: BTreeSet<_> = rules.config.whitelist.iter().map(String::as_str).collect();
    let mut runs: Vec<_> = index.scan.runs.iter().collect();
    runs.sort_by_key(|run| (Reverse(run.figures.ran_at), &run.id));

    let mut protected = Vec::new();
    for run in runs {
        let by = if whitelist.remove(run.id.as_str()) {
            "keep"
        } else if run.shows(Meaning::Restored) {
            "restore"
        } else {
            continue;
        };
        let ran_at = Some(words::instant(run.figures.ran_at));
        protected.push(Protected {
            session_id: &run.id,
            routine: Some(&run.routine),
            ran_at,
            by,
            run: Some(run),
            expires_at: None,
        });
    }
    let without_run = whitelist.into_iter().filter(|entry| layout::is_uuid(entry));
    protected.extend(without_run.map(|session_id| {
        Protected {
            session_id,
            routine: None,
            ran_at: None,
            by: "keep",
            run: None,
            expires_at: index
                .trash
                .restorable()
                .find(|swept| swept.run.session_id == session_id)
                .map(|swept| swept.run.expires_at),
        }
    }));

    let findings = Findings::of_problems(index.scan.problems.iter().cloned());
    findings.warn_of_problems(console);
    console.emit(
        |json| {
            json.add("runs", &protected);
            findings.add_to_json(json, console);
        },
        |page| show(page, &protected),
    );
    Ok(findings.exit_of_reading())
}

fn show(page: &mut Page, protected: &[Protected]) {
    let console = page.console;
    if protected.is_empty() {
        page.say("No run is protected by keep or restore.");
        return page.suggest("To keep one for good", &console.command("keep ID"));
    }
    let row = |(Protected { session_id, by, run, expires_at, .. }, said): (&Protected, String)| {
        vec![
            run_words::id(console, session_id).to_owned(),
            run.map_or("-".to_owned(), |run| console.minute(run.figures.ran_at)),
            run.map_or("-".to_owned(), |run| words::routine(&run.routine, run.source)),
            by.to_string(),
            match (run, expires_at) {
                (Some(_), _) => said,
                (None, Some(at)) => format!("(swept; purged on {})", console.day(*at)),
                (None, None) => "(not in place)".to_owned(),
            },
        ]
    };
    Table::new("run", &[Left("ID"), Left("RAN"), Name("ROUTINE"), Left("BY"), Prose("SAID")]).show(
        page,
        protected,
        |shown| {
            shown
                .iter()
                .zip(run_words::summaries(shown, |one| {
                    one.run.map(RunText::of_run).unwrap_or_default()
                }))
                .map(row)
                .collect()
        },
    );
    if protected.iter().any(|one| one.expires_at.is_some()) {
        page.suggest("To bring a swept one back", &console.command("keep ID"));
    }
    page.suggest("To let one go", &console.command("keep --remove ID"));
}
