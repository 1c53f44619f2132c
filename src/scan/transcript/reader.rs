//! Follows a transcript line by line. It finds the kickoff, notes each sign of a person or of
//! damage, and passes prompts, answers and tool results on to [`Turns`].

use super::app_compact::HeldCompact;
use super::conversation::Conversation;
use super::outline::{Kind, Outline};
use super::prompt::{self, Prompt, PromptKind};
use super::prose::Prose;
use super::queue::Queue;
use super::spending::Spending;
use super::turns::{Position, Turns};
use super::voice::{self, MARKER, Voice};
use super::{Detail, Reading, Speaker, tool_result};
use crate::model::evidence::{Meaning, Sign};
use crate::model::layout::is_desktop;

/// The most lines to note for one sign, which bounds the memory.
const MOST_OF_ONE_SIGN: usize = 20;

/// The error for a line that lacks what its kind must have.
pub struct Damaged;

/// The state of reading one transcript.
#[derive(Default)]
pub struct Reader {
    speaker: Speaker,
    /// `None` unless the tokens and the cost are asked for.
    spending: Option<Spending>,
    reading: Reading,
    /// The number of the current line, from 1.
    pub line_number: u64,
    /// The byte offset of the current line.
    pub offset: u64,
    /// Whether the session is known to be no run.
    pub is_no_run: bool,
    /// Whether the kickoff is before the current line.
    is_past_kickoff: bool,
    /// Whether a summary of an earlier conversation was seen. No prompt after one is a kickoff.
    is_summarised: bool,
    /// Whether any line up to the kickoff holds a message.
    has_message: bool,
    /// Whether the session began where a person types, and not in the app or a script.
    is_interactive: bool,
    /// The time of the latest message. It is left unparsed, since only the last one matters.
    last_message: String,
    queue: Queue,
    held_compact: HeldCompact,
    turns: Turns,
}

impl Reader {
    pub fn new(speaker: Speaker, detail: Detail) -> Reader {
        let spending = (detail == Detail::Usage).then(Spending::default);
        Reader { speaker, spending, ..Reader::default() }
    }

    /// A reader that adds a session's text to `conversation`. An `offset` other than 0 is that of
    /// an answer, and so after the kickoff.
    pub fn with_text(conversation: Conversation, offset: u64) -> Reader {
        let turns = Turns::with_text(conversation);
        Reader { turns, offset, is_past_kickoff: offset > 0, ..Reader::default() }
    }

    /// Whether the rest of the transcript has none of the routine's own work.
    pub fn is_past_own_work(&self) -> bool {
        self.is_past_kickoff && self.turns.is_own_work_over()
    }

    /// Takes the next line, as its outline and as text.
    pub fn take(&mut self, outline: &Outline, line: &str) -> Result<(), Damaged> {
        if let Some(spending) = &mut self.spending {
            spending.take(outline);
        }
        if self.speaker == Speaker::Subagent {
            self.subagent_line(outline, line);
            return Ok(());
        }
        if !self.is_past_kickoff {
            self.line_up_to_kickoff(outline);
        }
        match outline.kind {
            Kind::User => self.user_line(outline, line)?,
            Kind::Assistant => self.assistant_line(outline, line),
            Kind::Attachment => self.attachment_line(outline, line)?,
            Kind::QueueOperation => self.queue_line(outline, line)?,
            Kind::System => self.system_line(outline, line),
            Kind::CostState | Kind::Other => {}
        }
        if let (Kind::User | Kind::Assistant, Some(time)) = (outline.kind, outline.timestamp.text())
        {
            time.clone_into(&mut self.last_message);
        }
        Ok(())
    }

