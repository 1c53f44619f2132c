//! Runs the real binary in scratch homes. `programs` keeps it away from the real one.

// These build and damage scratch folders. They still may not start a program by themselves, which
// `docs::only_the_sandbox_starts_programs` checks.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod app;
mod clearing;
mod config;
mod contract;
mod cowork;
mod desktop;
mod docs;
mod health;
#[allow(dead_code)]
mod home;
mod keeping;
mod misses;
mod output;
#[cfg(unix)]
mod permissions;
mod policy;
mod policy_edits;
mod programs;
mod retention;
mod runs;
mod sandbox;
#[cfg(unix)]
mod schedule;
mod sessions;
mod strays;
mod trash;
mod turns;
#[cfg(windows)]
mod windows;
