//! `policy set` and `policy unset`.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};

use super::swept;
use crate::commands::cleanup_threat;
use crate::commands::context::Context;
use crate::commands::{Invocation, flags};
use crate::config::edit::{self, Edit, Unset};
use crate::config::{self};
use crate::plan::policy::{Rules, Settings};
use crate::plan::{Plan, Routine, lasting, near};
use crate::scan::Options;
use crate::sys::exit::Exit;
use crate::trash::contents::{Entry, Trash};
use crate::ui::page::Page;
use crate::ui::words::{self, count, number};
use crate::ui::{notes, plan_text, policy_words};

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Put settings into the config (a preview unless --yes)
    Set {
        #[command(flatten)]
        target: PolicyTarget,
        #[command(flatten)]
        settings: Settings,
    },
    /// Take settings, or a routine's whole section, out of the config (a preview unless --yes)
    Unset {
        #[command(flatten)]
        target: PolicyTarget,
        #[command(flatten)]
        unset: Unset,
    },
}

#[derive(Args)]
pub struct PolicyTarget {
    /// A routine's name, or a pattern [default: all routines]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub routine: Option<String>,
    /// Really change the config
    #[arg(long)]
    pub yes: bool,
}

impl PolicyCommand {
    pub fn target(&self) -> &PolicyTarget {
        match self {
            PolicyCommand::Set { target, .. } | PolicyCommand::Unset { target, .. } => target,
        }
    }

    pub fn edit(&self) -> Edit<'_> {
        match self {
            PolicyCommand::Set { settings, .. } => Edit::Set(settings),
            PolicyCommand::Unset { unset, .. } => Edit::Unset(unset),
        }
    }

    /// The arguments that make this change for real, for a suggested command.
    pub fn to_arguments(&self) -> Vec<String> {
        let (verb, flags) = match self {
            PolicyCommand::Set { settings, .. } => ("set", flags::policy::to_arguments(settings)),
            PolicyCommand::Unset { unset, .. } => {
                ("unset", flags::policy::unset_to_arguments(unset))
            }
        };
        let start = [verb.to_owned()].into_iter().chain(self.target().routine.clone());
        start.chain(flags).chain(["--yes".to_owned()]).collect()
    }
}

pub fn run(invocation: &Invocation, command: &PolicyCommand) -> Result<Exit> {
    let target = command.target();
    // With the lock, no sweep goes on by the old policy, and no other edit is lost.
    let lock = target.yes.then(|| invocation.lock()).transpose()?;
    let context = Context::read(invocation)?;
    let console = context.console;
    let old_rules = context.rules(&Settings::default(), &[])?;
    let text =
        edit::apply(context.config()?.bytes.as_deref(), target.routine.as_deref(), &command.edit())
            .map_err(|error| Exit::Usage.because(error))?;
    let new_config = config::parse(text.as_bytes())?;
    let new_rules = context.rules_of(&new_config, &Settings::default(), &[]);

    let with_cowork = old_rules.may_include_cowork() || new_rules.may_include_cowork();
    let scan = context.scan(&Options { with_cowork, ..Context::options_for(&new_rules) })?;
    let before = context.plan(&scan, &old_rules)?;
    let after = context.plan(&scan, &new_rules)?;
    let trash = context.trash();
    refuse_new_near_miss(&before, &after, &trash)?;
    if let (Some(section), PolicyCommand::Set { .. }) = (&target.routine, command) {
        refuse_comment(section, &after.rules)?;
    }
    let file = config::path(&invocation.claude_dir);
    let extended = swept::extended(&context, &new_config, target.yes)?;
    if let Some(lock) = &lock {
        context.save_config(lock, &scan, &text)?;
    }

    let effect = Effect::of(&before, &after);
    let mut findings = super::findings(&scan, &after);
    if let PolicyCommand::Set { settings, .. } = command {
        let section =
            after.rules.sections.iter().position(|(name, _)| Some(name) == target.routine.as_ref());
        let is_for = |routine: &Routine| match section {
            Some(section) => routine.sections.contains(&section),
            None => target.routine.is_none(),
        };
        findings.notes.splice(..0, notes::without_effect(&after, settings, is_for));
        findings.notes.extend(swept::whitelisted(console, settings, &trash)?);
        let concerned = trash.restorable().filter(|Entry { run, .. }| {
            target.routine.as_ref().is_none_or(|name| *name == run.routine)
                || after.routine(&run.routine, run.source()).is_some_and(is_for)
        });
        findings.notes.extend(swept::not_extended(console, settings, concerned));
        if section.is_some() && settings.whitelist.is_empty() {
            let whitelisted = after
                .routines
                .iter()
                .filter(|routine| is_for(routine) && routine.whitelisted_by.is_some());
            findings.notes.extend(whitelisted.map(|routine| {
                format!(
                    "This has no effect on {}, which is {}.",
                    words::routine(routine.name, routine.source),
                    policy_words::whole(routine)
                )
            }));
        }
    }
    findings.notes.extend(extended);
    let lasting = lasting::runs(&after, &context.local_now());
    findings.notes.extend(cleanup_threat::note(&context, &scan, &lasting));
    console.emit(
        |json| {
            super::add_to_json(json, console, Some(&file), &after, &findings);
            json.add("dry_run", !target.yes);
            json.add("to_sweep_before", effect.due_before);
            json.add("to_sweep", effect.due_after);
            json.add("newly_to_sweep", effect.newly_due);
        },
        |page| {
            effect.show(page, target, &after);
            findings.show(page);
            if target.yes {
                page.say(format_args!("Saved in {}", file.display()));
            } else {
                page.say("This was a dry run.");
                page.suggest(
                    "To save it",
                    &console.command_with("policy", &command.to_arguments()),
                );
            }
        },
    );
    Ok(Exit::Done)
}

