//! Writes the man pages into the first folder given, and the completion scripts into the second.

use anyhow::{Result, bail};
use clap::{Command, ValueEnum};
use clap_complete::Shell;
use routine_sweeper::command_line;

fn main() -> Result<()> {
    let folders: Vec<_> = std::env::args_os().skip(1).collect();
    let [man, completions] = &folders[..] else {
        bail!("give two existing folders: one for the man pages, and one for the completions");
    };
    clap_mangen::generate_to(with_all_help(command_line()), man)?;
    for &shell in Shell::value_variants() {
        clap_complete::generate_to(shell, &mut command_line(), "routine-sweeper", completions)?;
    }
    Ok(())
}

/// clap_mangen would list a flag that `-h` leaves out without its description.
fn with_all_help(command: Command) -> Command {
    command.mut_args(|flag| flag.hide_short_help(false)).mut_subcommands(with_all_help)
}