    fn position<'a>(&self, outline: &'a Outline) -> Position<'a> {
        let time = outline.timestamp.text();
        Position { line_number: self.line_number, offset: self.offset, time }
    }

    /// A subagent's prompts are the machine's, but a person can answer or refuse its tools.
    fn subagent_line(&mut self, outline: &Outline, line: &str) {
        let sign = tool_result::sign_of_person(outline).filter(|_| outline.kind == Kind::User);
        if self.reading.parent_id.is_none() && (self.line_number == 1 || sign.is_some()) {
            self.reading.parent_id = Prose::parse(line).and_then(|prose| prose.session_id());
        }
        if let Some(sign) = sign {
            self.note(sign);
        }
    }

    /// Notes how and when the session began.
    fn line_up_to_kickoff(&mut self, outline: &Outline) {
        // A line of any kind counts: a new name for prompts must not make a transcript blank.
        self.has_message |= matches!(outline.kind, Kind::User | Kind::Assistant)
            || outline.message.is_some()
            || outline.has_unknown_shape;
        if let Some(entrypoint) = outline.entrypoint.as_deref() {
            self.reading.is_from_desktop |= is_desktop(entrypoint);
            self.is_interactive |= !is_app(entrypoint) && !entrypoint.starts_with("sdk-");
        }
        if self.reading.began.is_none() {
            self.reading.began = outline.timestamp.text().and_then(|time| time.parse().ok());
        }
    }

    /// A `user` line holds a prompt, the result of a tool, or both.
    fn user_line(&mut self, outline: &Outline, line: &str) -> Result<(), Damaged> {
        let shape = outline.shape().ok_or(Damaged)?;
        let (mut text, mut uuid) = (String::new(), None);
        if shape.has_more {
            let prose = Prose::parse(line).ok_or(Damaged)?;
            (text, uuid) = (prose.message().ok_or(Damaged)?, prose.uuid());
            self.reading.cwd = self.reading.cwd.take().or_else(|| prose.cwd());
        }
        let sign = tool_result::sign_of_person(outline);
        if let Some(sign) = sign {
            self.note(sign);
        }
        self.is_summarised |= outline.is_compact_summary.is_set();
        if outline.is_sidechain.is_set() || outline.is_compact_summary.is_set() {
            return Ok(());
        }
        if shape.has_tool_result {
            self.release_compact();
            self.turns.tool_result(outline, sign == Some(Sign::Refusal), self.position(outline));
        }
        let may_be_kickoff =
            !self.is_past_kickoff && !outline.is_meta.is_set() && !shape.has_tool_result;
        if may_be_kickoff && text.contains(MARKER) {
            self.marked_first_prompt(outline, &text, uuid);
        } else if shape.has_more || !shape.has_tool_result {
            self.later_prompt(outline, text, uuid);
        }
        Ok(())
    }

    /// A first prompt with the marker is the kickoff, unless a person pasted it. Older kickoffs
    /// from the app are stamped human too, so that stamp alone does not make one pasted.
    fn marked_first_prompt(&mut self, outline: &Outline, text: &str, uuid: Option<Box<str>>) {
        let is_outside_app = outline.entrypoint.as_deref().is_some_and(|name| !is_app(name));
        let is_pasted =
            outline.origin() == Some("human") && (is_outside_app || voice::runs_on_unclosed(text));
        match voice::kickoff_name(text) {
            Some(name) if !is_pasted && !self.is_summarised => {
                self.queue.kickoff_arrived(name, text);
                self.reading.routine = Some(name.to_owned());
                self.reading.kickoff_uuid = uuid;
                self.is_past_kickoff = true;
                self.turns.kickoff(self.position(outline));
                self.note(Sign::Kickoff);
            }
            _ if voice::voice(text) == Voice::Machine => {}
            _ => self.note(Sign::MarkerInOwnPrompt),
        }
    }

    fn later_prompt(&mut self, outline: &Outline, text: String, uuid: Option<Box<str>>) {
        let is_systems = prompt::is_by_system(outline, &text) && outline.origin() != Some("human");
        if is_systems || outline.host_says_not_typed.is_set() {
            self.queue.machine_text_arrived(&text);
        }
        self.prompt(Prompt::of_user_line(outline, text, uuid), outline);
    }

    fn assistant_line(&mut self, outline: &Outline, line: &str) {
        if !outline.is_sidechain.is_set() && !outline.is_filler() {
            self.release_compact();
            self.turns.message_line(outline, line, self.position(outline));
        }
    }

    /// A prompt that arrives while the model works is logged as an attachment.
    fn attachment_line(&mut self, outline: &Outline, line: &str) -> Result<(), Damaged> {
        let Some(command) = outline.queued_command() else { return Ok(()) };
        let prose = Prose::parse(line).ok_or(Damaged)?;
        let text = prose.attached_prompt().ok_or(Damaged)?;
        let voice = if command.command_mode.as_deref() == Some("task-notification") {
            self.queue.machine_text_arrived(&text);
            Voice::Machine
        } else {
            voice::voice(&text)
        };
        self.prompt(Prompt { text, voice, kind: PromptKind::MidTurn, uuid: prose.uuid() }, outline);
        Ok(())
    }

    fn queue_line(&mut self, outline: &Outline, line: &str) -> Result<(), Damaged> {
        if outline.operation.as_deref() != Some("enqueue") {
            return Ok(());
        }
        let prose = Prose::parse(line).ok_or(Damaged)?;
        let text = if prose.has_content() { Some(prose.content().ok_or(Damaged)?) } else { None };
        let is_machines = text.as_deref().is_some_and(|text| voice::voice(text) == Voice::Machine);
        if !is_machines && !self.queue.add(self.line_number, text.as_deref()) {
            self.note(Sign::QueuedReply);
        }
        Ok(())
    }

    /// Some clients log a slash command as a system line only. The model never sees such a one.
    fn system_line(&mut self, outline: &Outline, line: &str) {
        let text = Prose::parse(line).and_then(|prose| prose.content());
        if let Some(text) = text.filter(|text| text.starts_with("<command-")) {
            let kind = PromptKind::CommandOutput;
            self.prompt(Prompt { text, voice: Voice::Echo, kind, uuid: None }, outline);
        }
    }

    /// Takes any prompt but the kickoff. A bare `/compact` is held until it is known whose it is.
    fn prompt(&mut self, prompt: Prompt, outline: &Outline) {
        if self.held_compact.is_echoed_by(&prompt) {
            return self.held_compact.hold(self.line_number, prompt);
        }
        if voice::is_app_compaction(&prompt.text) && !self.held_compact.take().is_empty() {
            self.queue.machine_text_arrived(voice::COMPACT);
        }
        self.release_compact();
        if self.is_past_kickoff && voice::is_bare_compact(&prompt.text) {
            self.held_compact.hold(self.line_number, prompt);
        } else {
            self.count_prompt(&prompt, self.position(outline));
        }
    }

    /// Counts a held `/compact` as a person's, since the app's text did not follow it directly.
    fn release_compact(&mut self) {
        for (line_number, prompt) in self.held_compact.take() {
            self.count_prompt(&prompt, Position { line_number, offset: self.offset, time: None });
        }
    }

    fn count_prompt(&mut self, prompt: &Prompt, at: Position) {
        self.turns.prompt(prompt, at);
        match prompt.voice {
            Voice::Machine => {}
            Voice::Echo => self.note_at(Sign::Action, at.line_number),
            Voice::Person => {
                if self.reading.unknown_tag.is_none() {
                    self.reading.unknown_tag = voice::unknown_tag(&prompt.text).map(Box::from);
                }
                self.reading.prompts = self.reading.prompts.saturating_add(1);
                self.note_at(Sign::Reply, at.line_number);
            }
        }
    }

    /// Notes a sign in the current line.
    pub fn note(&mut self, sign: Sign) {
        self.note_at(sign, self.line_number);
    }

    /// Before a kickoff, any sign of a person or of damage means that the session is no run.
    fn note_at(&mut self, sign: Sign, line_number: u64) {
        self.is_no_run = self.speaker == Speaker::Session && !self.is_past_kickoff;
        let sign = match sign.meaning() {
            Meaning::Engaged if self.is_no_run => Sign::OwnPrompt,
            Meaning::Damaged if self.is_no_run => Sign::DamagedStart,
            _ => sign,
        };
        let signs = &mut self.reading.signs;
        if signs.iter().filter(|(seen, _)| *seen == sign).count() < MOST_OF_ONE_SIGN {
            signs.push((sign, line_number));
        }
    }

    /// Takes a kickoff that was only queued for the session's own, and returns its line number. A
    /// hook can refuse a kickoff, and a client can die before it starts on one.
    fn accept_queued_kickoff(&mut self) -> Option<u64> {
        if self.has_message || self.is_interactive || self.is_no_run {
            return None;
        }
        let (line_number, routine) = self.queue.take_kickoff()?;
        self.reading.routine = Some(routine);
        self.is_past_kickoff = true;
        self.note_at(Sign::Kickoff, line_number);
        Some(line_number)
    }

    /// What was found, and the text if that was asked for.
    pub fn finish(mut self) -> (Reading, Conversation) {
        self.release_compact();
        let queued_kickoff = self.accept_queued_kickoff();
        // If a person's prompt arrived, its queue line is not a second sign.
        if let Some(line_number) = self.queue.first_unexplained_line()
            && self.reading.prompts == 0
            && !self.is_no_run
        {
            self.note_at(Sign::QueuedReply, line_number);
        }
        let (own, conversation) = self.turns.finish(self.queue.unexplained_texts());
        let mut reading = self.reading;
        reading.spending = self.spending.map(|spending| spending.finish().into());
        let replied_at = reading.began.filter(|_| own.is_over || self.is_no_run);
        reading.own_work_ended = own.ended.parse().ok().or(replied_at);
        reading.has_persons_turn = own.is_over;
        reading.report_offset = own.report_offset();
        if !self.is_no_run {
            let never_arrived = queued_kickoff.map(|line| (Sign::KickoffNeverArrived, line));
            let failure = never_arrived.or(own.failure());
            reading.signs.extend(failure);
            reading.failure = failure.map(|(sign, _)| sign);
            reading.api_error = own.api_error;
            reading.is_interrupted = own.is_interrupted;
            reading.is_blank = !self.has_message && reading.routine.is_none();
            reading.last_message = self.last_message.parse().ok();
        }
        (reading, conversation)
    }
}

/// Whether an entrypoint is the desktop app's, Cowork included.
fn is_app(entrypoint: &str) -> bool {
    is_desktop(entrypoint) || entrypoint == "local-agent"
}
