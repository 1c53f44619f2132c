//! Reads and writes `names.json`, which has the names that routines have had.

use anyhow::Result;

use crate::model::run::Run;
use crate::plan::names::NotedNames;
use crate::scan::folders::Folders;
use crate::scan::task_names;
use crate::sys::files::Problem;
use crate::sys::lock::Lock;
use crate::sys::own_dir::{self, OwnDir};

/// The usual advice for a damaged file is to move it away, which here would end some protection.
const WHAT_IT_HOLDS: &str = "It has the former names of routines. Without it, the config protects \
                             them only by today's names, so check those first";

pub fn read(own: &OwnDir) -> Result<NotedNames, Problem> {
    match own_dir::read(&own.names()) {
        Ok(noted) => Ok(noted.unwrap_or_default()),
        Err(problem) if problem.is_denial() => Err(problem),
        Err(problem) => {
            Err(Problem::new(&problem.path, format!("{}. {WHAT_IT_HOLDS}", problem.cause)))
        }
    }
}

/// Adds the names of all listed tasks, Cowork's included, and of these runs to those that were read
/// `before`, if that changes anything.
pub fn add(_held: &Lock, folders: &Folders, before: &NotedNames, runs: &[Run]) -> Result<()> {
    let mut after = before.clone();
    after.add(&task_names::read(folders), runs, folders.now());
    if after == *before { Ok(()) } else { own_dir::write(&folders.own().names(), after) }
}
