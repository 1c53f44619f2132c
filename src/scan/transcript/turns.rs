//! A transcript as turns. This one model gives the outcome, the time, the answer and the text.
//!
//! - A *turn* runs from one prompt to the next.
//! - Its *closing answer* is its last message, if that is a text. A thought is no text.
//! - The routine's *own work* is the kickoff's turn and those that a machine began, up to the first
//!   turn that a person began.

use super::conversation::{Conversation, Role};
use super::outline::Outline;
use super::prompt::{Prompt, PromptKind};
use super::prose::Prose;
use super::voice::{self, Voice};
use crate::model::evidence::Sign;

/// Where a line is in its transcript.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub line_number: u64,
    pub offset: u64,
    pub time: Option<&'a str>,
}

/// What is known of the routine's own work, as if it ended with the latest line.
#[derive(Default)]
pub struct OwnWork {
    /// Why it has not finished, with the line that shows it.
    unfinished: Option<(Sign, u64)>,
    /// The line of a permission prompt that nobody answered.
    unanswered_prompt: Option<u64>,
    /// The keyword of the latest API error.
    pub api_error: Option<Box<str>>,
    pub is_interrupted: bool,
    /// Whether a person has begun a turn.
    pub is_over: bool,
    /// The time of its latest line. It is left unparsed, since only the last one matters.
    pub ended: String,
    first_closing_offset: Option<u64>,
    last_text_offset: Option<u64>,
}

impl OwnWork {
    /// Why it did not finish, with the line that shows it.
    pub fn failure(&self) -> Option<(Sign, u64)> {
        let api_error = self.unfinished.filter(|(sign, _)| *sign == Sign::ApiError);
        let unanswered = self.unanswered_prompt.map(|line| (Sign::UnansweredPrompt, line));
        api_error.or(unanswered).or(self.unfinished)
    }

    /// The byte offset of its first closing answer, or else of its last text.
    pub fn report_offset(&self) -> Option<u64> {
        self.first_closing_offset.or(self.last_text_offset)
    }
}

/// Why the model stopped writing a message.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    /// The line does not say. Some clients say so only in a message's last line, or never.
    Unstated,
    Done,
    ForTool,
    OutputLimit,
    Aborted,
    ApiError,
}

impl Stop {
    fn of(outline: &Outline) -> Stop {
        match outline.stop_reason() {
            _ if outline.is_api_error_message.is_set() => Stop::ApiError,
            _ if outline.is_aborted_mid_stream.is_set() => Stop::Aborted,
            Some("tool_use" | "pause_turn") => Stop::ForTool,
            Some("max_tokens" | "model_context_window_exceeded") => Stop::OutputLimit,
            Some(_) => Stop::Done,
            None => Stop::Unstated,
        }
    }
}

/// One message of the model. The client writes a line for each of its blocks.
#[derive(Clone, Copy)]
struct Message {
    /// The byte offset of its first line of text, if it has text.
    text_offset: Option<u64>,
    calls_tool: bool,
    stop: Stop,
}

impl Message {
    fn is_text(self) -> bool {
        self.text_offset.is_some() && !self.calls_tool
    }
}

/// The latest thing in the current turn.
#[derive(Clone, Copy, Default)]
enum Latest {
    #[default]
    Prompt,
    Message(Message),
    ToolResult,
    /// A person refused a tool.
    Refusal,
    /// The result of a tool that ends the turn, such as `StructuredOutput`.
    FinalResult,
}

#[derive(Clone, Copy, PartialEq)]
enum Beginner {
    Machine,
    Person,
}

/// Follows the turns of one transcript.
#[derive(Default)]
pub struct Turns {
    own: OwnWork,
    latest: Latest,
    /// The id that the lines of the latest message share.
    message_id: String,
    /// Who sent a note or a command, which begins a turn if the model answers it.
    may_begin: Option<Beginner>,
    /// Collects the text, if that is asked for.
    conversation: Option<Conversation>,
}

impl Turns {
    pub fn with_text(conversation: Conversation) -> Turns {
        let own = OwnWork { is_over: conversation.has_persons_turn, ..OwnWork::default() };
        Turns { own, conversation: Some(conversation), ..Turns::default() }
    }