/// What a change to the config does to the next sweep.
struct Effect<'a> {
    due_before: usize,
    due_after: usize,
    /// Runs that the old policy keeps and the new one does not.
    newly_due: usize,
    /// The routines whose policy changes, as they are afterwards.
    changed: Vec<&'a Routine<'a>>,
}

impl<'a> Effect<'a> {
    fn of(before: &Plan, after: &'a Plan<'a>) -> Self {
        let is_changed = |routine: &&Routine| {
            let old = before.routine(routine.name, routine.source);
            old.map(policy_words::whole) != Some(policy_words::whole(routine))
        };
        let changed = after.routines.iter().filter(is_changed).collect();
        let was_due: HashSet<_> = before.due().map(|(run, _)| &run.id).collect();
        Effect {
            due_before: before.due().count(),
            due_after: after.due().count(),
            newly_due: after.due().filter(|(run, _)| !was_due.contains(&run.id)).count(),
            changed,
        }
    }

    fn show(&self, page: &mut Page, target: &PolicyTarget, after: &Plan) {
        if target.routine.is_none() {
            let general = policy_words::changes(&after.rules.general());
            page.say(format_args!("Policy, unless a routine's own says otherwise: {general}."));
            let special =
                self.changed.iter().filter(|routine| policy_words::changes_for(routine) != general);
            page.list(&Vec::from_iter(special), "routine", |page, routine| {
                plan_text::policy_of(page, routine)
            });
        } else if self.changed.is_empty() && self.due_before == self.due_after {
            page.say("No routine with a run in place gets a different policy.");
        } else {
            page.list(&self.changed, "routine", |page, routine| {
                plan_text::policy_of(page, routine)
            });
        }
        let newly = match self.newly_due {
            0 => String::new(),
            runs => format!(" {} would go that the old policy keeps.", count(runs, "run")),
        };
        page.say(format_args!(
            "The next sweep would take {} (before: {}).{newly}",
            count(self.due_after, "run"),
            number(self.due_before)
        ));
    }
}

/// Fails if the change adds a name with a slip in it, which would protect nothing.
fn refuse_new_near_miss(before: &Plan, after: &Plan, trash: &Trash) -> Result<()> {
    let new = after
        .unmatched
        .iter()
        .filter(|miss| !before.unmatched.iter().any(|old| old.text == miss.text));
    let swept: BTreeSet<_> = trash.restorable().map(|entry| &entry.run.routine).collect();
    let near_swept = |typed: &str| swept.iter().copied().find(|name| near::is_near(typed, name));
    let mut slips = new.filter_map(|miss| {
        Some((&miss.text, miss.near.first().or_else(|| near_swept(&miss.text))?))
    });
    match slips.next() {
        Some((typed, near)) => Err(Exit::Usage
            .because(format!("no routine is named \"{typed}\"; did you mean \"{near}\"?"))),
        None => Ok(()),
    }
}

/// Fails for a section that the config would take for a comment, because its name looks like one
/// and is not exactly a routine's.
fn refuse_comment(section: &str, after: &Rules) -> Result<()> {
    if config::is_comment(section) && !after.sections.iter().any(|(name, _)| name == section) {
        let (first, rest) = section.split_at(1);
        return Err(Exit::Usage.because(format!(
            "the config would take \"{section}\" for a comment; write it as '[{first}]{rest}'"
        )));
    }
    Ok(())
}
