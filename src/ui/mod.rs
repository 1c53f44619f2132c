//! Text and JSON, rendered from the same values. Nothing here reads or changes a file, and
//! nothing that it returns steers a command.

pub mod console;
mod escape;
pub mod explain;
pub mod findings;
mod fold;
pub mod health;
mod invocation;
pub mod plan;
pub mod plan_json;
pub mod policy;
pub mod reasons;
pub mod restore;
pub mod retention;
mod run_line;
pub mod runs;
pub mod scan;
pub mod schedule;
pub mod stats;
pub mod status;
pub mod sweep;
mod table;
pub mod trash;
mod wording;
mod words;
