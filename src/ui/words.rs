//! Numbers, sizes and times as people read them.

use std::path::Path;

use jiff::Timestamp;

use crate::model::run::Source;
use crate::scan::app::Sighting;

pub fn number(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// "1 run", "1,200 runs"
pub fn count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// "1 conversation and 2 runs", without those of which there is none.
pub fn counts(all: &[(usize, &str)]) -> String {
    let present = all.iter().filter(|(how_many, _)| *how_many > 0);
    present.map(|&(how_many, noun)| count(how_many, noun)).collect::<Vec<_>>().join(" and ")
}

/// "1 day", "0.5 days"
pub fn amount(amount: f64, unit: &str) -> String {
    format!("{amount} {unit}{}", if amount == 1.0 { "" } else { "s" })
}

/// A routine's name, cut to a length that no table or sentence minds.
pub fn name(name: &str) -> String {
    fit(name, 100)
}

/// With its source, as a Cowork routine may have the name of another.
pub fn routine(name: &str, source: Source) -> String {
    match source {
        Source::Code => self::name(name),
        Source::Cowork => format!("{} (Cowork)", self::name(name)),
    }
}

/// Cut to so many columns of a terminal.
pub fn fit(text: &str, columns: usize) -> String {
    let mut used = 0;
    let mut last_cut = 0;
    for (at, character) in text.char_indices() {
        if used < columns {
            last_cut = at;
        }
        used += width(character.encode_utf8(&mut [0; 4])).max(1);
        if used > columns {
            return format!("{}…", &text[..last_cut]);
        }
    }
    text.to_owned()
}

/// Cut in the middle, since the names of related routines tend to differ at the end.
pub fn fit_name(name: &str, columns: usize) -> String {
    if width(name) <= columns {
        return name.to_owned();
    }
    let starts = name.char_indices().rev().map(|(at, _)| at).take(columns / 2);
    let end_starts = starts.take_while(|&at| width(&name[at..]) <= columns / 2).last();
    let end = &name[end_starts.unwrap_or(name.len())..];
    fit(name, columns - width(end)) + end
}

pub fn width(text: &str) -> usize {
    textwrap::core::display_width(text)
}

/// "950", "12.3k", "59.1M"
pub fn tokens(tokens: u64) -> String {
    let units = [(1e9, 'B'), (1e6, 'M'), (1e3, 'k')];
    match units.into_iter().find(|(size, _)| tokens as f64 >= *size) {
        Some((size, unit)) => format!("{:.1}{unit}", tokens as f64 / size),
        None => tokens.to_string(),
    }
}

pub fn cost(usd: Option<f64>) -> String {
    match usd {
        None => "-".to_owned(),
        Some(usd) if usd > 0.0 && usd < 0.005 => "<$0.01".to_owned(),
        Some(usd) => format!("${usd:.2}"),
    }
}

/// "12 hours", "7 days"
pub fn days(days: f64) -> String {
    if days > 0.0 && days < 1.0 {
        amount((days * 24_000.0).round() / 1000.0, "hour")
    } else {
        amount((days * 1000.0).round() / 1000.0, "day")
    }
}

pub fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().si().to_string()
}

/// "3 runs (1.2 MB)", from the size of each.
pub fn runs_and_size(sizes: impl Iterator<Item = u64>) -> String {
    let mut runs = 0;
    let bytes = sizes.inspect(|_| runs += 1).fold(0, u64::saturating_add);
    format!("{} ({})", count(runs, "run"), size(bytes))
}

/// "5m", "3h", "12d"
pub fn age(since: Timestamp, now: Timestamp) -> String {
    match now.duration_since(since).as_mins().max(0) {
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..1440 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

/// For JSON, where a path that is not Unicode must not be an error.
pub fn path(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// For JSON: RFC 3339 in whole seconds, which every parser takes.
pub fn instant(time: Timestamp) -> String {
    format!("{time:.0}")
}

pub fn sighting(app: &Sighting) -> String {
    let pid = app.pid().map(|pid| format!("pid {pid}, ")).unwrap_or_default();
    match app {
        Sighting::Process { program, .. } => format!("{pid}{program}"),
        Sighting::Lock { file, .. } => format!("{pid}holding {}", file.display()),
        Sighting::Wrote { file } => format!("it has just changed {}", file.display()),
        Sighting::Worker { file, .. } => format!("{pid}a session in {}", file.display()),
    }
}

pub const NO_RUNS: &str = "No runs found, not even among those that were swept.";
pub const HOW_TO_QUIT: &str =
    "Quit it from its menu or tray icon; closing the window does not quit it.";

/// A flag with its value, as arguments for a suggested command.
pub fn flag_and_value(flag: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') {
        vec![format!("--{flag}={value}")]
    } else {
        vec![format!("--{flag}"), value.to_owned()]
    }
}

/// Names a few of these, and counts the rest: "a, b and c", or "a, b and 5 other routines".
pub fn some_of(names: &[String], noun: &str) -> String {
    match names {
        [] => String::new(),
        [only] => only.clone(),
        [first, second, _, _, ..] => {
            format!("{first}, {second} and {}", count(names.len() - 2, &format!("other {noun}")))
        }
        [earlier @ .., last] => format!("{} and {last}", earlier.join(", ")),
    }
}

#[test]
fn a_long_name_keeps_both_ends() {
    assert_eq!(fit_name("dependency-update-review-web", 16), "depende…view-web");
    assert_eq!(fit_name("毎日のレポート作成", 9), "毎日…作成");
    assert_eq!(fit_name("short", 5), "short");
}
