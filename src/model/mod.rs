//! The types that all other modules share: a run, its figures, the evidence about it, and which
//! file names are its own. Nothing here reads or writes a file.

pub mod evidence;
pub mod figures;
pub mod layout;
pub mod run;
pub mod usage;
