//! What the model and the person said in a run, without the kickoff, thoughts or tools.

use std::collections::HashSet;
use std::hash::BuildHasher;

use jiff::Timestamp;

use super::summary;

/// The most bytes of closing answers that are kept of one run, and again of all its other text.
/// The two count apart, so that no amount of talk can crowd out the report.
pub const TEXT_LIMIT: usize = 4 << 20;
/// What a passage counts toward the limit beside its text, so that many short ones are bounded too.
const PASSAGE_OVERHEAD: usize = 200;
/// The number of bytes at the start of an answer in which its summary is looked for.
const SUMMARY_SOURCE: usize = 8 << 10;

/// The part that a passage plays in a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// What the model said on the way, in the routine's own work.
    Talk,
    /// A closing answer of the routine's own work.
    Report,
    /// An API error that closed a turn of the routine's own work.
    Error,
    /// What a person typed.
    Reply,
    /// What the model said once a person had begun a turn.
    FollowUp,
}

impl Role {
    /// Whether it is a closing answer of the routine's own work.
    pub fn is_closing(self) -> bool {
        matches!(self, Role::Report | Role::Error)
    }
}

/// One message of the model, or one prompt of a person.
#[derive(Debug)]
pub struct Passage {
    pub role: Role,
    pub time: Option<Timestamp>,
    pub text: String,
}

/// The message that is being read, whose role is not known yet.
struct Draft {
    time: Option<Timestamp>,
    /// The `uuid` of its first line, or else the id of its message.
    id: Option<Box<str>>,
    text: String,
    /// Its length in bytes, including any that are past the limit.
    length: usize,
    /// What goes between its text so far and the next.
    joint: &'static str,
    /// The number of passages before it. A person's command may be logged before it is settled.
    position: usize,
}

/// The text of a run, from one transcript or several.
#[derive(Default)]
pub struct Conversation {
    /// In the order in which they were said.
    pub passages: Vec<Passage>,
    /// Whether text was left out because of [`TEXT_LIMIT`].
    pub is_cut: bool,
    /// Whether a person has begun a turn, so that a later transcript is not the routine's own work.
    pub(super) has_persons_turn: bool,
    /// Whether the routine's own work ends in an API error.
    pub(super) ends_in_error: bool,
    draft: Option<Draft>,
    /// A hash of each passage's id and text. A later transcript may repeat an earlier one.
    seen: HashSet<u64>,
    closing_bytes: usize,
    other_bytes: usize,
    /// The length and the start of the longest closing answer that is no error.
    longest_report: Option<(usize, String)>,
    /// The start of the latest error.
    error: Option<String>,
    /// Whether a tool ended a turn, so that the work can have finished with no closing answer.
    has_final_result: bool,
}

impl Conversation {
    /// The closing answers of the routine's own work, joined. With none, its last text.
    pub fn answer(&self) -> Option<String> {
        let closing = self.passages.iter().filter(|passage| passage.role.is_closing());
        let texts: Vec<_> = closing.map(|passage| passage.text.as_str()).collect();
        if texts.is_empty() {
            self.last_talk().map(str::to_owned)
        } else {
            Some(texts.join("\n\n"))
        }
    }

    /// One line: of the error if the work ended in one, or else of the longest closing answer.
    pub fn summary(&self) -> Option<String> {
        let error = self.error.as_deref();
        let report = self.longest_report.as_ref().map(|(_, text)| text.as_str());
        let talk = self.last_talk().filter(|_| self.has_final_result);
        let text = error.filter(|_| self.ends_in_error).or(report).or(talk).or(error)?;
        summary::first_line(start_of(text, SUMMARY_SOURCE))
    }

    fn last_talk(&self) -> Option<&str> {
        let last = self.passages.iter().rfind(|passage| passage.role == Role::Talk)?;
        Some(&last.text)
    }

    /// Adds a block of text to the model's current message.
    pub(super) fn add_text(&mut self, text: &str, time: Option<&str>, id: Option<Box<str>>) {
        let position = self.passages.len();
        let draft = self.draft.get_or_insert_with(|| Draft::new(time, id, position));
        draft.push(text);
    }

    /// Lets the next text go on in the middle of a sentence, or of a word.
    pub(super) fn join_next_text(&mut self) {
        if let Some(draft) = &mut self.draft {
            draft.joint = "";
        }
    }

    /// Settles the model's current message.
    pub(super) fn end_message(&mut self, role: Role) {
        let Some(draft) = self.draft.take() else { return };
        let start = || start_of(draft.text.trim_start(), SUMMARY_SOURCE).to_owned();
        let longest = self.longest_report.as_ref().map_or(0, |(length, _)| *length);
        match role {
            Role::Error => self.error = Some(start()),
            Role::Report if draft.length > longest => {
                self.longest_report = Some((draft.length, start()));
            }
            Role::Report | Role::Talk | Role::Reply | Role::FollowUp => {}
        }
        self.keep(draft, role);
    }

    pub(super) fn note_final_result(&mut self) {
        self.has_final_result = true;
    }

    pub(super) fn add_reply(&mut self, text: &str, time: Option<&str>, uuid: &Option<Box<str>>) {
        let mut draft = Draft::new(time, uuid.clone(), self.passages.len());
        draft.push(text);
        self.keep(draft, Role::Reply);
    }

    /// Adds a prompt from the client's queue, unless it reached the model and is here already.
    pub(super) fn add_queued_reply(&mut self, text: &str) {
        let has_it = |passage: &Passage| passage.role == Role::Reply && passage.text.contains(text);
        if !self.passages.iter().any(has_it) {
            self.add_reply(text, None, &None);
        }
    }

    fn keep(&mut self, draft: Draft, role: Role) {
        let hash = draft.id.as_ref().map(|id| self.seen.hasher().hash_one((id, &draft.text)));
        if hash.is_some_and(|hash| self.seen.contains(&hash)) {
            return;
        }
        let used = if role.is_closing() { &mut self.closing_bytes } else { &mut self.other_bytes };
        let fitting = start_of(&draft.text, TEXT_LIMIT.saturating_sub(*used));
        self.is_cut |= fitting.len() < draft.length;
        if !fitting.trim().is_empty() {
            let text = fitting.to_owned();
            *used += text.len() + PASSAGE_OVERHEAD;
            self.seen.extend(hash);
            self.passages.insert(draft.position, Passage { role, time: draft.time, text });
        }
    }
}

impl Draft {
    fn new(time: Option<&str>, id: Option<Box<str>>, position: usize) -> Draft {
        let time = time.and_then(|time| time.parse().ok());
        Draft { time, id, text: String::new(), length: 0, joint: "", position }
    }

    fn push(&mut self, text: &str) {
        for piece in [self.joint, text] {
            self.text.push_str(start_of(piece, TEXT_LIMIT.saturating_sub(self.length)));
            self.length += piece.len();
        }
        self.joint = "\n";
    }
}

/// As much of the text as fits in a number of bytes.
pub(super) fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
