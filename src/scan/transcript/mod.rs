//! Reads one transcript: whether it is a routine's run, whether a person took part, how the
//! routine's own work ended, and what was said.
//!
//! A line passes through `lines` (bytes), `outline` (structure), `reader` (signs of a person) and
//! `turns` (the outcome and the time). `conversation` collects the text, if that is asked for.

mod abridge;
mod app_compact;
mod conversation;
mod fields;
mod lines;
mod outline;
mod prompt;
mod prose;
mod queue;
mod reader;
pub(super) mod spending;
mod summary;
#[cfg(test)]
mod tests;
mod tool_result;
mod turns;
mod voice;

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use jiff::Timestamp;

pub use self::conversation::{Conversation, Passage, Role, TEXT_LIMIT};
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
    /// What a sweep needs: the signs, the outcome and the times.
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

/// What was found in one transcript. It holds no words of a prompt or an answer.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The routine's name in the kickoff, if there is a kickoff.
    pub routine: Option<String>,
    /// The `uuid` of the kickoff's line, which a fork shares with its parent.
    pub kickoff_uuid: Option<Box<str>>,
    /// The signs that it shows, each with its line number.
    pub signs: Vec<(Sign, u64)>,
    /// The number of prompts that a person sent.
    pub prompts: u32,
    /// The first unknown tag at the start of a prompt that was counted as a person's.
    pub unknown_tag: Option<Box<str>>,
    /// The time of its first dated line.
    pub began: Option<Timestamp>,
    /// Whether the desktop app started the session.
    pub is_from_desktop: bool,
    /// Whether it has no prompt, no answer and no damage.
    pub is_blank: bool,
    /// The time of its last prompt, answer or tool result, whoever it was from.
    pub last_message: Option<Timestamp>,
    /// The time at which the routine's own work ended.
    pub own_work_ended: Option<Timestamp>,
    /// The working directory of its first prompt.
    pub cwd: Option<String>,
    /// For a subagent: the session that it worked for.
    pub parent_id: Option<Box<str>>,
    /// The sign that says why the routine's own work did not finish, if it did not.
    pub failure: Option<Sign>,
    /// The keyword of the API error that ended the routine's own work, such as `rate_limit`.
    pub api_error: Option<Box<str>>,
    /// Whether a person stopped the routine's own work.
    pub is_interrupted: bool,
    /// Whether a person began a turn, which ended the routine's own work.
    pub has_persons_turn: bool,
    /// The byte offset from which [`read_text`] finds the answer and the summary.
    pub report_offset: Option<u64>,
    /// Its tokens and cost. `None` unless read with [`Detail::Usage`].
    pub spending: Option<Arc<Spending>>,
}

impl Reading {
    /// How the routine's own work ended.
    pub fn outcome(&self) -> Outcome {
        match self.failure {
            None => Outcome::Finished,
            Some(Sign::NoClosingAnswer) => Outcome::CutOff,
            Some(_) => Outcome::Failed,
        }
    }

    /// A keyword for the error with which the routine's own work failed, if it did.
    pub fn error(&self) -> Option<Box<str>> {
        match self.failure? {
            Sign::ApiError => self.api_error.clone().or(Some("api_error".into())),
            Sign::KickoffNeverArrived => Some("never_started".into()),
            Sign::UnansweredPrompt => Some("unanswered_prompt".into()),
            _ => None,
        }
    }
}

/// Reads every line of a run's transcript, and stops as soon as a session is known to be no run.
/// `buffer` is space to work in, which can serve many files.
pub fn read(
    source: impl Read + Seek,
    speaker: Speaker,
    detail: Detail,
    buffer: &mut Vec<u8>,
) -> io::Result<Reading> {
    let mut reader = Reader::new(speaker, detail);
    feed(source, buffer, &mut reader, |reader| reader.is_no_run)?;
    Ok(reader.finish().0)
}

/// How much of a transcript's text to read.
#[derive(Clone, Copy)]
pub enum Extent {
    All,
    /// What the answer and the summary need. `offset` is the transcript's
    /// [`Reading::report_offset`], or 0 if that is not known.
    Report {
        offset: u64,
    },
}

/// Adds the text of a transcript to that of the same run's earlier transcripts.
pub fn read_text(
    mut source: impl Read + Seek,
    extent: Extent,
    earlier: Conversation,
) -> io::Result<Conversation> {
    let (offset, is_done): (_, fn(&Reader) -> bool) = match extent {
        Extent::All => (0, |_| false),
        Extent::Report { offset } => (offset, Reader::is_past_own_work),
    };
    source.seek(SeekFrom::Start(offset))?;
    let mut reader = Reader::with_text(earlier, offset);
    feed(source, &mut Vec::new(), &mut reader, is_done)?;
    Ok(reader.finish().1)
}

/// Gives the reader one line after another, until it `is_done` or the file ends.
fn feed(
    source: impl Read + Seek,
    buffer: &mut Vec<u8>,
    reader: &mut Reader,
    is_done: fn(&Reader) -> bool,
) -> io::Result<()> {
    let mut lines = Lines::new(source, buffer, SIZE_LIMIT);
    let mut scratch = Scratch::default();
    while !is_done(reader) {
        let Some(raw) = lines.next()? else { break };
        reader.line_number += 1;
        let RawLine::Bytes(bytes) = raw else {
            reader.note(Sign::OverlongLine);
            reader.offset = lines.offset()?;
            continue;
        };
        let taken =
            parse(bytes, &mut scratch).and_then(|(outline, line)| reader.take(&outline, line));
        if taken.is_err() {
            reader.note(Sign::DamagedLine);
        }
        reader.offset += bytes.len() as u64 + 1;
    }
    Ok(())
}

/// A line's outline, and the line as text.
fn parse<'a>(bytes: &'a [u8], scratch: &'a mut Scratch) -> Result<(Outline<'a>, &'a str), Damaged> {
    let line = simdutf8::basic::from_utf8(bytes).map_err(|_| Damaged)?;
    let line = line.trim_start_matches('\u{feff}').trim_ascii();
    Ok((Outline::parse(line, scratch).ok_or(Damaged)?, line))
}
