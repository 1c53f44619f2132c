//! Stands in for `schtasks.exe`, since on Windows a script cannot. It keeps each task's XML in
//! `tasks` beside itself, and adds its arguments to `calls` there. A file `refuse` fails `/Create`.
#![allow(clippy::disallowed_methods)]

use std::fs::{self, File};
use std::io::{self, Write};

fn main() -> io::Result<()> {
    let beside = |name| std::env::current_exe().map(|program| program.with_file_name(name));
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let mut calls = File::options().create(true).append(true).open(beside("calls")?)?;
    writeln!(calls, "{}", arguments.join(" "))?;
    let tasks = beside("tasks")?;
    fs::create_dir_all(&tasks)?;
    match arguments[..] {
        ["/Create", ..] if beside("refuse")?.exists() => Err(io::Error::other("Access is denied.")),
        ["/Create", "/F", "/TN", name, "/XML", file] => fs::copy(file, tasks.join(name)).map(drop),
        ["/Query", "/TN", name, "/XML"] => io::stdout().write_all(&fs::read(tasks.join(name))?),
        ["/Run" | "/End", "/TN", name] => tasks.join(name).metadata().map(drop),
        ["/Delete", "/F", "/TN", name] => fs::remove_file(tasks.join(name)),
        _ => Err(io::Error::other("Invalid syntax.")),
    }
}
