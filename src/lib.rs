//! Prunes the sessions that Claude Code's routines leave behind.
//!
//! This crate is a command-line program and has no stable Rust interface. `docs/architecture.md`
//! is the map.

mod cli;
mod clock;
mod commands;
mod config;
mod environment;
mod execute;
mod exit;
mod files;
mod folders;
mod layout;
mod live;
mod plan;
mod quote;
mod report;
mod retention;
mod run;
mod scan;
mod schedule;
mod state;
mod suggest;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;
use crate::environment::Environment;
use crate::exit::Exit;
use crate::report::console::Console;

pub fn run() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| {
        Cli::for_logging(&error, std::env::args_os()).unwrap_or_else(|| error.exit())
    });
    let console = Console::new(cli.global.json, cli.global.verbose);
    let exit = commands::run(&cli, Environment::read(), &console).unwrap_or_else(|error| {
        console.error(&error);
        Exit::of(&error)
    });
    ExitCode::from(exit.or_failed(!console.finish()) as u8)
}
