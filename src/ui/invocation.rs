//! Commands for the reader to paste. Without the flags for this command's folders, one would act on
//! another Claude folder.

use crate::commands::cli::Global;
use crate::sys::environment::Os;
use crate::sys::quote;

pub(super) const PROGRAM: &str = "routine-sweeper";

/// The program's name and the flags for its folders, ready for a subcommand.
pub(super) fn of(global: &Global) -> String {
    let claude_dir = global.claude_dir.iter().map(|dir| ("--claude-dir", dir));
    let desktop_dirs = global.desktop_dirs.iter().map(|dir| ("--desktop-dir", dir));
    let flags: Vec<_> = claude_dir
        .chain(desktop_dirs)
        .flat_map(|(flag, dir)| [flag.to_owned(), dir.to_string_lossy().into_owned()])
        .collect();
    with_arguments(PROGRAM, &flags)
}

pub(super) fn with_arguments(command: &str, arguments: &[String]) -> String {
    let quoted = arguments.iter().map(|argument| quote::for_shell(Os::CURRENT, argument));
    quoted.fold(command.to_owned(), |command, argument| command + " " + &argument)
}
