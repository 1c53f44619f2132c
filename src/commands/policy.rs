//! `policy`, `policy set` and `policy unset`.

use anyhow::Result;

use super::cli::PolicyCommand;
use super::context::Context;
use super::setup::Setup;
use crate::config::{self, edit};
use crate::job::diagnose;
use crate::job::diagnose::policy::{Effect, refuse_comment, refuse_new_near_miss};
use crate::plan::policy::Settings;
use crate::sys::exit::Exit;
use crate::sys::{files, user_files};
use crate::trash::contents;
use crate::ui::policy::{self as report, Change};

pub fn show(context: &Context) -> Result<Exit> {
    let mut setup = Setup::read(context, &Settings::default(), &[])?;
    let (scan, _) = setup.scan(context)?;
    let plan = setup.plan(&scan)?;
    let findings = diagnose::plan::unknown_names(&scan, &plan, &setup.rules);
    let file = config::path(&context.claude_dir);
    report::show(
        context.console,
        setup.has_config.then_some(&file),
        &setup.rules,
        &plan,
        &findings,
    );
    Ok(Exit::Done)
}

pub fn change(context: &Context, command: &PolicyCommand) -> Result<Exit> {
    let target = command.target();
    context.folders()?;
    // So that no sweep goes on by the old policy, and no other edit is lost.
    let _lock = target.yes.then(|| context.lock()).transpose()?;
    let mut before = Setup::read(context, &Settings::default(), &[])?;
    let file = config::path(&context.claude_dir);
    let old_text = files::read(&file)?;
    let text = edit::apply(old_text.as_deref(), target.routine.as_deref(), &command.edit())
        .map_err(|error| Exit::Usage.because(error))?;
    let mut after =
        Setup::with_config(context, config::parse(text.as_bytes())?, &Settings::default(), &[])?;

    let (scan, _) = after.scan(context)?;
    let plan_before = before.plan(&scan)?;
    let plan_after = after.plan(&scan)?;
    refuse_new_near_miss(&plan_before, &plan_after)?;
    if let (Some(section), PolicyCommand::Set { .. }) = (&target.routine, command) {
        refuse_comment(section, &after.rules)?;
    }
    if target.yes {
        user_files::replace(&file, |file| file.write_all(text.as_bytes()))?;
    }
    let sets_undo_time =
        matches!(command.edit(), edit::Edit::Set(settings) if settings.undo_days.is_some());
    let change = Change {
        file: &file,
        is_preview: !target.yes,
        routine: target.routine.as_deref(),
        effect: Effect::of(&plan_before, &plan_after),
        leaves_expiries: sets_undo_time && contents::next_number(&context.own()) > 1,
        rules: &after.rules,
        plan: &plan_after,
        findings: diagnose::plan::unknown_names(&scan, &plan_after, &after.rules),
        next_command: context.console.command_with("policy", &command.to_arguments()),
    };
    change.show(context.console);
    Ok(Exit::Done)
}
