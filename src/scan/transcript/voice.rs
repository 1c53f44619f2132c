//! Who a prompt's text is from. Whatever is not known to be a machine's is a person's.

use super::prose::ATTACHED;

/// The start of a kickoff.
pub const MARKER: &str = "<scheduled-task";
const REMINDER: &[&str] = &["system-reminder"];
/// The elements in which the client and the app wrap texts of their own.
const MACHINE_ELEMENTS: &[&str] = &[
    "system-reminder",
    "task-notification",
    "ci-monitor-event",
    "side-sessions-event",
    "cross-session-message",
    "agent-message",
];
/// The tags that are known to begin a person's prompt.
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
/// What the client puts before a message from another session.
const PEER_INTRODUCTION: &str = "Another Claude session sent a message:";
/// What the app says when it resumes a run. [`RESUME_REQUEST`] follows.
const APP_RESUMES: [&str; 4] = [
    "I hit my usage limit while you were working, but it has reset now.",
    "The app was quit while you were working.",
    "My computer went to sleep while you were working.",
    APP_COMPACTION,
];
const APP_COMPACTION: &str =
    "The context window filled up while you were working, so the conversation was compacted.";
pub const COMPACT: &str = "/compact";
const RESUME_REQUEST: &str = "Please continue from where you left off.";
/// The starts of the lines that older clients put after a task notification.
const NOTIFICATION_ENDINGS: [&str; 2] =
    ["Read the output file to retrieve", "Full transcript available at"];
const LONGEST_STOCK_TEXT: usize = 400;
/// The starts of the texts that the client writes because of something that a person did.
const ECHOES: [&str; 4] = [SLASH_COMMAND_ECHO, "<bash-stdout>", "<bash-stderr>", INTERRUPTION];
const SLASH_COMMAND_ECHO: &str = "<local-command-";
const INTERRUPTION: &str = "[Request interrupted by user";
/// The elements in which the client logs a slash command.
const COMMAND_ELEMENTS: &[&str] = &["command-name", "command-message", "command-args"];

/// Who a prompt is from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Voice {
    Machine,
    /// Not typed, but the result of something that a person did.
    Echo,
    Person,
}

/// Who a prompt is from, by its text alone.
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

/// Whether the app resumes a run with this text. It has to match word for word, since a person may
/// well begin a reply the same way.
fn is_app_resume(text: &str) -> bool {
    let Some(rest) = APP_RESUMES.iter().find_map(|start| text.strip_prefix(start)) else {
        return false;
    };
    let rest = rest.trim_start();
    skip_elements(rest.strip_prefix(RESUME_REQUEST).unwrap_or(rest), REMINDER).is_empty()
}

/// Whether the app says with this text that it has compacted the conversation.
pub fn is_app_compaction(text: &str) -> bool {
    let text = skip_elements(text, REMINDER);
    text.starts_with(APP_COMPACTION) && is_app_resume(text)
}

/// Whether the text is `/compact` and nothing else, as typed or as the client logs it.
pub fn is_bare_compact(text: &str) -> bool {
    let is_only_command = || skip_elements(text, COMMAND_ELEMENTS).is_empty();
    text.trim() == COMPACT || (is_only_command() && typed_command(text).as_deref() == Some(COMPACT))
}

/// Whether the text is a slash command or a shell escape.
pub fn is_command(text: &str) -> bool {
    let text = skip_elements(text, REMINDER);
    text.starts_with("<command-") || text.starts_with("<bash-") || text == COMPACT
}

pub fn is_slash_command_echo(text: &str) -> bool {
    text.starts_with(SLASH_COMMAND_ECHO)
}

pub fn is_interruption(text: &str) -> bool {
    skip_elements(text, REMINDER).starts_with(INTERRUPTION)
}

/// Whether a Stop hook sends the model back to work with this text.
pub fn is_stop_hook_feedback(text: &str) -> bool {
    text.starts_with("Stop hook feedback:")
}

/// A person's prompt as they typed it, without what the client put around it.
pub fn typed_words(text: &str) -> String {
    let mut text = skip_elements(text, REMINDER);
    if let Some(at) =
        text.find("<system-reminder>").filter(|&at| skip_elements(&text[at..], REMINDER).is_empty())
    {
        text = text[..at].trim_end();
    }
    let command = is_command(text).then(|| typed_command(text)).flatten();
    command.unwrap_or_else(|| text.replace(ATTACHED, "[attachment]"))
}

/// A slash command or a shell escape, from the elements in which the client logs it.
fn typed_command(text: &str) -> Option<String> {
    let inside = |name: &str| {
        let after_tag = text.split_once(&format!("<{name}>"))?.1;
        Some(after_tag.split_once(&format!("</{name}>"))?.0.trim())
    };
    if let Some(command) = inside("bash-input") {
        return Some(format!("! {command}"));
    }
    let (name, arguments) = (inside("command-name")?, inside("command-args").unwrap_or_default());
    Some(format!("{name} {arguments}").trim_end().to_owned())
}

/// Whether the text is one short line with only reminders after it, as the client's own texts are.
/// Anything more was added by a person.
fn is_short(text: &str) -> bool {
    let (own, after) = text.split_at(text.find("<system-reminder>").unwrap_or(text.len()));
    own.len() <= LONGEST_STOCK_TEXT
        && !own.trim().contains('\n')
        && skip_elements(after, REMINDER).is_empty()
}

/// Whether words follow the kickoff's tag with no closing tag. The app always closes a kickoff, so
/// this may be a person's question about the tag.
pub fn runs_on_unclosed(kickoff: &str) -> bool {
    !kickoff.contains("</scheduled-task>") && !kickoff.trim_end().ends_with('>')
}

/// The tag with which the text begins, if it is not a known one. If the app begins to inject a new
/// kind of text, every run seems to have a reply with that tag.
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

/// The routine's name, if the text is a kickoff with only `<system-reminder>`s around it. One that
/// is never closed passes too; see [`runs_on_unclosed`].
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
