//! `retention`: the period of Claude Code's own cleanup, and what that is about to take.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::Invocation;
use super::context::Context;
use super::flags::values;
use crate::plan::policy::Settings;
use crate::scan::cleanup::edit;
use crate::scan::cleanup::expiry::{self, Expiring, WARNING_DAYS};
use crate::scan::cleanup::settings::{self, Layer, Layers, PERIOD_KEY, Period};
use crate::scan::{Options, Scan};
use crate::sys::exit::Exit;
use crate::sys::files::Problem;
use crate::sys::user_files;
use crate::ui::findings::Findings;
use crate::ui::json::{Json, Lazy};
use crate::ui::page::Page;
use crate::ui::words::{self, count};

#[derive(Args)]
pub struct RetentionArgs {
    /// Set cleanupPeriodDays in your settings.json: 90, 12w, 1y (a preview unless --yes)
    #[arg(long, value_name = "PERIOD", allow_negative_numbers = true)]
    #[arg(value_parser = values::cleanup_period)]
    set: Option<u32>,
    /// Really set it
    #[arg(long, requires = "set")]
    pub yes: bool,
}

pub fn run(invocation: &Invocation, args: &RetentionArgs) -> Result<Exit> {
    let context = Context::read(invocation)?;
    // The cleanup does not reach Cowork's runs.
    let scan = context.scan(&Options {
        with_cowork: false,
        ..context.options_without_rules(&Settings::default())
    })?;
    let layers = Layers::read_with_projects(&context.folders, &scan);
    match args.set {
        None => Ok(show(&context, &scan, &layers)),
        Some(days) => set(&context, &scan, &layers.period(), days, args.yes),
    }
}

fn show(context: &Context, scan: &Scan, layers: &Layers) -> Exit {
    let console = context.console;
    let expiring = expiry::expiring(scan.runs.iter(), &scan.ordinary, layers, console.now());
    Findings::of_problems(layers.problems.clone()).warn_of_problems(console);
    console.emit(
        |json| add_to_json(json, layers, &expiring),
        |page| {
            describe(page, layers, &expiring);
            let period = layers.period();
            if !expiring.is_empty() && matches!(period.layer, Layer::Default | Layer::User) {
                let longer = period.days.saturating_mul(2).max(365);
                page.suggest(
                    "To keep them longer",
                    &console.command(&format!("retention --set {longer}")),
                );
            }
        },
    );
    Exit::Done.or_failed(layers.paused)
}

fn set(context: &Context, scan: &Scan, before: &Period, days: u32, yes: bool) -> Result<Exit> {
    let console = context.console;
    let file = settings::user_file(&context.folders.claude);
    let (as_read, text) =
        edit::with_period(&file, days).map_err(|error| Exit::Usage.because(error))?;
    if yes {
        user_files::save_edit(&file, as_read.as_deref(), &text)?;
    }

    let layers = Layers::read(&context.folders, Some(days))
        .with_projects(&context.folders, &scan.working_dirs);
    let expiring = expiry::expiring(scan.runs.iter(), &scan.ordinary, &layers, console.now());
    let is_overridden = layers.period().layer != Layer::User;
    Findings::of_problems(layers.problems.clone()).warn_of_problems(console);
    console.emit(
        |json| {
            add_to_json(json, &layers, &expiring);
            json.add(
                "set",
                json!({"days": days, "previous_days": before.days, "overridden": is_overridden}),
            );
            json.add("dry_run", !yes);
        },
        |page| {
            let verb = if yes { "Set" } else { "Would set" };
            page.say(format_args!(
                "{verb} {PERIOD_KEY} to {days} in {}. The period was {}.",
                file.display(),
                period(before)
            ));
            if is_overridden {
                page.say(format_args!("Another layer overrides it: {}.", period(&layers.period())));
            }
            page.blank();
            describe(page, &layers, &expiring);
            if !yes {
                page.blank();
                page.say("This was a dry run.");
                page.suggest(
                    "To set it",
                    &console.command(&format!("retention --set {days} --yes")),
                );
            }
        },
    );
    Ok(Exit::Done)
}

fn add_to_json(json: &mut Json, layers: &Layers, expiring: &[Expiring]) {
    let period = layers.period();
    let row = |expiring: &Expiring| {
        json!({
        "session_id": expiring.id,
        "routine": expiring.run.map(|run| &run.routine),
        "path": words::path(&expiring.file.path),
        "expires_at": words::instant(expiring.at),
        })
    };
    json.add("days", period.days);
    json.add("layer", period.layer);
    json.add("source", period.file.as_deref().map(words::path));
    json.add("desktop_exempt", layers.desktop_days().is_none());
    json.add("desktop_days", layers.desktop_days());
    json.add("paused", layers.paused);
    json.add("expiring", Lazy(expiring.iter().map(row)));
    json.add("problems", Lazy(layers.problems.iter().map(Problem::to_string)));
}

fn period(period: &Period) -> String {
    let days = count(period.days as usize, "day");
    match (&period.file, period.layer) {
        (None, _) => format!("{days}, the default"),
        (Some(file), Layer::Project | Layer::Local) => format!(
            "{days}, set in {} (a session in that project cleans up every project)",
            file.display()
        ),
        (Some(file), Layer::Managed) => format!("{days}, managed by {}", file.display()),
        (Some(file), _) => format!("{days}, set in {}", file.display()),
    }
}

fn describe(page: &mut Page, layers: &Layers, expiring: &[Expiring]) {
    let console = page.console;
    let now = console.now();
    page.field("Period", period(&layers.period()));
    match layers.desktop_days() {
        None => page.field(
            "Desktop app",
            "its sessions are exempt, until you delete or archive them in it",
        ),
        Some(days) => page.field(
            "Desktop app",
            format_args!(
                "its sessions are not exempt, and go after {}",
                count(days as usize, "day")
            ),
        ),
    }
    if layers.paused {
        page.field("Paused", "Claude Code cleans up nothing while its settings are invalid");
    }
    page.blank();
    page.heading(format_args!(
        "Due to expire within {WARNING_DAYS} days: {}",
        count(expiring.len(), "session")
    ));
    let overdue = expiring.iter().filter(|session| session.at <= now).count();
    if overdue > 0 {
        page.say(format_args!(
            "{} will go at Claude Code's next start.",
            count(overdue, "session")
        ));
    }
    page.list(expiring, "session", |page, session| {
        let what = session
            .run
            .map_or(session.file.project(), |run| format!("run of {}", run.routine).into());
        let when =
            if session.at <= now { "next start".to_owned() } else { console.day(session.at) };
        page.row(format_args!("  {}  {when}  {what}", session.id));
    });
    page.blank();
    page.say(
        "Claude Code deletes expired transcripts itself when it starts, with no undo. Raising the \
         period brings nothing back. Auto memory is exempt. /insights sees only what survives.",
    );
}
