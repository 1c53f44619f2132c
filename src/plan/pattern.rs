//! Patterns with the meaning of Python's `fnmatchcase`, which users' configs rely on.
//!
//! globset differs: it gives braces, backslashes and `[^` a meaning, and its `?` and classes match
//! one byte where fnmatch's match one character. So every character is escaped, and each `?` or
//! class becomes a choice among the characters that occur in the names to be matched.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

pub struct Alphabet(BTreeSet<char>);

impl Alphabet {
    /// Covers these names and any session id.
    pub fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Alphabet(names.flat_map(str::chars).chain('-'..='z').collect())
    }
}

pub struct Patterns(GlobSet);

impl Patterns {
    pub fn new<'a>(
        patterns: impl Iterator<Item = &'a String>,
        alphabet: &Alphabet,
    ) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            // A name with a bracket in it also matches itself.
            let itself: String = pattern.chars().map(literal).collect();
            let glob = format!("{{{},{itself}}}", translate(pattern, alphabet));
            set.add(GlobBuilder::new(&glob).backslash_escape(true).build()?);
        }
        set.build().map(Patterns)
    }

    /// The indexes of the patterns that match, in order.
    pub fn matching(&self, name: &str) -> Vec<usize> {
        if self.0.is_empty() { Vec::new() } else { self.0.matches(name.replace('\\', BACKSLASH)) }
    }
}

/// globset reads a backslash in a name as a slash on Windows, so another character stands in.
const BACKSLASH: &str = "\u{f005c}";
/// Stands for a class that no name can match, as globset drops an empty choice.
const NOTHING: &str = "\u{10ffff}";

fn literal(character: char) -> String {
    match character {
        '\\' => BACKSLASH.to_owned(),
        _ if character.is_ascii_punctuation() => format!("\\{character}"),
        _ => character.to_string(),
    }
}

fn translate(pattern: &str, alphabet: &Alphabet) -> String {
    let one_of = |fits: &dyn Fn(char) -> bool| {
        let choices = alphabet
            .0
            .iter()
            .filter(|&&character| fits(character))
            .map(|&character| literal(character) + ",");
        format!("{{{}{NOTHING}}}", choices.collect::<String>())
    };
    let characters: Vec<char> = pattern.chars().collect();
    let mut rest = &characters[..];
    let mut glob = String::new();
    while let [first, after @ ..] = rest {
        rest = after;
        match (first, class(after)) {
            // To globset, `**` is about folders.
            ('*', _) if after.starts_with(&['*']) => {}
            ('*', _) => glob.push('*'),
            ('?', _) => glob += &one_of(&|_| true),
            ('[', Some((negated, members, after))) => {
                glob += &one_of(&|character| contains(members, character) != negated);
                rest = after;
            }
            _ => glob += &literal(*first),
        }
    }
    glob
}

/// Splits what follows a `[` into negation, members and the rest. A `]` in first place is a member.
fn class(text: &[char]) -> Option<(bool, &[char], &[char])> {
    let negated = text.starts_with(&['!']);
    let text = &text[usize::from(negated)..];
    let end = 1 + text.get(1..)?.iter().position(|&character| character == ']')?;
    Some((negated, &text[..end], &text[end + 1..]))
}

fn contains(mut members: &[char], character: char) -> bool {
    loop {
        members = match *members {
            [] => return false,
            [low, '-', high, ..] if (low..=high).contains(&character) => return true,
            [_, '-', _, ref rest @ ..] => rest,
            [member, ..] if member == character => return true,
            [_, ref rest @ ..] => rest,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_fnmatch_means() {
        let cases = [
            ("night*", "nightly", true),
            ("Night*", "nightly", false),
            ("a*b", "a/x/b", true),
            ("a/**/b", "a/b", false),
            ("**/b", "a/b", true),
            ("caf?", "café", true),
            ("caf??", "café", false),
            ("[日月]報", "日報", true),
            ("[!日]報", "日報", false),
            ("{a,b}", "a", false),
            ("{a,b}*", "{a,b}c", true),
            (r"a\*", r"a\b", true),
            (r"a\*", "a*", false),
            ("a[b*", "a[bc", true),
            ("[^a]", "b", false),
            ("[^a]", "^", true),
            ("[]a]", "]", true),
            ("[!]a]", "b", true),
            ("[a-c]", "b", true),
            ("[a-]", "-", true),
            ("x[c-a]", "x", false),
            ("[!c-a]", "b", true),
            ("report [eu]", "report [eu]", true),
            ("", "a", false),
            ("*", "..", true),
        ];
        for (pattern, name, expected) in cases {
            let alphabet = Alphabet::of([name].into_iter());
            let patterns = Patterns::new([pattern.to_owned()].iter(), &alphabet).unwrap();
            assert_eq!(!patterns.matching(name).is_empty(), expected, "{pattern} on {name}");
        }
    }
}
