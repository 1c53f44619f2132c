//! Transcripts in shapes beyond the recorded ones, and the lines that they are built from.

mod endings;
mod people;

use serde_json::{Value, json};

use super::*;

const KICKOFF: &str = "<scheduled-task name=\"r\" file=\"f\">\nCheck.\n</scheduled-task>";
const REMINDER: &str = "<system-reminder>note</system-reminder>";

fn user(content: impl Into<Value>, mut fields: Value) -> String {
    fields["type"] = json!("user");
    fields["message"] = json!({"content": content.into()});
    fields.to_string()
}

fn said(content: impl Into<Value>) -> String {
    user(content, json!({}))
}

fn queued(content: impl Into<Value>) -> String {
    json!({"type": "queue-operation", "operation": "enqueue", "content": content.into()})
        .to_string()
}

fn mid_turn(mode: &str, prompt: impl Into<Value>) -> String {
    let attachment =
        json!({"type": "queued_command", "commandMode": mode, "prompt": prompt.into()});
    json!({"type": "attachment", "attachment": attachment}).to_string()
}

fn result(fields: Value) -> String {
    user(json!([{"type": "tool_result", "content": "<command-name>x"}]), fields)
}

fn reading(bytes: impl AsRef<[u8]>) -> Reading {
    read(io::Cursor::new(bytes), Speaker::Session, Detail::Evidence, &mut Vec::new()).unwrap()
}

fn after_kickoff(lines: &[String]) -> String {
    [&[queued(KICKOFF), said(KICKOFF)], lines].concat().join("\n")
}
