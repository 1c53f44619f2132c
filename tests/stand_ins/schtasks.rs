//! Stands in for `schtasks.exe`, since on Windows a script cannot. It keeps each task's XML in
//! `tasks` beside itself, and adds its arguments to `calls` there. While there is a file `refuse`,
//! every call fails with that file's bytes as its message.
#![allow(clippy::disallowed_methods)]

use std::fs::{self, File};
use std::io::{self, Write};

/// The exit codes that `/HRESULT` asks for. Without it, every failure exits 1.
const NOT_FOUND: i32 = 0x8007_0002_u32.cast_signed();
const ACCESS_DENIED: i32 = 0x8007_0005_u32.cast_signed();

fn main() -> io::Result<()> {
    let beside = |name| std::env::current_exe().map(|program| program.with_file_name(name));
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let mut calls = File::options().create(true).append(true).open(beside("calls")?)?;
    writeln!(calls, "{}", arguments.join(" "))?;
    let tasks = beside("tasks")?;
    fs::create_dir_all(&tasks)?;
    let fail = |code| std::process::exit(if arguments.contains(&"/HRESULT") { code } else { 1 });
    if let Ok(message) = fs::read(beside("refuse")?) {
        io::stderr().write_all(&message)?;
        return fail(ACCESS_DENIED);
    }
    match arguments[..] {
        ["/Query", "/TN", name, ..] if !tasks.join(name).exists() => fail(NOT_FOUND),
        ["/Create", "/F", "/TN", name, "/XML", file] => fs::copy(file, tasks.join(name)).map(drop),
        ["/Query", "/TN", name, "/XML", "/HRESULT"] => {
            io::stdout().write_all(&fs::read(tasks.join(name))?)
        }
        ["/Run" | "/End", "/TN", name] => tasks.join(name).metadata().map(drop),
        ["/Delete", "/F", "/TN", name] => fs::remove_file(tasks.join(name)),
        _ => Err(io::Error::other("Invalid syntax.")),
    }
}
