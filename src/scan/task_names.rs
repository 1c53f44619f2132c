//! The names in the app's task lists, for when a whole scan would be too much.

use super::desktop::{self, lists};
use super::folders::{DataDir, Folders};
use crate::model::layout::{COWORK, RECORDS, TASK_LIST};
use crate::model::run::Source;

/// A task that the app lists now.
pub struct ListedName {
    pub source: Source,
    pub id: String,
    pub display_name: Option<String>,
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
                Some(ListedName { source, id: task.id?, display_name: task.display_name })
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
