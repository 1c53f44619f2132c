//! Predicts what Claude Code's own cleanup will delete, and edits the setting that controls it. The
//! prediction feeds warnings, and never decides what a sweep takes.

pub mod edit;
pub mod expiry;
pub mod settings;
