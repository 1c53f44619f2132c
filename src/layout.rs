//! Which names in Claude's folders belong to which session.
//!
//! The scan finds files with these rules and a manifest is checked against them, so nothing that
//! they do not name is ever moved.

use std::path::Path;

use crate::run::FileKind;

pub const PROJECTS: &str = "projects";
pub const UPLOADS: &str = "uploads";
/// Folders of the Claude folder that hold side files of many sessions.
pub const SIDE_FOLDERS: [&str; 7] =
    ["file-history", "session-env", "tasks", "image-cache", UPLOADS, "debug", "todos"];
/// The folder of a data dir that holds the app's records, as `<account>/<org>/<record>`.
pub const RECORDS: &str = "claude-code-sessions";
pub const RELEASE_MARKER: &str = "desktop-released.json";

/// Whether a transcript's or a registry entry's `entrypoint` is the desktop app.
pub fn is_desktop(entrypoint: &str) -> bool {
    matches!(entrypoint, "claude-desktop" | "claude-desktop-3p")
}

/// `memory` is a project's shared folder, in any case where the file system ignores case.
pub fn is_id(id: &str) -> bool {
    !id.is_empty()
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_')
        && !id.eq_ignore_ascii_case("memory")
}

/// The owner of an entry of `projects/<slug>/`.
pub fn in_project(name: &str) -> Option<(&str, FileKind)> {
    let (id, kind) = match name.split_once('.') {
        None => (name, FileKind::Side),
        Some((id, "ccr-tip.json" | "precompact.json" | RELEASE_MARKER)) => (id, FileKind::Side),
        Some((id, rest))
            if rest == "jsonl"
                || rest.starts_with("jsonl.superseded-")
                || (rest.starts_with("orphaned-") && rest.ends_with(".jsonl")) =>
        {
            (id, FileKind::Transcript)
        }
        Some(_) => return None,
    };
    is_id(id).then_some((id, kind))
}

/// The id of `<id>.jsonl`; `None` for an orphaned or superseded transcript.
pub fn current_transcript_id(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".jsonl").filter(|id| is_id(id))
}

/// The owner of an entry of one of the [`SIDE_FOLDERS`].
pub fn in_side_folder<'a>(folder: &str, name: &'a str) -> Option<(&'a str, FileKind)> {
    let id = match folder {
        "debug" => name.strip_suffix(".txt")?,
        "todos" => name.strip_suffix(".json")?.rsplit_once("-agent-")?.0,
        _ => name,
    };
    (SIDE_FOLDERS.contains(&folder) && is_id(id)).then_some((id, FileKind::Side))
}

/// The owner of an entry of `<account>/<org>/` in the app's data dir.
pub fn in_org(name: &str) -> Option<(&str, FileKind)> {
    let (id, kind) = match name.split_once('.')? {
        (id, "json") => (id, FileKind::Record),
        (id, "json.tmp") => (id, FileKind::RecordDraft),
        _ => return None,
    };
    (id.starts_with("local_") && is_id(id)).then_some((id, kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_and_odd_names_have_no_owner() {
        for name in ["memory", "Memory.jsonl", ".jsonl", "...jsonl", "a b.jsonl", "a.jsonl.bak"] {
            assert_eq!(in_project(name), None, "{name}");
        }
        assert_eq!(in_side_folder("plans", "a"), None);
        assert_eq!(in_side_folder("debug", "latest"), None);
        assert_eq!(in_org("scheduled-tasks.json"), None);
    }

    #[test]
    fn a_todo_file_belongs_to_the_longest_id_that_fits() {
        let owner = in_side_folder("todos", "a-agent-b-agent-c.json");
        assert_eq!(owner, Some(("a-agent-b", FileKind::Side)));
    }
}
