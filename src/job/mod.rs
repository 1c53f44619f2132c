//! Unattended sweeping: the job in each system's scheduler, the sweep that waits for the app, how
//! the last sweep went, and the faults and notifications that follow. Any sentence that is stored
//! or sent here is passed in by `commands/`.

pub mod fault;
pub mod format_change;
pub mod health;
pub mod installed;
pub mod last_sweep;
pub mod notifications;
pub mod notifier;
pub mod plan_faults;
pub mod scheduler;
pub mod stuck_pile;
pub mod waiter;
