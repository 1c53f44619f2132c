//! The names that routines have had. A task can be renamed or deleted in the app at any time, and
//! a rule that was written for its old name must go on protecting its runs.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::run::{Run, Source};
use crate::scan::desktop::tasks::TaskState;
use crate::scan::task_names::ListedName;

/// What has been noted of each routine, by the name in its kickoffs or the id of its task.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct NotedNames {
    code: BTreeMap<String, Noted>,
    cowork: BTreeMap<String, Noted>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
struct Noted {
    /// The other names that it has had.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    names: BTreeSet<String>,
    /// When the app last listed it as a task that could run again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    listed_at: Option<Timestamp>,
}

impl NotedNames {
    /// Adds the names of the tasks that the app lists, and those of these runs.
    pub fn add(&mut self, listed: &[ListedName], runs: &[Run], now: Timestamp) {
        for task in listed {
            let noted = self.note(task.source, &task.id, task.names());
            if matches!(task.state, TaskState::Active | TaskState::Paused) {
                noted.listed_at = Some(now);
            }
        }
        let mut seen = HashSet::new();
        for run in runs.iter().filter(|run| seen.insert((run.source, &run.routine, &run.task))) {
            self.note(run.source, &run.routine, run.names());
        }
    }

    fn note<'a>(
        &mut self,
        source: Source,
        routine: &str,
        names: impl Iterator<Item = &'a str>,
    ) -> &mut Noted {
        let routines = match source {
            Source::Code => &mut self.code,
            Source::Cowork => &mut self.cowork,
        };
        let noted = routines.entry(routine.to_owned()).or_default();
        noted.names.extend(names.filter(|name| *name != routine).map(str::to_owned));
        noted
    }

    /// The other names that this routine has had.
    pub fn of(&self, source: Source, routine: &str) -> impl Iterator<Item = &str> + Clone {
        self.get(source, routine).into_iter().flat_map(|noted| &noted.names).map(String::as_str)
    }

    /// Every name that any routine has had.
    pub fn all(&self) -> impl Iterator<Item = &str> + Clone {
        let routines = self.code.iter().chain(&self.cowork);
        routines
            .flat_map(|(routine, noted)| noted.names.iter().chain([routine]))
            .map(String::as_str)
    }

    /// Whether a routine has had this as its own name.
    pub fn has_routine(&self, name: &str) -> bool {
        self.code.contains_key(name) || self.cowork.contains_key(name)
    }

    pub(super) fn listed_at(&self, source: Source, task: &str) -> Option<Timestamp> {
        self.get(source, task)?.listed_at
    }

    fn get(&self, source: Source, routine: &str) -> Option<&Noted> {
        match source {
            Source::Code => self.code.get(routine),
            Source::Cowork => self.cowork.get(routine),
        }
    }
}
