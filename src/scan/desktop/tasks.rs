//! The scheduled tasks that the data dirs know, from a task list or from a record.

use std::collections::HashMap;
use std::sync::Arc;

use super::lists::ListedTask;
use super::record::Record;

/// By id.
pub type Tasks = HashMap<String, Task>;

#[derive(Default)]
pub struct Task {
    pub display_names: Arc<[String]>,
}

pub(super) fn add(tasks: &mut Tasks, listed: &[ListedTask], records: &[Record]) {
    for listed in listed {
        let Some(id) = &listed.id else { continue };
        let task = tasks.entry(id.clone()).or_default();
        task.display_names =
            task.display_names.iter().chain(&listed.display_name).cloned().collect();
    }
    for id in records.iter().filter_map(|record| record.task.as_ref()) {
        if !tasks.contains_key(id) {
            tasks.insert(id.clone(), Task::default());
        }
    }
}
