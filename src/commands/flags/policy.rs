//! The flags of a policy, made from the table of settings.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::values;
use crate::config::edit::Unset;
use crate::plan::setting::{SETTINGS, Setting, Settings, Unit, Value, WHITELIST};
use crate::ui::words::flag_and_value;

const HEADING: &str = "Policy";

impl Args for Settings {
    fn augment_args(command: Command) -> Command {
        let whitelist =
            whitelist_flag().help("Keep routines or session ids that match (repeatable)");
        let flags = SETTINGS.iter().map(flag).chain([whitelist]);
        command.args(flags.map(|flag| flag.help_heading(HEADING)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

fn whitelist_flag() -> Arg {
    Arg::new(WHITELIST)
        .long(WHITELIST)
        .value_name("PATTERN")
        .action(ArgAction::Append)
        .value_parser(values::whitelist_entry)
}

fn flag(setting: &Setting) -> Arg {
    let flag = Arg::new(setting.key)
        .long(setting.flag)
        .help(setting.help)
        .hide_short_help(setting.is_rare);
    let with_value =
        |name: &'static str| flag.clone().value_name(name).allow_negative_numbers(true);
    match setting.unit {
        Unit::Count => with_value("N").value_parser(values::count),
        Unit::Days | Unit::OptionalDays => with_value("AGE").value_parser(values::days),
        Unit::Minutes => with_value("N").value_parser(values::minutes),
        Unit::Switch => flag.action(ArgAction::SetTrue),
    }
}

impl FromArgMatches for Settings {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut settings = Settings::default();
        settings.update_from_arg_matches(matches)?;
        Ok(settings)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for setting in SETTINGS {
            let value = match setting.unit {
                Unit::Count => matches.get_one(setting.key).copied().map(Value::Count),
                Unit::Switch => matches.get_flag(setting.key).then_some(Value::Switch(true)),
                Unit::Days | Unit::OptionalDays | Unit::Minutes => {
                    matches.get_one(setting.key).copied().map(Value::Amount)
                }
            };
            if let Some(value) = value {
                (setting.set)(self, value);
            }
        }
        self.whitelist.extend(matches.get_many(WHITELIST).into_iter().flatten().cloned());
        Ok(())
    }
}

/// Turns settings back into arguments, for a suggested command.
pub fn to_arguments(settings: &Settings) -> Vec<String> {
    let mut arguments = Vec::new();
    for setting in SETTINGS {
        match (setting.get)(settings) {
            None | Some(Value::Switch(false)) => {}
            Some(Value::Switch(true)) => arguments.push(format!("--{}", setting.flag)),
            Some(Value::Amount(days))
                if setting.unit != Unit::Minutes && days > 0.0 && days % 365.0 == 0.0 =>
            {
                arguments.extend(flag_and_value(setting.flag, &format!("{}y", days / 365.0)))
            }
            Some(value) => arguments.extend(flag_and_value(setting.flag, &value.to_string())),
        }
    }
    arguments.extend(settings.whitelist.iter().flat_map(|entry| flag_and_value(WHITELIST, entry)));
    arguments
}

/// `policy unset` takes the same flags, without their values.
impl Args for Unset {
    fn augment_args(command: Command) -> Command {
        let flag = |setting: &Setting| {
            Arg::new(setting.key)
                .long(setting.flag)
                .action(ArgAction::SetTrue)
                .help(format!("Remove {}", setting.key))
                .hide_short_help(setting.is_rare)
        };
        let whitelist = whitelist_flag().help("Remove this entry from the whitelist (repeatable)");
        command.args(
            SETTINGS.iter().map(flag).chain([whitelist]).map(|flag| flag.help_heading(HEADING)),
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Unset {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Unset {
            settings: SETTINGS.iter().filter(|setting| matches.get_flag(setting.key)).collect(),
            whitelist: matches.get_many(WHITELIST).into_iter().flatten().cloned().collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|unset| *self = unset)
    }
}

pub fn unset_to_arguments(unset: &Unset) -> Vec<String> {
    let flags = unset.settings.iter().map(|setting| format!("--{}", setting.flag));
    flags.chain(unset.whitelist.iter().flat_map(|entry| flag_and_value(WHITELIST, entry))).collect()
}
