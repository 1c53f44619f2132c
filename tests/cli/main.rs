//! Runs the real binary in scratch homes. `programs` keeps it away from the real one.

// These build and damage scratch folders. They still may not start a program by themselves, which
// `docs::only_the_sandbox_starts_programs` checks.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

// The harness and shared helpers.
mod app_isolation;
#[allow(dead_code)]
mod home;
mod programs;
mod sandbox;
#[cfg(unix)]
mod schedule_helpers;
mod setups;
#[cfg(windows)]
mod windows_helpers;

// The tests, by subject.
mod app_detection;
mod architecture;
mod claude_folder;
mod config;
mod cowork;
mod data_dirs;
mod desktop_records;
mod docs;
mod explain;
mod failing_routines;
mod faults;
mod forks;
mod former_names;
mod ghosts;
mod history;
mod keep;
mod last_good_run;
mod live_sessions;
mod locking;
mod log;
mod near_misses;
#[cfg(unix)]
mod notifications;
mod older_versions;
mod output;
#[cfg(unix)]
mod permissions;
mod policy;
mod policy_edits;
mod purge;
mod python_compatibility;
mod reports;
mod restore;
mod retention;
mod routine_names;
mod run_dates;
mod run_files;
mod run_ids;
mod runs;
#[cfg(unix)]
mod schedule_faults;
#[cfg(unix)]
mod schedule_install;
#[cfg(unix)]
mod schedule_options;
#[cfg(unix)]
mod schedule_remove;
mod stats;
mod stray_files;
mod stuck_pile;
mod sync_copies;
mod transcripts;
mod trash;
mod unreadable_records;
mod waiting;
#[cfg(windows)]
mod windows_drives;
#[cfg(windows)]
mod windows_held_files;
#[cfg(windows)]
mod windows_lockfile;
#[cfg(windows)]
mod windows_schedule;
mod worktrees;
