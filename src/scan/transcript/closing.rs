//! A run's answer and summary, read from the path of its transcript.

use std::path::Path;

use super::Conversation;
pub use super::summary::first_line;
use crate::sys::files;

/// The closing answers of the routine's own work. `None` if it said nothing, or cannot be read.
pub fn closing_answer(transcript: &Path) -> Option<String> {
    report(transcript)?.answer()
}

/// One line that stands for the routine's own work.
pub fn summary(transcript: &Path) -> Option<String> {
    report(transcript)?.summary()
}

fn report(transcript: &Path) -> Option<Conversation> {
    super::read_report(files::open(transcript).ok()?, 0, &mut Vec::new()).ok()
}
