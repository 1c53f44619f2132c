//! What the operating system provides: the time, the environment, files, processes and other
//! programs. Our own folder and its lock are here too, since every other module may need them.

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
