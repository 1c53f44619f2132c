//! Tells the app's own `/compact` from a person's.
//!
//! When the context window fills up, the app sends a bare `/compact` and then a text that says so.
//! The command's lines are the same as if a person had typed it, so they are held until the next
//! prompt or answer shows whose they were.

use super::prompt::{Prompt, PromptKind};
use super::voice;

/// The most lines to hold. The client writes three: the command, a caveat and the output.
const MOST_HELD: usize = 5;

/// A bare `/compact` and its echoes, each with its line number.
#[derive(Default)]
pub struct HeldCompact(Vec<(u64, Prompt)>);

impl HeldCompact {
    /// Whether the prompt is an echo of the command that is held.
    pub fn is_echoed_by(&self, prompt: &Prompt) -> bool {
        let is_echo = matches!(prompt.kind, PromptKind::CommandOutput | PromptKind::Note)
            && voice::is_slash_command_echo(&prompt.text);
        is_echo && (1..MOST_HELD).contains(&self.0.len())
    }

    pub fn hold(&mut self, line_number: u64, prompt: Prompt) {
        self.0.push((line_number, prompt));
    }

    /// Takes out all that is held.
    pub fn take(&mut self) -> Vec<(u64, Prompt)> {
        std::mem::take(&mut self.0)
    }
}
