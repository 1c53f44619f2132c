//! Prunes the sessions that Claude Code's routines leave behind.
//!
//! This crate is a command-line program and has no stable Rust interface. `docs/architecture.md`
//! is the map.

mod cli;
mod clock;
mod commands;
mod config;
mod environment;
mod evidence;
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

use crate::cli::usage::UsageFailure;
use crate::cli::{Cli, Global};
use crate::environment::Environment;
use crate::exit::Exit;
use crate::report::console::Console;

pub fn run() -> ExitCode {
    let exit = match Cli::try_parse() {
        Ok(cli) => {
            with_console(&cli.global, |console| commands::run(&cli, Environment::read(), console))
        }
        Err(error) => {
            let Some(failure) = UsageFailure::of(&error, std::env::args_os()) else { error.exit() };
            with_console(&failure.global, |console| {
                commands::report_usage_failure(&failure, Environment::read(), console)
            })
        }
    };
    ExitCode::from(exit as u8)
}

fn with_console(global: &Global, command: impl FnOnce(&Console) -> anyhow::Result<Exit>) -> Exit {
    let console = Console::new(global.json, global.verbose);
    let exit = command(&console).unwrap_or_else(|error| {
        console.error(&error);
        Exit::of(&error)
    });
    exit.or_failed(!console.finish())
}
