//! The scheduled tasks that the data dirs know, from a task list or from a record.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::lists::ListedTask;
use super::record::Record;

/// By id.
pub type Tasks = HashMap<String, Task>;

pub struct Task {
    pub display_names: Arc<[String]>,
    pub state: TaskState,
}

/// Where accounts or data dirs disagree, the later one here holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TaskState {
    /// A one-off that has fired, or a task that has been deleted.
    Finished,
    Unknown,
    Paused,
    Active,
}

/// One data dir's task lists.
#[derive(Default)]
pub struct TaskLists {
    pub tasks: Vec<ListedTask>,
    pub has_list: bool,
    /// Something could not be read, or has a shape that we do not know.
    pub may_hide_tasks: bool,
}

pub fn add(tasks: &mut Tasks, lists: &TaskLists, records: &[Record], now: Timestamp) {
    let mut add_one = |id: &str, display_name: Option<&String>, state: TaskState| {
        let task =
            tasks.entry(id.to_owned()).or_insert(Task { display_names: Arc::default(), state });
        task.display_names = task.display_names.iter().chain(display_name).cloned().collect();
        task.state = task.state.max(state);
    };
    let mut only_in_records: HashSet<_> =
        records.iter().filter_map(|record| record.task.as_ref()).collect();
    for listed in &lists.tasks {
        if let Some(id) = &listed.id {
            only_in_records.remove(id);
            add_one(id, listed.display_name.as_ref(), TaskState::of(listed, now));
        }
    }
    let shows_deletion = lists.has_list
        && !lists.may_hide_tasks
        && lists.tasks.iter().all(|listed| listed.id.is_some());
    for id in only_in_records {
        add_one(id, None, if shows_deletion { TaskState::Finished } else { TaskState::Unknown });
    }
}

impl TaskState {
    pub fn of(listed: &ListedTask, now: Timestamp) -> Self {
        let is_past =
            listed.fire_at.as_f64().is_some_and(|fire_at| fire_at <= now.as_millisecond() as f64);
        if is_past && listed.cron_expression.is_null() {
            TaskState::Finished
        } else if listed.enabled == false {
            TaskState::Paused
        } else {
            TaskState::Active
        }
    }
}
