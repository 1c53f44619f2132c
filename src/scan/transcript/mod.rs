//! Reads one transcript: is it a routine's run, did a person take part, and how did it end?

mod abridge;
mod line;
mod lines;
#[cfg(test)]
mod tests;
mod voice;

use std::io::{self, Read, Seek};

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use self::line::{Content, Kind, Line};
use self::lines::{Lines, RawLine};
use self::voice::{MARKER, Voice, is_notification, kickoff_name, runs_on_unclosed, voice};
use crate::evidence::{Meaning, Sign};
use crate::files::SIZE_LIMIT;
use crate::layout::is_desktop;
use crate::run::Outcome;

/// Bounds the memory for a transcript that repeats one sign, or queues prompts, without end.
const MOST_REMEMBERED: usize = 20;

#[derive(Debug, Default)]
pub struct Reading {
    /// The name in the kickoff, if there is one.
    pub routine: Option<String>,
    /// With their line numbers.
    pub signs: Vec<(Sign, u64)>,
    pub prompts: u32,
    pub last_message: Option<Timestamp>,
    pub cwd: Option<String>,
}

impl Reading {
    pub fn outcome(&self) -> Outcome {
        match self.signs.last() {
            Some((Sign::ApiError, _)) => Outcome::Failed,
            Some((Sign::NoClosingAnswer, _)) => Outcome::CutOff,
            _ => Outcome::Finished,
        }
    }
}

/// Parses every line of a run, and stops as soon as a session is known to be none.
pub fn read(source: impl Read + Seek, buffer: &mut Vec<u8>) -> io::Result<Reading> {
    let mut lines = Lines::new(source, buffer, SIZE_LIMIT);
    let (mut reader, mut scratch) = (Reader::default(), String::new());
    while !reader.not_a_run {
        let Some(raw) = lines.next()? else { break };
        reader.number += 1;
        match raw {
            RawLine::Overlong => reader.note(Sign::OverlongLine),
            RawLine::Bytes(bytes) => {
                if Line::parse(bytes, &mut scratch).and_then(|line| reader.take(&line)).is_none() {
                    reader.note(Sign::DamagedLine);
                }
            }
        }
    }
    Ok(reader.finish())
}

#[derive(Default)]
struct Reader {
    reading: Reading,
    number: u64,
    not_a_run: bool,
    /// A summary stands for an earlier conversation, so no prompt after it is the first.
    is_summarised: bool,
    /// Prompts that entered the client's queue, with their lines. A prompt made of blocks has no
    /// text there. Those still here at the end are a person's.
    queued: Vec<(u64, Option<String>)>,
    /// The kickoff's text, until its own queue line has been seen.
    unqueued_kickoff: Option<String>,
    /// What is wrong if the transcript ends here.
    ending: Option<(Sign, u64)>,
    last_timestamp: String,
}

impl Reader {
    /// `None` if the line lacks what its kind must have.
    fn take(&mut self, line: &Line) -> Option<()> {
        match line.kind {
            Kind::User => self.user(line)?,
            Kind::Assistant => self.assistant(line),
            Kind::Attachment => self.attachment(line)?,
            Kind::QueueOperation if line.operation.as_deref() == Some("enqueue") => {
                self.enqueue(line)
            }
            // Some clients log a slash command as a system line only.
            Kind::System => {
                if line.content.as_ref().is_some_and(|it| it.text().starts_with("<command-")) {
                    self.note(Sign::Action);
                }
            }
            Kind::QueueOperation | Kind::Other => {}
        }
        if let (Kind::User | Kind::Assistant, Some(timestamp)) = (line.kind, line.timestamp) {
            timestamp.get().clone_into(&mut self.last_timestamp);
        }
        Some(())
    }

    fn user(&mut self, line: &Line) -> Option<()> {
        let content = line.message.as_ref()?.content.as_ref()?;
        let is_result = content.has_block("tool_result");
        if self.reading.cwd.is_none() && !is_result {
            self.reading.cwd = line.cwd.and_then(|cwd| serde_json::from_str(cwd.get()).ok());
        }
        if let Some(sign) = hand_in_tool_result(line) {
            self.note(sign);
        }
        self.is_summarised |= line.is_compact_summary == Some(true);
        if line.is_sidechain == Some(true) || line.is_compact_summary == Some(true) {
            return Some(());
        }
        let text = content.text();
        let is_meta = line.is_meta == Some(true);
        if self.reading.routine.is_none() && !is_meta && !is_result && text.contains(MARKER) {
            self.marked_first_prompt(line, &text);
            return Some(());
        }
        let by_system = line.prompt_source.as_deref() == Some("system")
            || (line.origin() == Some("task-notification") && is_notification(&text));
        let voice = match line.origin() {
            // A message from a chat channel is a person's, though the client relays it.
            Some("channel") => Voice::Person,
            _ if is_meta || by_system => Voice::Machine,
            _ => voice(&text),
        };
        if by_system && line.origin() != Some("human") {
            self.unqueue_machine_text(&text);
        }
        // A slash command or a shell escape needs no answer.
        let is_local =
            voice == Voice::Echo || text.starts_with("<command-") || text.starts_with("<bash-");
        if !is_meta && !is_local {
            self.ending = Some((Sign::NoClosingAnswer, self.number));
        }
        self.hear(voice);
        Some(())
    }

