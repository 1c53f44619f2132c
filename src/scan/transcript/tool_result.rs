//! A tool's result is the machine's, unless it carries a person's answer, refusal or edit.

use super::outline::{Outline, ToolResult};
use super::prose::Prose;
use crate::evidence::Sign;

/// Older clients say that a tool was refused only in the result's text.
const REFUSALS: [&str; 2] = ["User rejected tool use", "Error: The user doesn't want to proceed"];

pub fn sign_of_person(outline: &Outline, line: &str) -> Option<Sign> {
    let result = outline.tool_use_result.as_ref();
    let says_refused = || {
        let text = Prose::parse(line).and_then(|prose| prose.tool_result()).unwrap_or_default();
        REFUSALS.iter().any(|refusal| text.starts_with(refusal))
    };
    let is_refused = outline.permission_source() == Some("user_reject")
        || (result.is_some_and(ToolResult::is_text) && says_refused());
    // Some clients log their own shutdown as a refusal.
    if is_refused && !outline.interrupted_by_shutdown.is_set() {
        return Some(Sign::Refusal);
    }
    if outline.holds_persons_words.is_set() {
        return Some(Sign::Answer);
    }
    match result?.flags() {
        None => Some(Sign::DamagedLine),
        Some(flags) if flags.answers.is_some() => Some(Sign::Answer),
        Some(flags) if flags.user_modified.is_set() => Some(Sign::EditedChange),
        Some(_) => None,
    }
}
