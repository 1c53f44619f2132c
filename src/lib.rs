//! Prunes the sessions that Claude Code's routines leave behind.
//!
//! This crate is a command-line program and has no stable Rust interface. `docs/architecture.md`
//! is the map.

mod commands;
mod config;
mod job;
mod model;
mod plan;
mod runs;
mod scan;
mod sys;
#[cfg(test)]
mod tests;
mod trash;
mod ui;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use crate::commands::Context;
use crate::commands::cli::usage::UsageFailure;
use crate::commands::cli::{self, Global};
use crate::sys::clock::SystemClock;
use crate::sys::environment::Environment;
use crate::sys::exit::Exit;
use crate::ui::console::Console;

/// The definition of the command line, from which the release makes its man pages.
pub fn command_line() -> clap::Command {
    cli::definition()
}

pub fn run() -> ExitCode {
    let exit = match cli::parse(std::env::args_os()) {
        Ok(cli) => on_this_machine(&cli.global, |context| commands::run(context, &cli.command)),
        Err(error) => {
            let Some(failure) = UsageFailure::of(&error, std::env::args_os()) else { error.exit() };
            on_this_machine(&failure.global, |context| {
                commands::report_usage_failure(context, &failure)
            })
        }
    };
    ExitCode::from(exit as u8)
}

fn on_this_machine(global: &Global, command: impl FnOnce(&Context) -> Result<Exit>) -> Exit {
    let console = Console::new(global, Arc::new(SystemClock));
    let context =
        Environment::read().and_then(|environment| Context::new(global, environment, &console));
    finish(&console, context.and_then(|context| command(&context)))
}

fn finish(console: &Console, result: Result<Exit>) -> Exit {
    let exit = result.unwrap_or_else(|error| {
        console.error(&error);
        Exit::of(&error)
    });
    console.flush();
    exit.or_failed(console.has_lost_output())
}
