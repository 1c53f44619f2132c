//! A tool's result is the machine's, unless it carries a person's answer, refusal or edit.

use super::outline::Outline;
use crate::model::evidence::Sign;

/// Older clients say that a tool was refused only in the result's text.
const REFUSALS: [&str; 2] = ["User rejected tool use", "Error: The user doesn't want to proceed"];

pub fn sign_of_person(outline: &Outline) -> Option<Sign> {
    let text = outline.tool_use_result.text().unwrap_or_default();
    let is_refused = outline.permission_source() == Some("user_reject")
        || REFUSALS.iter().any(|refusal| text.starts_with(refusal));
    // Some clients log their own shutdown as a refusal.
    if is_refused && !outline.interrupted_by_shutdown.is_set() {
        return Some(Sign::Refusal);
    }
    let result = outline.tool_use_result.object();
    if outline.holds_persons_words.is_set() || result.is_some_and(|result| result.answers.is_some())
    {
        return Some(Sign::Answer);
    }
    result?.user_modified.is_set().then_some(Sign::EditedChange)
}
