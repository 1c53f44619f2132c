//! What a run is.

pub mod evidence;
pub mod layout;
pub mod run;
pub mod usage;
