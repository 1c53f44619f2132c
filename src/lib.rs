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

use crate::commands::{Global, Invocation, UsageError};
use crate::sys::clock::SystemClock;
use crate::sys::environment::Environment;
use crate::sys::exit::Exit;
use crate::ui::console::Console;

/// The definition of the command line, from which the release makes its man pages.
pub fn command_line() -> clap::Command {
    commands::definition()
}

pub fn run() -> ExitCode {
    let exit = match commands::parse(std::env::args_os()) {
        Ok(cli) => on_this_machine(&cli.global, |invocation| {
            commands::run(invocation, cli.command.as_ref())
        }),
        Err(error) => {
            let Some(failure) = UsageError::of(&error, std::env::args_os()) else { error.exit() };
            on_this_machine(&failure.global, |invocation| failure.report(invocation))
        }
    };
    ExitCode::from(exit as u8)
}

fn on_this_machine(global: &Global, command: impl FnOnce(&Invocation) -> Result<Exit>) -> Exit {
    let console = Console::new(&global.output_options(), Arc::new(SystemClock));
    let invocation =
        Environment::read().and_then(|environment| Invocation::new(global, environment, &console));
    finish(&console, invocation.and_then(|invocation| command(&invocation)))
}

fn finish(console: &Console, result: Result<Exit>) -> Exit {
    let exit = result.unwrap_or_else(|error| {
        console.error(&error);
        Exit::of(&error)
    });
    console.flush();
    exit.or_failed(console.has_lost_output())
}
