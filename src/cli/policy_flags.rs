//! The flags of a policy, made from the table of settings.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::values;
use crate::plan::setting::{SETTINGS, Setting, Settings, Unit, Value, WHITELIST};

const HEADING: &str = "Policy";

impl Args for Settings {
    fn augment_args(command: Command) -> Command {
        let whitelist = Arg::new(WHITELIST)
            .long(WHITELIST)
            .value_name("PATTERN")
            .action(ArgAction::Append)
            .value_parser(values::whitelist_entry)
            .help("Keep routines or session ids that match (repeatable)");
        let flags = SETTINGS.iter().map(flag).chain([whitelist]);
        command.args(flags.map(|flag| flag.help_heading(HEADING)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

fn flag(setting: &Setting) -> Arg {
    let flag = Arg::new(setting.key).long(setting.flag).help(setting.help);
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

/// The arguments that give these settings again, for a suggested command.
pub fn to_arguments(settings: &Settings) -> Vec<String> {
    let mut arguments = Vec::new();
    for setting in SETTINGS {
        match (setting.get)(settings) {
            None | Some(Value::Switch(false)) => {}
            Some(Value::Switch(true)) => arguments.push(format!("--{}", setting.flag)),
            Some(value) => arguments.extend(flag_and_value(setting.flag, &value.to_string())),
        }
    }
    arguments.extend(settings.whitelist.iter().flat_map(|entry| flag_and_value(WHITELIST, entry)));
    arguments
}

pub fn flag_and_value(flag: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') {
        vec![format!("--{flag}={value}")]
    } else {
        vec![format!("--{flag}"), value.to_owned()]
    }
}
