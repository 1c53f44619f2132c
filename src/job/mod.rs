//! Unattended sweeping.

pub mod diagnose;
pub mod format_change;
pub mod health;
pub mod installed;
pub mod last_sweep;
pub mod notifications;
pub mod notified;
pub mod notifier;
pub mod own_files;
pub mod scheduler;
pub mod waiter;
