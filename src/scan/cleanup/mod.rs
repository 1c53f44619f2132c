//! A model of Claude Code's own cleanup. It feeds warnings, and never decides what a sweep takes.

pub mod edit;
pub mod expiry;
pub mod settings;
