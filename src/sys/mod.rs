//! What the system provides: time, files, processes and other programs.

pub mod clock;
pub mod disk;
pub mod environment;
pub mod exit;
pub mod files;
pub mod lock;
pub mod own_dir;
pub mod processes;
pub mod program;
pub mod quote;
pub mod suggest;
pub mod user_files;
