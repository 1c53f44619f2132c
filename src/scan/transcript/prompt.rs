//! A prompt: any text that is sent to the model, by a person or by a machine.

use super::outline::Outline;
use super::voice::{self, Voice};

/// A prompt, with who it is from and what it does to the turns.
pub struct Prompt {
    pub text: String,
    pub voice: Voice,
    pub kind: PromptKind,
    /// The `uuid` of its line.
    pub uuid: Option<Box<str>>,
}

/// What a prompt does to the turns.
#[derive(Clone, Copy, PartialEq)]
pub enum PromptKind {
    /// It begins a turn, and the model owes it an answer.
    Request,
    /// It arrived while the model worked, and joins the turn unless that has ended.
    MidTurn,
    /// The client's own note to the model. It begins a turn only if the model answers it.
    Note,
    /// A slash command or a shell escape. It begins a turn only if the model answers it.
    Command,
    /// What such a command printed.
    CommandOutput,
    /// The client's mark that the turn was stopped.
    Interruption,
}

impl Prompt {
    /// The prompt in a `user` line.
    pub fn of_user_line(outline: &Outline, text: String, uuid: Option<Box<str>>) -> Prompt {
        let by_text = voice::voice(&text);
        let is_by_system = is_by_system(outline, &text);
        let is_marked_machine =
            outline.is_meta.is_set() || is_by_system || outline.host_says_not_typed.is_set();
        let is_shutdown = by_text == Voice::Echo && outline.interrupted_by_shutdown.is_set();
        let voice = match outline.origin() {
            // A message from a chat channel is a person's, though the client relays it.
            Some("channel") => Voice::Person,
            _ if is_marked_machine || is_shutdown => Voice::Machine,
            _ => by_text,
        };
        let is_note = outline.is_meta.is_set()
            && voice == Voice::Machine
            && !is_by_system
            && !voice::is_stop_hook_feedback(&text);
        let kind = if is_note {
            PromptKind::Note
        } else if outline.shape().is_some_and(|shape| shape.has_tool_result) {
            PromptKind::MidTurn
        } else if voice::is_interruption(&text) {
            PromptKind::Interruption
        } else if by_text == Voice::Echo {
            PromptKind::CommandOutput
        } else if voice == Voice::Person && voice::is_command(&text) {
            PromptKind::Command
        } else {
            PromptKind::Request
        };
        Prompt { text, voice, kind, uuid }
    }
}

/// Whether the client says that the prompt is its own: a timer's tick, or a notification.
pub fn is_by_system(outline: &Outline, text: &str) -> bool {
    outline.prompt_source.as_deref() == Some("system")
        || (outline.origin() == Some("task-notification") && voice::is_notification(text))
}
