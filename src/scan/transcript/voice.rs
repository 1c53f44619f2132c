//! Who a prompt's text is from. Whatever is not known to be a machine's is a person's.

use super::prose::ATTACHED;

pub const MARKER: &str = "<scheduled-task";
const REMINDER: &[&str] = &["system-reminder"];
const MACHINE_ELEMENTS: &[&str] = &[
    "system-reminder",
    "task-notification",
    "ci-monitor-event",
    "side-sessions-event",
    "cross-session-message",
    "agent-message",
];
const PERSONS_TAGS: [&str; 7] = [
    "command-name",
    "command-message",
    "command-args",
    "bash-input",
    "pasted_content",
    "launch-selected-element",
    "create-pr-command",
];
const LONGEST_TAG: usize = 60;
const PEER_INTRODUCTION: &str = "Another Claude session sent a message:";
/// The app sends one of these, followed by [`RESUME_REQUEST`].
const APP_RESUMES: [&str; 2] = [
    "I hit my usage limit while you were working, but it has reset now.",
    "The app was quit while you were working.",
];
const RESUME_REQUEST: &str = "Please continue from where you left off.";
/// Older clients put one of these after a task notification.
const NOTIFICATION_ENDINGS: [&str; 2] =
    ["Read the output file to retrieve", "Full transcript available at"];
const LONGEST_STOCK_TEXT: usize = 400;
const ECHOES: [&str; 4] =
    ["<local-command-", "<bash-stdout>", "<bash-stderr>", "[Request interrupted by user"];

#[derive(Debug, PartialEq)]
pub enum Voice {
    Machine,
    /// Not typed, but the result of something that a person did.
    Echo,
    Person,
}

pub fn voice(text: &str) -> Voice {
    let text = skip_elements(text, REMINDER);
    let unintroduced = text.strip_prefix(PEER_INTRODUCTION).unwrap_or(text);
    let rest = skip_elements(unintroduced, MACHINE_ELEMENTS);
    let is_ending =
        NOTIFICATION_ENDINGS.iter().any(|start| rest.starts_with(start)) && is_short(rest);
    // The client adds "Tool loaded." beside the result of a tool search.
    if matches!(rest, "" | "Tool loaded.")
        || is_app_resume(text)
        || (is_notification(text) && is_ending)
    {
        Voice::Machine
    } else if ECHOES.iter().any(|start| text.starts_with(start)) {
        Voice::Echo
    } else {
        Voice::Person
    }
}

/// Word for word: a person may well begin a reply the same way.
fn is_app_resume(text: &str) -> bool {
    let Some(rest) = APP_RESUMES.iter().find_map(|start| text.strip_prefix(start)) else {
        return false;
    };
    let rest = rest.trim_start();
    skip_elements(rest.strip_prefix(RESUME_REQUEST).unwrap_or(rest), REMINDER).is_empty()
}

/// A stock text is one short line, with only reminders after it. More is someone adding to it.
fn is_short(text: &str) -> bool {
    let (own, after) = text.split_at(text.find("<system-reminder>").unwrap_or(text.len()));
    own.len() <= LONGEST_STOCK_TEXT
        && !own.trim().contains('\n')
        && skip_elements(after, REMINDER).is_empty()
}

/// The app always closes a kickoff. One that runs on unclosed may be a question about the tag.
pub fn runs_on_unclosed(kickoff: &str) -> bool {
    !kickoff.contains("</scheduled-task>") && !kickoff.trim_end().ends_with('>')
}

/// If the app begins to inject a new kind of text, every run seems to have a reply with its tag.
pub fn unknown_tag(text: &str) -> Option<&str> {
    let rest = skip_elements(text, MACHINE_ELEMENTS).strip_prefix('<')?;
    let end = rest
        .find(|character: char| !character.is_ascii_alphanumeric() && !"-_".contains(character))?;
    let (tag, after) = rest.split_at(end);
    let is_tag = (1..=LONGEST_TAG).contains(&tag.len()) && after.starts_with(['>', ' ', '\n', '/']);
    (is_tag && !PERSONS_TAGS.contains(&tag)).then_some(tag)
}

pub fn is_notification(text: &str) -> bool {
    skip_elements(text, REMINDER).starts_with("<task-notification>")
}

/// The routine's name, if the text is a kickoff with nothing but reminders around it.
pub fn kickoff_name(text: &str) -> Option<&str> {
    let rest = skip_elements(text, REMINDER).strip_prefix(MARKER)?;
    let rest = rest.strip_prefix(char::is_whitespace)?.trim_start();
    let (name, rest) = rest.strip_prefix("name=\"")?.split_once('"')?;
    let rest = rest.split_once('>')?.1;
    let after = rest.rsplit_once("</scheduled-task>").map_or("", |(_, after)| after);
    let alone = skip_elements(after, REMINDER).is_empty() && !text.contains(ATTACHED);
    (alone && !name.is_empty()).then_some(name)
}

/// The text after any whole elements of these names at its start.
fn skip_elements<'a>(mut text: &'a str, names: &[&str]) -> &'a str {
    let after_element = |text: &'a str, name: &str| {
        let inside = text.strip_prefix('<')?.strip_prefix(name)?.strip_prefix(['>', ' ', '\n'])?;
        Some(inside.split_once(&format!("</{name}>"))?.1)
    };
    while let Some(rest) = names.iter().find_map(|name| after_element(text.trim_start(), name)) {
        text = rest;
    }
    text.trim()
}
