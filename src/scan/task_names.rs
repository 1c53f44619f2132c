//! The names in the app's task lists, for when a whole scan would be too much.

use std::collections::BTreeSet;

use anyhow::Result;

use super::desktop::tasks::TaskState;
use super::desktop::{self, lists};
use super::folders::{DataDir, Folders};
use crate::model::layout::{COWORK, RECORDS, TASK_LIST};
use crate::model::run::Source;
use crate::sys::exit::Exit;

/// A task that the app lists now.
pub struct ListedName {
    pub source: Source,
    pub id: String,
    pub display_name: Option<String>,
    pub state: TaskState,
}

/// Reads the task lists of Claude Code and of Cowork, and no record. A list that cannot be read is
/// passed over.
pub fn read(folders: &Folders) -> Vec<ListedName> {
    let mut names = Vec::new();
    for DataDir { path, .. } in &folders.data_dirs {
        for (source, folder) in [(Source::Code, RECORDS), (Source::Cowork, COWORK)] {
            let orgs = desktop::orgs(&path.join(folder), &mut Vec::new());
            let tasks =
                orgs.iter().filter_map(|org| lists::tasks(&org.join(TASK_LIST)).ok()?).flatten();
            names.extend(tasks.filter_map(|task| {
                let state = TaskState::of(&task, folders.now());
                Some(ListedName { source, id: task.id?, display_name: task.display_name, state })
            }));
        }
    }
    names
}

impl ListedName {
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.display_name.iter().chain([&self.id]).map(String::as_str)
    }
}

/// The routines that `--routine` means by these names. A routine's own name always means that
/// routine, and any other may be the one that the app shows now. `is_routine` tells the first kind.
pub fn routines_meant(
    typed: &[String],
    folders: &Folders,
    is_routine: impl Fn(&str) -> bool,
) -> Result<Vec<String>> {
    let listed = if typed.is_empty() { Vec::new() } else { read(folders) };
    let meant = |name: &String| {
        if is_routine(name) || listed.iter().any(|task| task.id == *name) {
            return Ok(name.clone());
        }
        let shown_so = listed.iter().filter(|task| task.display_name.as_ref() == Some(name));
        match Vec::from_iter(shown_so.map(|task| &task.id).collect::<BTreeSet<_>>())[..] {
            [] => Ok(name.clone()),
            [id] => Ok(id.clone()),
            [one, other, ..] => Err(Exit::Usage.because(format!(
                "the app shows both {one} and {other} as \"{name}\"; give one of those two names"
            ))),
        }
    };
    typed.iter().map(meant).collect()
}
