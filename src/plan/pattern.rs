//! Patterns with the meaning of Python's `fnmatchcase`, which users' configs rely on.
//!
//! globset differs: it gives braces, backslashes and `[^` a meaning, and its `?` and classes match
//! one byte where fnmatch's match one character. So every character is escaped, and each `?` or
//! class becomes a choice among the characters of an [`Alphabet`].

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet};

pub struct Pattern {
    pub text: String,
    /// `None` if it has no wildcard.
    glob: Option<(GlobSet, Alphabet)>,
}

impl Pattern {
    /// Fails only for a pattern too large to compile.
    pub fn new(text: &str) -> Result<Self, globset::Error> {
        let pieces = pieces(text);
        if pieces.iter().all(|piece| matches!(piece, Piece::Character(_))) {
            return Ok(Pattern { text: text.to_owned(), glob: None });
        }
        let alphabet = Alphabet::of(text);
        let translated: String = pieces.iter().map(|piece| translate(piece, &alphabet)).collect();
        // In braces, globset gives no part of it the meaning that it has in a path.
        let glob = GlobBuilder::new(&format!("{{{translated}}}")).backslash_escape(true).build()?;
        Ok(Pattern { text: text.to_owned(), glob: Some((GlobSet::new([glob])?, alphabet)) })
    }

    /// A name with a bracket in it also matches itself.
    pub fn matches(&self, name: &str) -> bool {
        name == self.text
            || self
                .glob
                .as_ref()
                .is_some_and(|(glob, alphabet)| glob.is_match(alphabet.spell(name)))
    }
}

pub enum Piece {
    Character(char),
    /// `*`
    Anything,
    /// `[abc]`, `[!a-c]`, or `?`, which is a negated class with no members.
    Class {
        is_negated: bool,
        members: Vec<char>,
    },
}

impl Piece {
    pub fn accepts(&self, character: char) -> bool {
        match self {
            Piece::Character(own) => *own == character,
            Piece::Anything => true,
            Piece::Class { is_negated, members } => contains(members, character) != *is_negated,
        }
    }
}

pub fn pieces(pattern: &str) -> Vec<Piece> {
    let characters: Vec<char> = pattern.chars().collect();
    let mut rest = &characters[..];
    let mut pieces = Vec::new();
    while let [first, after @ ..] = rest {
        rest = after;
        match first {
            '*' if after.starts_with(&['*']) => {}
            '*' => pieces.push(Piece::Anything),
            '?' => pieces.push(Piece::Class { is_negated: true, members: Vec::new() }),
            '[' if let Some((class, after_class)) = class(after) => {
                pieces.push(class);
                rest = after_class;
            }
            _ => pieces.push(Piece::Character(*first)),
        }
    }
    pieces
}

/// Splits what follows a `[` into the class and the rest. A `]` in first place is a member.
fn class(text: &[char]) -> Option<(Piece, &[char])> {
    let is_negated = text.starts_with(&['!']);
    let text = &text[usize::from(is_negated)..];
    let end = 1 + text.get(1..)?.iter().position(|&character| character == ']')?;
    Some((Piece::Class { is_negated, members: text[..end].to_vec() }, &text[end + 1..]))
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

/// A pattern's own characters, and one more for each range between them. The pattern cannot tell
/// the characters of such a range apart, so one of them stands for all.
struct Alphabet(BTreeSet<char>);

impl Alphabet {
    fn of(pattern: &str) -> Self {
        Alphabet(pattern.chars().flat_map(|own| (own..=char::MAX).take(2)).chain(['\0']).collect())
    }

    fn spell(&self, name: &str) -> String {
        let letters = name.chars().filter_map(|character| self.0.range(..=character).next_back());
        letters.map(|&letter| if letter == '\\' { BACKSLASH } else { letter }).collect()
    }
}

/// globset reads a backslash in a name as a slash on Windows, so another character stands in.
const BACKSLASH: char = '\u{f005c}';
/// Stands for a class that no name can match, as globset drops an empty choice.
const NOTHING: char = char::MAX;

fn translate(piece: &Piece, alphabet: &Alphabet) -> String {
    match piece {
        Piece::Character(character) => escaped(*character),
        Piece::Anything => "*".to_owned(),
        Piece::Class { .. } => {
            let accepted = alphabet.0.iter().filter(|&&letter| piece.accepts(letter));
            let choices: String = accepted.map(|&letter| escaped(letter) + ",").collect();
            format!("{{{choices}{NOTHING}}}")
        }
    }
}

fn escaped(character: char) -> String {
    match character {
        '\\' => BACKSLASH.to_string(),
        _ if character.is_ascii_punctuation() => format!("\\{character}"),
        _ => character.to_string(),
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
            assert_eq!(
                Pattern::new(pattern).unwrap().matches(name),
                expected,
                "{pattern} on {name}"
            );
        }
    }
}
