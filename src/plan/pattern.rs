//! Patterns with the meaning of Python's `fnmatchcase`, which users' configs rely on.
//!
//! globset differs: it gives braces, backslashes and `[^` a meaning, and its `?` and classes match
//! one byte where fnmatch's match one character. So every character is escaped, and each `?` or
//! class becomes a choice among the characters of an [`Alphabet`].

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet};

use crate::sys::exit::Exit;

pub struct Pattern {
    pub text: String,
    /// The compiled pattern, or `None` if it has no wildcard.
    glob: Option<(GlobSet, Alphabet)>,
}

impl Pattern {
    /// Compiles a pattern. It fails only for one that is too large.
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

    /// Whether the name matches. A name that equals the pattern's text always does, even with a
    /// bracket in it.
    pub fn matches(&self, name: &str) -> bool {
        name == self.text
            || self
                .glob
                .as_ref()
                .is_some_and(|(glob, alphabet)| glob.is_match(alphabet.spell(name)))
    }
}

/// Compiles the patterns of a config or a flag.
pub fn compile<'a>(texts: impl IntoIterator<Item = &'a String>) -> anyhow::Result<Vec<Pattern>> {
    let too_long = |error: globset::Error| {
        Exit::Usage.because(format!("a pattern is too long: {}", error.kind()))
    };
    texts.into_iter().map(|text| Pattern::new(text).map_err(too_long)).collect()
}

/// One element of a pattern.
pub enum Piece {
    Character(char),
    /// A `*`, which matches any text.
    Anything,
    /// A class such as `[abc]` or `[!a-c]`. A `?` is a negated class with no members.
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

/// Whether a class's members, which may include ranges such as `a-c`, have this character.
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

/// The characters that a pattern can tell apart: its own, and one for each range between them. All
/// characters of such a range are alike to the pattern, so one of them stands for all.
struct Alphabet(BTreeSet<char>);

impl Alphabet {
    fn of(pattern: &str) -> Self {
        Alphabet(pattern.chars().flat_map(|own| (own..=char::MAX).take(2)).chain(['\0']).collect())
    }

    /// Rewrites a name in this alphabet, replacing each character with the one that stands for it.
    fn spell(&self, name: &str) -> String {
        let letters = name.chars().filter_map(|character| self.0.range(..=character).next_back());
        letters.map(|&letter| if letter == '\\' { BACKSLASH } else { letter }).collect()
    }
}

/// The character that stands in for a backslash, which globset reads as a slash in a name on
/// Windows.
const BACKSLASH: char = '\u{f005c}';
/// A character that no name has. It is added to every class, as globset drops an empty choice.
const NOTHING: char = char::MAX;

/// Writes a piece in globset's syntax.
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