    pub fn is_own_work_over(&self) -> bool {
        self.own.is_over
    }

    /// Begins the routine's own work. A later transcript of a run may begin with a copy of it.
    pub fn kickoff(&mut self, at: Position) {
        self.begin_turn(Beginner::Machine);
        self.own.is_over = false;
        self.note_progress(at);
    }

    pub fn prompt(&mut self, prompt: &Prompt, at: Position) {
        let sender =
            if prompt.voice == Voice::Machine { Beginner::Machine } else { Beginner::Person };
        match prompt.kind {
            PromptKind::MidTurn if !self.is_turn_finished() => {}
            PromptKind::Request | PromptKind::MidTurn => {
                self.begin_turn(sender);
                self.note_progress(at);
            }
            PromptKind::Note => self.may_begin = self.may_begin.or(Some(Beginner::Machine)),
            PromptKind::Command => self.may_begin = Some(Beginner::Person),
            // The client ran the command itself, so what the model says next is of the open turn.
            PromptKind::CommandOutput if !self.is_turn_finished() => self.may_begin = None,
            PromptKind::CommandOutput => {}
            PromptKind::Interruption => self.interrupt(sender, at),
        }
        if let (Some(conversation), Voice::Person) = (&mut self.conversation, prompt.voice) {
            conversation.add_reply(&voice::typed_words(&prompt.text), at.time, &prompt.uuid);
        }
    }

    /// Takes one line of a message of the model.
    pub fn message_line(&mut self, outline: &Outline, line: &str, at: Position) {
        let stop = Stop::of(outline);
        let is_same_id = outline.answer_id() == Some(&self.message_id);
        let is_same_message = is_same_id && self.may_begin.is_none() && stop != Stop::ApiError;
        let mut message = match self.latest {
            Latest::Message(message) if is_same_message => message,
            Latest::Message(message) if self.goes_on_after_limit(message, stop) => {
                self.may_begin = None;
                if let Some(conversation) = &mut self.conversation {
                    conversation.join_next_text();
                }
                Message { stop, ..message }
            }
            _ => self.begin_message(stop),
        };
        outline.answer_id().unwrap_or_default().clone_into(&mut self.message_id);
        let shape = outline.shape().unwrap_or_default();
        message.calls_tool |= shape.has_tool_call;
        if stop != Stop::Unstated {
            message.stop = stop;
        }
        if shape.has_text {
            message.text_offset.get_or_insert(at.offset);
            if let Some(conversation) = &mut self.conversation
                && let Some(prose) = Prose::parse(line)
            {
                let id = prose.uuid().or_else(|| outline.answer_id().map(Box::from));
                conversation.add_text(&prose.answer().unwrap_or_default(), at.time, id);
            }
        }
        self.latest = Latest::Message(message);
        if stop == Stop::ApiError && !self.own.is_over {
            self.own.api_error = outline.error.text().filter(is_keyword).map(Box::from);
        }
        self.note_progress(at);
    }

    pub fn tool_result(&mut self, outline: &Outline, is_refused: bool, at: Position) {
        self.end_message(false);
        self.may_begin = None;
        self.latest = match self.latest {
            // Tools that were called together each have a result, in any order.
            Latest::FinalResult => Latest::FinalResult,
            _ if outline.tool_ends_turn.is_set() => Latest::FinalResult,
            Latest::Refusal => Latest::Refusal,
            _ if is_refused => Latest::Refusal,
            _ => Latest::ToolResult,
        };
        if outline.tool_denial_unanswered.is_some() && !self.own.is_over {
            self.own.unanswered_prompt = Some(at.line_number);
        }
        // A refusal may come days later, and does not change when the routine ran.
        self.note_progress(Position { time: at.time.filter(|_| !is_refused), ..at });
    }

