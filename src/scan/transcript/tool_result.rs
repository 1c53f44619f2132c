//! Finds a person in a tool's result: their answer, their refusal or their edit.

use super::outline::{Outline, ToolResult};
use crate::model::evidence::Sign;

/// How the result of a refused tool begins. Older clients have no other mark of a refusal.
const REFUSALS: [&str; 2] = ["User rejected tool use", "Error: The user doesn't want to proceed"];

/// The sign of a person in a line with a tool's result, if it has one.
pub fn sign_of_person(outline: &Outline) -> Option<Sign> {
    let text = outline.tool_use_result.text().unwrap_or_default();
    let is_refused = outline.permission_source() == Some("user_reject")
        || REFUSALS.iter().any(|refusal| text.starts_with(refusal));
    // Some clients log their own shutdown as a refusal.
    if is_refused && !outline.interrupted_by_shutdown.is_set() {
        return Some(Sign::Refusal);
    }
    let result = outline.tool_use_result.object();
    if outline.holds_persons_words.is_set() || result.is_some_and(is_answered) {
        return Some(Sign::Answer);
    }
    result?.user_modified.is_set().then_some(Sign::EditedChange)
}

/// Whether a person answered the model's questions. If they timed out with no answer, nobody did.
fn is_answered(result: &ToolResult) -> bool {
    let Some(answers) = result.answers else { return false };
    let is_empty = answers.get().split_whitespace().flat_map(str::chars).eq("{}".chars());
    !(is_empty && result.afk_timeout_ms.is_some())
}
