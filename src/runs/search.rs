//! Finds a text in what runs said, for `--grep`.

use rayon::prelude::*;

use super::{KnownRun, Location};
use crate::scan::Conversation;

/// The most characters that are kept of a line on either side of the start of a match.
const CONTEXT: usize = 200;

/// The line in which a text was found.
pub struct Match {
    pub line: String,
    /// The byte offset in `line` at which the text begins.
    pub start: usize,
}

/// How many runs could not be searched to their end, by cause.
#[derive(Default)]
pub struct Unsearched {
    pub purged: usize,
    pub unreadable: usize,
    /// Runs with more text than the limit, and no match within it.
    pub too_long: usize,
}

enum Finding {
    Match(Match),
    Nothing,
    Purged,
    Unreadable,
    TooLong,
}

/// The runs in which the model or a person said this text, in any case, each with its line.
pub fn search<'a>(runs: Vec<KnownRun<'a>>, text: &str) -> (Vec<(KnownRun<'a>, Match)>, Unsearched) {
    let wanted = text.to_lowercase();
    let findings: Vec<_> = runs.par_iter().map(|run| look_in(run, &wanted)).collect();
    let (mut found, mut unsearched) = (Vec::new(), Unsearched::default());
    for (run, finding) in runs.into_iter().zip(findings) {
        match finding {
            Finding::Match(line) => found.push((run, line)),
            Finding::Nothing => {}
            Finding::Purged => unsearched.purged += 1,
            Finding::Unreadable => unsearched.unreadable += 1,
            Finding::TooLong => unsearched.too_long += 1,
        }
    }
    (found, unsearched)
}

fn look_in(run: &KnownRun, wanted: &str) -> Finding {
    if matches!(run.place, Location::Gone(_)) {
        return Finding::Purged;
    }
    let Ok(conversation) = run.text().conversation() else { return Finding::Unreadable };
    match best_match(&conversation, wanted) {
        Some(line) => Finding::Match(line),
        None if conversation.is_cut => Finding::TooLong,
        None => Finding::Nothing,
    }
}

/// The first match in a closing answer, or else the first anywhere.
fn best_match(conversation: &Conversation, wanted: &str) -> Option<Match> {
    let passages = |is_closing: bool| {
        conversation.passages.iter().filter(move |passage| passage.role.is_closing() == is_closing)
    };
    passages(true).chain(passages(false)).find_map(|passage| first_match(&passage.text, wanted))
}

/// `wanted` is in lower case.
fn first_match(text: &str, wanted: &str) -> Option<Match> {
    let lower_start = text.to_lowercase().find(wanted)?;
    // A character can have another length in lower case, so the offset has to be mapped back.
    let mut lower_length = 0;
    let (start, _) = text.char_indices().find(|(_, character)| {
        lower_length += character.to_lowercase().map(char::len_utf8).sum::<usize>();
        lower_length > lower_start
    })?;
    let before = text[..start].rsplit('\n').next()?.trim_start();
    let cut = before.char_indices().rev().nth(CONTEXT).map_or(0, |(at, _)| at);
    let rest: String = text[start..].lines().next()?.chars().take(CONTEXT).collect();
    Some(Match {
        line: format!("{}{}", &before[cut..], rest.trim_end()),
        start: before.len() - cut,
    })
}

#[test]
fn a_match_is_its_own_line_whatever_the_case() {
    let cases = [
        ("One.\n  - cart is DOWN \nThree.", "down", "- cart is DOWN", 10),
        ("İİİİ\nÉTÉ à Paris", "à", "ÉTÉ à Paris", 6),
        ("up\r\ndown\r\n", "up", "up", 0),
    ];
    for (text, wanted, line, start) in cases {
        let found = first_match(text, wanted).unwrap();
        assert_eq!((&*found.line, found.start), (line, start), "{text:?}");
    }
}
