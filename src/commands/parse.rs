//! Parses the command line.
//!
//! `--desktop-dir` is added to each subcommand, and is not one of clap's global flags. With those,
//! a value after the subcommand drops the values before it, and a dropped data dir's pins would go
//! unseen.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, CommandFactory, FromArgMatches, value_parser};

use super::Cli;
use super::invocation::GLOBAL_HEADING;

const DESKTOP_DIR: &str = "desktop-dir";

pub fn parse(
    arguments: impl IntoIterator<Item: Into<OsString> + Clone>,
) -> clap::error::Result<Cli> {
    let matches = definition().try_get_matches_from(arguments)?;
    let mut cli = Cli::from_arg_matches(&matches)?;
    let levels = std::iter::successors(Some(&matches), |level| Some(level.subcommand()?.1));
    cli.global.desktop_dirs =
        levels.filter_map(|level| level.get_many(DESKTOP_DIR)).flatten().cloned().collect();
    Ok(cli)
}

pub fn definition() -> Command {
    with_desktop_dir(Cli::command())
}

fn with_desktop_dir(command: Command) -> Command {
    let flag = Arg::new(DESKTOP_DIR)
        .long(DESKTOP_DIR)
        .value_name("DIR")
        .value_parser(value_parser!(PathBuf))
        .action(ArgAction::Append)
        .help("Use this data dir of the desktop app (repeatable)")
        .help_heading(GLOBAL_HEADING)
        .hide_short_help(true);
    command.arg(flag).mut_subcommands(with_desktop_dir)
}
