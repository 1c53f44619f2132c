//! The lists beside the app's records: its tasks, its pins and its worktrees.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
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

/// From an org's `scheduled-tasks.json`. `None` if there is no list.
pub fn tasks(path: &Path) -> io::Result<Option<Vec<ListedTask>>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct List {
        scheduled_tasks: Option<Vec<ListedTask>>,
    }
    Ok(files::read_json::<List>(path)?.and_then(|list| list.scheduled_tasks))
}

/// From `claude_desktop_config.json`. That file can hold API keys, so only the pins are taken.
pub fn pins(path: &Path) -> io::Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Config {
        preferences: Option<Preferences>,
    }
    #[derive(Deserialize)]
    struct Preferences {
        #[serde(rename = "epitaxyPrefs")]
        pins: Option<Pins>,
    }
    #[derive(Deserialize)]
    struct Pins {
        #[serde(rename = "starred-local-code-sessions")]
        starred: Option<Vec<String>>,
        #[serde(rename = "dframe-local-slice")]
        slice: Option<Slice>,
        #[serde(rename = "dframe-local-slice.pinnedOrder")]
        flat_order: Option<Vec<String>>,
    }
    #[derive(Deserialize)]
    struct Slice {
        #[serde(rename = "pinnedOrder")]
        order: Option<Vec<String>>,
    }
    let pins = files::read_json::<Config>(path)?.and_then(|config| config.preferences?.pins);
    let lists =
        pins.map(|pins| [pins.starred, pins.slice.and_then(|slice| slice.order), pins.flat_order]);
    let ids = lists.into_iter().flatten().flatten().flatten();
    // An id may follow its kind, as in `code:local_…`.
    Ok(ids.map(|id| id.rsplit(':').next().unwrap_or_default().to_owned()).collect())
}

/// From `git-worktrees.json`: each record's id with the worktree that it holds. They are only
/// reported, so a file that cannot be read gives none.
pub fn worktrees(path: &Path) -> Vec<(String, PathBuf)> {
    fn collect(value: &Value, leases: &mut Vec<(String, PathBuf)>) {
        if let (Some(id), Some(path)) = (value["leasedBy"].as_str(), value["path"].as_str()) {
            leases.push((id.to_owned(), path.into()));
        }
        let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
        fields
            .chain(value.as_array().into_iter().flatten())
            .for_each(|inner| collect(inner, leases));
    }
    let mut leases = Vec::new();
    collect(&files::read_json(path).ok().flatten().unwrap_or_default(), &mut leases);
    leases
}
