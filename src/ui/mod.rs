//! How output reaches a terminal, a pipe or a log, and the wording that several commands share.
//!
//! A command prints its result with [`console::Console::emit`], which fills either a JSON document
//! or a page of text.

pub mod console;
pub mod escape;
pub mod faults;
pub mod findings;
pub mod job_words;
pub mod json;
pub mod markdown;
pub mod notes;
pub mod page;
pub mod plan_json;
pub mod plan_text;
pub mod policy_words;
pub mod reasons;
pub mod run_words;
pub mod table;
pub mod undo_time;
pub mod words;
