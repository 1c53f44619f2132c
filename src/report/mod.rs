//! Text and JSON, rendered from the same values. Nothing here reads or changes a file.

pub mod console;
pub mod explain;
mod fold;
pub mod health;
pub mod notes;
pub mod plan;
pub mod reasons;
pub mod retention;
pub mod rows;
pub mod schedule;
pub mod status;
pub mod sweep;
pub mod trash;
pub mod words;