    /// Older kickoffs from the app are stamped human too, so that alone does not make one pasted.
    fn marked_first_prompt(&mut self, line: &Line, text: &str) {
        let is_pasted = line.origin() == Some("human")
            && (line.entrypoint.as_deref().is_some_and(|it| !is_desktop(it))
                || runs_on_unclosed(text));
        match kickoff_name(text) {
            Some(name) if !is_pasted && !self.is_summarised => self.kickoff(name, text),
            _ if voice(text) == Voice::Machine => {}
            _ => self.note(Sign::MarkerInOwnPrompt),
        }
    }

    fn kickoff(&mut self, name: &str, text: &str) {
        let queued_as = |wanted: Option<Option<&str>>| {
            self.queued.iter().position(|(_, text)| text.as_deref().map(kickoff_name) == wanted)
        };
        match queued_as(Some(Some(name))).or_else(|| queued_as(None)) {
            Some(own) => drop(self.queued.remove(own)),
            None => self.unqueued_kickoff = Some(text.to_owned()),
        }
        self.reading.routine = Some(name.to_owned());
        self.ending = Some((Sign::NoClosingAnswer, self.number));
        self.note(Sign::Kickoff);
    }

    fn assistant(&mut self, line: &Line) {
        let message = line.message.as_ref();
        let calls_tool = message.is_some_and(|message| {
            message.stop_reason.as_deref() == Some("tool_use")
                || message.content.as_ref().is_some_and(|content| content.has_block("tool_use"))
        });
        if line.is_sidechain == Some(true) {
            return;
        }
        if line.is_api_error_message == Some(true) {
            self.ending = Some((Sign::ApiError, self.number));
        // The client fills a gap with a synthetic answer when it resumes a session.
        } else if message.and_then(|message| message.model.as_deref()) != Some("<synthetic>") {
            self.ending = calls_tool.then_some((Sign::NoClosingAnswer, self.number));
        }
    }

    fn attachment(&mut self, line: &Line) -> Option<()> {
        if let Some(attachment) = line.queued_command() {
            let prompt = Content::parse(attachment.prompt?)?;
            match attachment.command_mode.as_deref() {
                Some("task-notification") => self.unqueue_machine_text(&prompt.text()),
                _ => self.hear(voice(&prompt.text())),
            }
        }
        Some(())
    }

    /// If the client dies before it takes a prompt from its queue, this line is the only trace.
    fn enqueue(&mut self, line: &Line) {
        let text = line.content.as_ref().map(|content| content.text().into_owned());
        if text.as_deref().is_some_and(|text| voice(text) == Voice::Machine) {
            return;
        }
        if text.is_some() && text == self.unqueued_kickoff {
            self.unqueued_kickoff = None;
        } else if self.queued.len() < MOST_REMEMBERED {
            self.queued.push((self.number, text));
        } else {
            self.note(Sign::QueuedReply);
        }
    }

    /// A timer's tick is queued like a person's prompt, and shows as a machine's only on arrival,
    /// at times under a heading.
    fn unqueue_machine_text(&mut self, arrived: &str) {
        let same = |queued: &str| {
            arrived.strip_suffix(queued).is_some_and(|head| head.is_empty() || head.ends_with('\n'))
        };
        if let Some(at) = self.queued.iter().rposition(|(_, it)| it.as_deref().is_some_and(same)) {
            self.queued.remove(at);
        }
    }

    fn hear(&mut self, voice: Voice) {
        match voice {
            Voice::Machine => {}
            Voice::Echo => self.note(Sign::Action),
            Voice::Person => {
                self.reading.prompts = self.reading.prompts.saturating_add(1);
                self.note(Sign::Reply);
            }
        }
    }

    /// Before a kickoff, any sign of a person or of damage means that this is no run.
    fn note(&mut self, sign: Sign) {
        self.not_a_run = self.reading.routine.is_none();
        let sign = match sign.meaning() {
            Meaning::Engaged if self.not_a_run => Sign::OwnPrompt,
            Meaning::Damaged if self.not_a_run => Sign::DamagedStart,
            _ => sign,
        };
        let signs = &mut self.reading.signs;
        if signs.iter().filter(|(seen, _)| *seen == sign).count() < MOST_REMEMBERED {
            signs.push((sign, self.number));
        }
    }

    fn finish(mut self) -> Reading {
        // Where a prompt arrived, its queue line only echoes it.
        if let Some(&(number, _)) = self.queued.first()
            && self.reading.prompts == 0
            && !self.not_a_run
        {
            self.number = number;
            self.note(Sign::QueuedReply);
        }
        if !self.not_a_run {
            self.reading.signs.extend(self.ending);
            self.reading.last_message = serde_json::from_str(&self.last_timestamp).ok();
        }
        self.reading
    }
}

/// A tool's result is the machine's, unless it carries a person's answer, refusal or edit.
fn hand_in_tool_result(line: &Line) -> Option<Sign> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ToolResult {
        answers: Option<IgnoredAny>,
        user_modified: Option<bool>,
    }
    let result = line.tool_use_result.map_or("", |result| result.get());
    // Older clients say that a tool was refused only in the result's text.
    if line
        .permission_decision
        .as_ref()
        .is_some_and(|it| it.source.as_deref() == Some("user_reject"))
        || result.starts_with("\"User rejected tool use")
        || result.starts_with("\"Error: The user doesn't want to proceed")
    {
        return Some(Sign::Refusal);
    }
    if line.holds_persons_words == Some(true) {
        return Some(Sign::Answer);
    }
    if !result.starts_with('{') {
        return None;
    }
    match serde_json::from_str(result) {
        Ok(ToolResult { answers: Some(_), .. }) => Some(Sign::Answer),
        Ok(ToolResult { user_modified: Some(true), .. }) => Some(Sign::EditedChange),
        Ok(_) => None,
        Err(_) => Some(Sign::DamagedLine),
    }
}
