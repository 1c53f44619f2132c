//! Reads one transcript: is it a routine's run, did a person take part, and how did it end?

mod abridge;
pub mod closing;
mod fields;
mod lines;
mod outline;
mod prose;
mod queue;
mod reader;
mod spending;
#[cfg(test)]
mod tests;
mod tool_result;
mod voice;

use std::io::{self, Read, Seek};

use jiff::Timestamp;

use self::lines::{Lines, RawLine};
use self::outline::{Outline, Scratch};
use self::reader::{Damaged, Reader};
use self::spending::Spending;
use crate::model::evidence::Sign;
use crate::model::figures::Outcome;
use crate::sys::files::SIZE_LIMIT;

/// How much to take from a transcript.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Detail {
    #[default]
    Evidence,
    /// Also its tokens and cost.
    Usage,
}

/// Whose transcript it is.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Speaker {
    #[default]
    Session,
    Subagent,
}

#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The name in the kickoff, if there is one.
    pub routine: Option<String>,
    /// With their line numbers.
    pub signs: Vec<(Sign, u64)>,
    pub prompts: u32,
    /// The tag with which a prompt began that was taken for a person's, if it is none that we know.
    pub unknown_tag: Option<Box<str>>,
    /// The time of its first dated line.
    pub began: Option<Timestamp>,
    pub is_from_desktop: bool,
    /// It has no prompt, no answer and no damage.
    pub is_blank: bool,
    pub last_message: Option<Timestamp>,
    /// The model's last answer before the first sign of a person, if there is such a sign.
    pub last_before_reply: Option<Timestamp>,
    pub cwd: Option<String>,
    /// For a subagent: the session that it worked for.
    pub parent_id: Option<Box<str>>,
    /// The kind of the latest API error.
    pub api_error: Option<Box<str>>,
    /// Empty unless read with [`Detail::Usage`].
    pub spending: Spending,
}

impl Reading {
    pub fn outcome(&self) -> Outcome {
        match self.signs.last() {
            Some((Sign::ApiError | Sign::KickoffNeverArrived | Sign::UnansweredPrompt, _)) => {
                Outcome::Failed
            }
            Some((Sign::NoClosingAnswer, _)) => Outcome::CutOff,
            _ => Outcome::Finished,
        }
    }

    /// The kind of error with which it failed, if it did.
    pub fn error(&self) -> Option<Box<str>> {
        match self.signs.last()?.0 {
            Sign::ApiError => self.api_error.clone().or(Some("api_error".into())),
            Sign::KickoffNeverArrived => Some("never_started".into()),
            Sign::UnansweredPrompt => Some("unanswered_prompt".into()),
            _ => None,
        }
    }
}

/// Parses every line of a run, and stops as soon as a session is known to be none.
pub fn read(
    source: impl Read + Seek,
    speaker: Speaker,
    detail: Detail,
    buffer: &mut Vec<u8>,
) -> io::Result<Reading> {
    let mut lines = Lines::new(source, buffer, SIZE_LIMIT);
    let mut reader = Reader::new(speaker);
    let mut spending = Spending::default();
    let mut scratch = Scratch::default();
    while !reader.is_no_run {
        let Some(raw) = lines.next()? else { break };
        reader.line_number += 1;
        let RawLine::Bytes(bytes) = raw else {
            reader.note(Sign::OverlongLine);
            continue;
        };
        let taken = parse(bytes, &mut scratch).and_then(|(outline, line)| {
            if detail == Detail::Usage {
                spending.take(&outline);
            }
            reader.take(&outline, line)
        });
        if taken.is_err() {
            reader.note(Sign::DamagedLine);
        }
    }
    Ok(Reading { spending, ..reader.finish() })
}

/// A line's outline, and the line as text.
fn parse<'a>(bytes: &'a [u8], scratch: &'a mut Scratch) -> Result<(Outline<'a>, &'a str), Damaged> {
    let line = simdutf8::basic::from_utf8(bytes).map_err(|_| Damaged)?;
    let line = line.trim_start_matches('\u{feff}').trim_ascii();
    Ok((Outline::parse(line, scratch).ok_or(Damaged)?, line))
}
