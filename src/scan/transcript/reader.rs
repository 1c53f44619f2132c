//! Follows a transcript line by line, and notes each sign that it shows.

use super::outline::{Kind, Outline};
use super::prose::Prose;
use super::queue::Queue;
use super::voice::{
    MARKER, Voice, is_notification, kickoff_name, runs_on_unclosed, unknown_tag, voice,
};
use super::{Reading, Speaker, tool_result};
use crate::model::evidence::{Meaning, Sign};
use crate::model::layout::is_desktop;

/// Bounds the memory for a transcript that repeats one sign without end.
const MOST_OF_ONE_SIGN: usize = 20;

/// The line lacks what its kind must have.
pub struct Damaged;

#[derive(Default)]
pub struct Reader {
    speaker: Speaker,
    reading: Reading,
    pub line_number: u64,
    pub is_no_run: bool,
    /// A summary stands for an earlier conversation, so no prompt after it is the first.
    is_summarised: bool,
    queue: Queue,
    /// What is wrong if the transcript ends here.
    ending: Option<(Sign, u64)>,
    /// The line of a permission prompt that nobody answered, since a person last spoke.
    unanswered: Option<u64>,
    /// Left unparsed, since of all the messages' times only the last matters.
    last_message: String,
    /// Likewise, for what the model itself wrote.
    last_answer: String,
    has_message: bool,
    /// A line says that the session began where a person types, not in the app or a script.
    is_interactive: bool,
}

impl Reader {
    pub fn new(speaker: Speaker) -> Reader {
        Reader { speaker, ..Reader::default() }
    }