    /// Ends the last turn. `queued` are a person's prompts that may never have reached the model.
    /// The conversation is empty unless the text was asked for.
    pub fn finish<'a>(mut self, queued: impl Iterator<Item = &'a str>) -> (OwnWork, Conversation) {
        self.end_turn();
        if let Some(conversation) = &mut self.conversation {
            queued.for_each(|text| conversation.add_queued_reply(&voice::typed_words(text)));
        }
        let mut conversation = self.conversation.unwrap_or_default();
        conversation.has_persons_turn = self.own.is_over;
        (self.own, conversation)
    }

    /// After the output limit the client asks for the rest, which belongs to the same answer.
    fn goes_on_after_limit(&self, earlier: Message, stop: Stop) -> bool {
        earlier.stop == Stop::OutputLimit
            && stop != Stop::ApiError
            && self.may_begin != Some(Beginner::Person)
    }

    fn begin_message(&mut self, stop: Stop) -> Message {
        match self.may_begin {
            Some(beginner) => self.begin_turn(beginner),
            None => self.end_message(false),
        }
        Message { text_offset: None, calls_tool: false, stop }
    }

    fn begin_turn(&mut self, beginner: Beginner) {
        self.end_turn();
        self.own.is_over |= beginner == Beginner::Person;
        self.latest = Latest::Prompt;
        self.may_begin = None;
    }

    fn end_turn(&mut self) {
        self.end_message(true);
        if self.own.is_over {
            return;
        }
        self.own.is_interrupted |= matches!(self.latest, Latest::Refusal);
        let is_final_result = matches!(self.latest, Latest::FinalResult);
        if let Some(conversation) = self.conversation.as_mut().filter(|_| is_final_result) {
            conversation.note_final_result();
        }
    }

    /// Settles what the latest message was, now that it is known whether it was its turn's last.
    fn end_message(&mut self, is_last: bool) {
        let Latest::Message(message) = self.latest else { return };
        let is_closing = is_last && message.is_text();
        let role = match message.stop {
            _ if self.own.is_over => Role::FollowUp,
            Stop::ApiError if is_closing => Role::Error,
            _ if is_closing => Role::Report,
            _ => Role::Talk,
        };
        if !self.own.is_over {
            let closing_offset = message.text_offset.filter(|_| is_closing);
            self.own.first_closing_offset = self.own.first_closing_offset.or(closing_offset);
            self.own.last_text_offset = message.text_offset.or(self.own.last_text_offset);
        }
        if let Some(conversation) = &mut self.conversation {
            conversation.end_message(role);
        }
    }

    fn interrupt(&mut self, by: Beginner, at: Position) {
        if let Latest::Message(message @ Message { stop: Stop::Unstated, .. }) = &mut self.latest {
            message.stop = Stop::Aborted;
        }
        // If a command began the turn that was stopped, the turn before it is as it was.
        if self.may_begin == Some(Beginner::Person) {
            self.begin_turn(Beginner::Person);
        }
        if !self.is_turn_finished() && !self.own.is_over {
            self.own.is_interrupted |= by == Beginner::Person;
            self.own.unfinished.get_or_insert((Sign::NoClosingAnswer, at.line_number));
        }
    }

    fn is_turn_finished(&self) -> bool {
        match self.latest {
            Latest::Message(message) => {
                message.is_text() && matches!(message.stop, Stop::Done | Stop::Unstated)
            }
            Latest::FinalResult => true,
            Latest::Prompt | Latest::ToolResult | Latest::Refusal => false,
        }
    }

    /// Makes this line the latest of the routine's own work, unless that is over.
    fn note_progress(&mut self, at: Position) {
        if self.own.is_over {
            return;
        }
        let sign = match self.latest {
            Latest::Message(Message { stop: Stop::ApiError, .. }) => Sign::ApiError,
            _ => Sign::NoClosingAnswer,
        };
        self.own.unfinished = (!self.is_turn_finished()).then_some((sign, at.line_number));
        if let Some(time) = at.time {
            time.clone_into(&mut self.own.ended);
        }
        if let Some(conversation) = &mut self.conversation {
            conversation.ends_in_error = sign == Sign::ApiError;
        }
    }
}

/// Whether a text is a keyword such as `rate_limit`. Anything longer could be words of an answer,
/// which are never stored.
fn is_keyword(text: &&str) -> bool {
    text.len() <= 40 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
