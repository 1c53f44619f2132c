//! The lists beside the app's records: its tasks, its sidebar, its unsent messages and its
//! worktrees.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::sys::files::{self, Stamp};

/// The lists that can protect a run, each with its stamp from before it was read.
#[derive(Default)]
pub struct ReadLists(Vec<(PathBuf, Option<Stamp>)>);

impl ReadLists {
    pub(super) fn add(&mut self, list: &Path) {
        self.0.push((list.to_owned(), files::target_stamp(list)));
    }

    pub fn first_changed(&self) -> Option<&Path> {
        self.0
            .iter()
            .find(|(list, stamp)| files::target_stamp(list) != *stamp)
            .map(|(list, _)| &**list)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedTask {
    pub id: Option<String>,
    pub display_name: Option<String>,
    /// `<Claude folder>/scheduled-tasks/<id>/SKILL.md`
    pub file_path: Option<PathBuf>,
    pub notify_session_id: Option<String>,
    #[serde(default)]
    pub enabled: Value,
    #[serde(default)]
    pub cron_expression: Value,
    /// For a one-off task, in milliseconds.
    #[serde(default)]
    pub fire_at: Value,
}

/// Reads an org's `scheduled-tasks.json`. Returns `None` if there is no list.
pub fn tasks(path: &Path) -> io::Result<Option<Vec<ListedTask>>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct List {
        scheduled_tasks: Option<Vec<ListedTask>>,
    }
    Ok(files::read_json::<List>(path)?.and_then(|list| list.scheduled_tasks))
}

/// The ids of the sessions that a person has singled out in the app's sidebar.
#[derive(Default)]
pub struct Sidebar {
    pub pinned: Vec<String>,
    pub grouped: Vec<String>,
}

/// Reads the sidebar from `claude_desktop_config.json`. That file can hold API keys, so nothing
/// else is taken from it.
pub fn sidebar(path: &Path) -> io::Result<Sidebar> {
    #[derive(Deserialize)]
    struct Config {
        preferences: Option<Preferences>,
    }
    #[derive(Deserialize)]
    struct Preferences {
        #[serde(rename = "epitaxyPrefs")]
        sidebar: Option<Stored>,
    }
    /// By the ids of sessions, the group of each.
    type Assignments = HashMap<String, Option<IgnoredAny>>;
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Stored {
        #[serde(rename = "starred-local-code-sessions")]
        starred: Option<Vec<String>>,
        #[serde(rename = "dframe-local-slice")]
        slice: Option<Slice>,
        #[serde(rename = "dframe-local-slice.pinnedOrder")]
        flat_order: Option<Vec<String>>,
        #[serde(rename = "dframe-local-slice.customGroupAssignments")]
        flat_assignments: Option<Assignments>,
        #[serde(rename = "dframe-group-scopes")]
        scopes: Option<HashMap<String, Option<Scope>>>,
        #[serde(rename = "dframe-code-sections")]
        sections: Value,
    }
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Slice {
        pinned_order: Option<Vec<String>>,
        custom_group_assignments: Option<Assignments>,
    }
    #[derive(Deserialize)]
    struct Scope {
        assignments: Option<Assignments>,
    }

    let config = files::read_json::<Config>(path)?;
    let stored = config.and_then(|config| config.preferences?.sidebar).unwrap_or_default();
    let slice = stored.slice.unwrap_or_default();
    let pinned =
        [stored.starred, slice.pinned_order, stored.flat_order].into_iter().flatten().flatten();

    let in_scopes = stored.scopes.into_iter().flatten().map(|(_, scope)| scope?.assignments);
    let assignments = in_scopes.chain([slice.custom_group_assignments, stored.flat_assignments]);
    let assigned = assignments.flatten().flatten().filter_map(|(id, group)| group.map(|_| id));
    let manual =
        all_within(&stored.sections).into_iter().filter(|section| section["kind"] == "manual");
    let members = manual
        .flat_map(|section| all_within(&section["members"]))
        .filter_map(|member| Some(member.as_str()?.to_owned()));

    // An id may follow its kind, as in `code:local_…`.
    let bare = |id: String| id.rsplit(':').next().unwrap_or_default().to_owned();
    Ok(Sidebar {
        pinned: pinned.map(bare).collect(),
        grouped: assigned.chain(members).map(bare).collect(),
    })
}

/// Whether a file in `waiting-input/` holds a message. Only an empty list shows that it does not.
pub fn has_unsent_message(path: &Path) -> io::Result<bool> {
    #[derive(Deserialize)]
    struct Waiting {
        entries: Option<Vec<IgnoredAny>>,
    }
    let waiting = files::read_json::<Waiting>(path)?;
    Ok(waiting.is_some_and(|waiting| waiting.entries.is_none_or(|entries| !entries.is_empty())))
}

/// A value and all that it holds at any depth, for lists whose exact nesting is not known.
fn all_within(value: &Value) -> Vec<&Value> {
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    let inner = fields.chain(value.as_array().into_iter().flatten());
    inner.flat_map(all_within).chain([value]).collect()
}

/// Reads `git-worktrees.json`, which gives each worktree with the id of the record that holds it.
/// Worktrees are only reported, so a file that cannot be read counts as empty.
pub fn worktrees(path: &Path) -> Vec<(String, PathBuf)> {
    let list: Value = files::read_json(path).ok().flatten().unwrap_or_default();
    let lease = |value: &Value| {
        Some((value["leasedBy"].as_str()?.to_owned(), value["path"].as_str()?.into()))
    };
    all_within(&list).into_iter().filter_map(lease).collect()
}