    pub fn take(&mut self, outline: &Outline, line: &str) -> Result<(), Damaged> {
        if self.speaker == Speaker::Subagent {
            self.subagent_line(outline, line);
            return Ok(());
        }
        if self.reading.routine.is_none() {
            self.line_before_kickoff(outline);
        }
        match outline.kind {
            Kind::User => self.user_line(outline, line)?,
            Kind::Assistant => self.assistant_line(outline),
            Kind::Attachment => self.attachment_line(outline, line)?,
            Kind::QueueOperation => self.queue_line(outline, line)?,
            Kind::System => self.system_line(line),
            Kind::CostState | Kind::Other => {}
        }
        if let (Kind::User | Kind::Assistant, Some(time)) = (outline.kind, outline.timestamp.text())
        {
            time.clone_into(&mut self.last_message);
            if outline.kind == Kind::Assistant && !outline.is_filler() {
                time.clone_into(&mut self.last_answer);
            }
        }
        Ok(())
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

    /// Also sees the kickoff's own line.
    fn line_before_kickoff(&mut self, outline: &Outline) {
        // Whatever the line calls itself: a new name for prompts must not make a transcript blank.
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

    fn user_line(&mut self, outline: &Outline, line: &str) -> Result<(), Damaged> {
        let shape = outline.shape().ok_or(Damaged)?;
        let mut text = String::new();
        if shape.has_more {
            let prose = Prose::parse(line).ok_or(Damaged)?;
            text = prose.message().ok_or(Damaged)?;
            self.reading.cwd = self.reading.cwd.take().or_else(|| prose.cwd());
        }
        if let Some(sign) = tool_result::sign_of_person(outline) {
            self.note(sign);
        }
        if outline.tool_denial_unanswered.is_some() {
            self.unanswered = Some(self.line_number);
        }
        self.is_summarised |= outline.is_compact_summary.is_set();
        if outline.is_sidechain.is_set() || outline.is_compact_summary.is_set() {
            return Ok(());
        }
        let may_be_kickoff =
            self.reading.routine.is_none() && !outline.is_meta.is_set() && !shape.has_tool_result;
        if may_be_kickoff && text.contains(MARKER) {
            self.marked_first_prompt(outline, &text);
        } else {
            self.other_prompt(outline, &text);
        }
        Ok(())
    }

    /// Older kickoffs from the app are stamped human too, so that alone does not make one pasted.
    fn marked_first_prompt(&mut self, outline: &Outline, text: &str) {
        let is_outside_app = outline.entrypoint.as_deref().is_some_and(|name| !is_app(name));
        let is_pasted =
            outline.origin() == Some("human") && (is_outside_app || runs_on_unclosed(text));
        match kickoff_name(text) {
            Some(name) if !is_pasted && !self.is_summarised => {
                self.queue.kickoff_arrived(name, text);
                self.reading.routine = Some(name.to_owned());
                self.ending = Some((Sign::NoClosingAnswer, self.line_number));
                self.note(Sign::Kickoff);
            }
            _ if voice(text) == Voice::Machine => {}
            _ => self.note(Sign::MarkerInOwnPrompt),
        }
    }

    fn other_prompt(&mut self, outline: &Outline, text: &str) {
        let is_meta = outline.is_meta.is_set();
        let by_system = outline.prompt_source.as_deref() == Some("system")
            || (outline.origin() == Some("task-notification") && is_notification(text));
        let by_host = outline.host_says_not_typed.is_set();
        let voice = match outline.origin() {
            // A message from a chat channel is a person's, though the client relays it.
            Some("channel") => Voice::Person,
            _ if is_meta || by_system || by_host => Voice::Machine,
            _ => match voice(text) {
                Voice::Echo if outline.interrupted_by_shutdown.is_set() => Voice::Machine,
                voice => voice,
            },
        };
        if by_host || (by_system && outline.origin() != Some("human")) {
            self.queue.machine_text_arrived(text);
        }
        // A slash command or a shell escape needs no answer.
        let is_local =
            voice == Voice::Echo || text.starts_with("<command-") || text.starts_with("<bash-");
        if !is_meta && !is_local {
            self.ending = Some((Sign::NoClosingAnswer, self.line_number));
        }
        self.note_voice(voice, text);
    }

    fn assistant_line(&mut self, outline: &Outline) {
        if outline.is_sidechain.is_set() {
            return;
        }
        if outline.is_api_error_message.is_set() {
            self.ending = Some((Sign::ApiError, self.line_number));
            self.reading.api_error = outline.error.text().filter(is_keyword).map(Box::from);
        } else if !outline.is_filler() {
            self.ending = outline.calls_tool().then_some((Sign::NoClosingAnswer, self.line_number));
        }
    }

    fn attachment_line(&mut self, outline: &Outline, line: &str) -> Result<(), Damaged> {
        let Some(command) = outline.queued_command() else { return Ok(()) };
        let text = Prose::parse(line).and_then(|prose| prose.attached_prompt()).ok_or(Damaged)?;
        match command.command_mode.as_deref() {
            Some("task-notification") => self.queue.machine_text_arrived(&text),
            _ => self.note_voice(voice(&text), &text),
        }
        Ok(())
    }

    fn queue_line(&mut self, outline: &Outline, line: &str) -> Result<(), Damaged> {
        if outline.operation.as_deref() != Some("enqueue") {
            return Ok(());
        }
        let prose = Prose::parse(line).ok_or(Damaged)?;
        let text = if prose.has_content() { Some(prose.content().ok_or(Damaged)?) } else { None };
        let is_machines = text.as_deref().is_some_and(|text| voice(text) == Voice::Machine);
        if !is_machines && !self.queue.add(self.line_number, text) {
            self.note(Sign::QueuedReply);
        }
        Ok(())
    }

    /// Some clients log a slash command as a system line only.
    fn system_line(&mut self, line: &str) {
        let text = Prose::parse(line).and_then(|prose| prose.content());
        if text.is_some_and(|text| text.starts_with("<command-")) {
            self.note(Sign::Action);
        }
    }

    fn note_voice(&mut self, voice: Voice, text: &str) {
        match voice {
            Voice::Machine => {}
            Voice::Echo => self.note(Sign::Action),
            Voice::Person => {
                self.unanswered = None;
                self.reading.unknown_tag =
                    self.reading.unknown_tag.take().or_else(|| unknown_tag(text).map(Box::from));
                self.reading.prompts = self.reading.prompts.saturating_add(1);
                self.note(Sign::Reply);
            }
        }
    }

    /// Before a kickoff, any sign of a person or of damage means that this is no run.
    pub fn note(&mut self, sign: Sign) {
        self.is_no_run = self.speaker == Speaker::Session && self.reading.routine.is_none();
        let sign = match sign.meaning() {
            Meaning::Engaged if self.is_no_run => Sign::OwnPrompt,
            Meaning::Damaged if self.is_no_run => Sign::DamagedStart,
            _ => sign,
        };
        if sign.meaning() == Meaning::Engaged && self.reading.last_before_reply.is_none() {
            self.reading.last_before_reply = self.last_answer.parse().ok().or(self.reading.began);
        }
        let signs = &mut self.reading.signs;
        if signs.iter().filter(|(seen, _)| *seen == sign).count() < MOST_OF_ONE_SIGN {
            signs.push((sign, self.line_number));
        }
    }

    /// A hook can refuse a kickoff, and a client can die before it starts on it.
    fn accept_queued_kickoff(&mut self) {
        if self.has_message || self.is_interactive || self.is_no_run {
            return;
        }
        if let Some((line_number, routine)) = self.queue.take_kickoff() {
            self.reading.routine = Some(routine);
            self.reading.signs.push((Sign::Kickoff, line_number));
            self.ending = Some((Sign::KickoffNeverArrived, line_number));
        }
    }

    pub fn finish(mut self) -> Reading {
        self.accept_queued_kickoff();
        // Where a prompt arrived, its queue line only echoes it.
        if let Some(line_number) = self.queue.first_unexplained_line()
            && self.reading.prompts == 0
            && !self.is_no_run
        {
            self.line_number = line_number;
            self.note(Sign::QueuedReply);
        }
        if !self.is_no_run {
            let unanswered =
                self.unanswered.map(|line_number| (Sign::UnansweredPrompt, line_number));
            self.reading.signs.extend(self.ending.or(unanswered));
            self.reading.is_blank = !self.has_message && self.reading.routine.is_none();
            self.reading.last_message = self.last_message.parse().ok();
        }
        self.reading
    }
}

/// Such as `rate_limit`. More could be words of an answer, which the history must not hold.
fn is_keyword(text: &&str) -> bool {
    text.len() <= 40 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The desktop app, Cowork included.
fn is_app(entrypoint: &str) -> bool {
    is_desktop(entrypoint) || entrypoint == "local-agent"
}
