//! What is running now: the desktop app, and the sessions that a process has open.

pub mod app;
pub mod processes;
pub mod registry;
pub mod watch;
