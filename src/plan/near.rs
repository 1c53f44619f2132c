//! Decides whether a name or pattern that matches nothing was probably meant for a given routine.

use unicode_normalization::UnicodeNormalization;

use super::pattern::{Piece, pieces};

/// The longest name that is compared, in bytes. A comparison costs the product of two lengths, and
/// nobody types a longer name.
const LONGEST: usize = 512;

pub fn is_near(typed: &str, name: &str) -> bool {
    if typed.len() > LONGEST || name.len() > LONGEST {
        return false;
    }
    let name = plain(name);
    let name_without_dashes = name.replace('-', "");
    let name: Vec<char> = name.chars().collect();
    // Someone may have put a list into one entry.
    let mut meant = std::iter::once(typed).chain(typed.split([',', ';', '|']));
    meant.any(|typed| {
        // A name that was copied from a table may be cut short, or have its source after it.
        let typed = plain(&typed.replace('…', "*").replace("(Cowork)", ""));
        let pieces = pieces(&typed);
        let literal = pieces.iter().filter(|piece| matches!(piece, Piece::Character(_))).count();
        let allowed = match literal {
            0..5 => 0,
            5..9 => 1,
            _ => 2,
        };
        let differs_in_dashes = typed.replace('-', "") == name_without_dashes;
        !pieces.is_empty() && (differs_in_dashes || slips(&pieces, &name) <= allowed)
    })
}

/// Normalises a name, removing differences of case, Unicode form, quotes around it, and kind of
/// space or dash.
pub fn plain(text: &str) -> String {
    let is_invisible = |character| matches!(character, '\u{200b}'..='\u{200f}' | '\u{feff}');
    let is_separator = |character: char| {
        character.is_whitespace()
            || matches!(character, '-' | '_' | '\u{2010}'..='\u{2015}' | '\u{2212}')
    };
    let text = text
        .nfkc()
        .filter(|&character| !is_invisible(character))
        .collect::<String>()
        .to_lowercase();
    let text = text.trim().trim_matches(['"', '\'', '“', '”', '‘', '’']);
    let mut characters: Vec<char> = text
        .chars()
        .map(|character| if is_separator(character) { '-' } else { character })
        .collect();
    characters.dedup_by(|a, b| *a == '-' && *b == '-');
    characters.into_iter().collect()
}

/// Counts the fewest characters that must be added, dropped, changed or swapped for the pattern to
/// match.
fn slips(pattern: &[Piece], name: &[char]) -> usize {
    // costs[p][n] is for the first p pieces and the first n characters.
    let mut costs = vec![Vec::from_iter(0..=name.len())];
    for (p, piece) in pattern.iter().enumerate() {
        let above = &costs[p];
        let step = usize::from(!matches!(piece, Piece::Anything));
        let mut row = vec![above[0] + step];
        for (n, &character) in name.iter().enumerate() {
            let changed = above[n] + usize::from(!piece.accepts(character));
            let mut cost = changed.min(above[n + 1] + step).min(row[n] + step);
            if p > 0 && n > 0 && piece.accepts(name[n - 1]) && pattern[p - 1].accepts(character) {
                cost = cost.min(costs[p - 1][n - 1] + 1);
            }
            row.push(cost);
        }
        costs.push(row);
    }
    costs[pattern.len()][name.len()]
}

#[cfg(test)]
mod tests {
    #[test]
    fn slips_are_near_and_other_names_are_not() {
        let cases = [
            ("Release-Notes", "release-notes", true),
            (" release notes ", "release-notes", true),
            ("release_notes", "release-notes", true),
            ("release–notes", "release-notes", true),
            ("'db'", "db", true),
            ("cafe\u{301}", "café", true),
            ("db, mail", "mail", true),
            ("mial", "mail", false),
            ("daliy", "daily", true),
            ("dalli", "daily", false),
            ("relase-nots", "release-notes", true),
            ("relse-nots", "release-notes", false),
            ("Release-*", "release-notes", true),
            ("relaese-*", "release-notes", true),
            ("*_ntoes", "release-notes", true),
            ("DailyStandUpNotes", "daily-stand-up-notes", true),
            ("inbox (Cowork)", "inbox", true),
            ("dependen…iew-web", "dependency-review-web", true),
            ("db-*", "dbt", false),
            ("release", "release-notes", false),
            ("nightly-report", "hourly-check", false),
        ];
        for (typed, name, expected) in cases {
            assert_eq!(super::is_near(typed, name), expected, "{typed} for {name}");
        }
    }
}
