//! Finds a config that an editor, a sync tool or habit has given a slightly wrong name. Ignoring
//! such a file would drop its protections.

use std::path::{Path, PathBuf};

use crate::sys::files;
use crate::sys::own_dir::OwnDir;

/// The extensions that a misnamed config may have. `icloud` ends the placeholder of a file that is
/// not downloaded.
const ENDINGS: [&str; 12] = [
    "json", "jsonc", "json5", "txt", "rtf", "toml", "yaml", "yml", "config", "conf", "cfg",
    "icloud",
];

pub fn find(claude_dir: &Path) -> Option<PathBuf> {
    let own = OwnDir::of(claude_dir).0;
    let beside = files::list(claude_dir).into_iter().flatten().flatten();
    beside
        .filter(|entry| is_near(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .chain([own.join("config.json"), own.join(super::FILE_NAME)])
        .filter(|path| path.is_file())
        .min()
}

fn is_near(name: &str) -> bool {
    let name = name.to_lowercase();
    let Some((stem, endings)) = name.trim().trim_start_matches('.').split_once('.') else {
        return false;
    };
    let letters: String = stem.chars().filter(char::is_ascii_alphabetic).collect();
    // With a date in its name, it is a report or a backup.
    let is_dated = stem.chars().filter(char::is_ascii_digit).count() > 2;
    matches!(&*letters, "routinesweeper" | "routinesweeperconfig")
        && !is_dated
        && !files::is_litter(name.as_ref())
        && endings.split('.').all(|ending| ENDINGS.contains(&ending))
}

#[test]
fn a_misnamed_config_is_told_from_a_backup_a_log_and_the_program() {
    let cases = [
        ("routine-sweeper.jsonc.txt", true),
        ("Routine-Sweeper.JSON", true),
        ("routinesweeper.json", true),
        ("routine-sweeper (1).json", true),
        ("routine_sweeper.config.json", true),
        (".routine-sweeper.json.icloud", true),
        ("routine-sweeper", false),
        ("routine-sweeper.exe", false),
        ("routine-sweeper.log", false),
        ("routine-sweeper.json.bak", false),
        ("routine-sweeper.old.json", false),
        ("routine-sweeper-output.txt", false),
        ("routine-sweeper-2027-01-04.json", false),
        ("._routine-sweeper.json", false),
    ];
    for (name, expected) in cases {
        assert_eq!(is_near(name), expected, "{name}");
    }
}
