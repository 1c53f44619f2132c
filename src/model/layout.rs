//! Which names in Claude's folders belong to which session.
//!
//! The scan finds files with these rules and a manifest is checked against them, so nothing that
//! they do not name is ever moved.

use std::path::Path;

use super::run::FileKind;
use crate::sys::files;

pub const PROJECTS: &str = "projects";
pub const UPLOADS: &str = "uploads";
/// Folders of the Claude folder that hold side files of many sessions.
pub const SIDE_FOLDERS: [&str; 7] =
    ["file-history", "session-env", "tasks", "image-cache", UPLOADS, "debug", "todos"];
/// The folder of a data dir that holds the app's records, as `<account>/<org>/<record>`.
pub const RECORDS: &str = "claude-code-sessions";
/// The folder of a data dir that holds Cowork's records, each with a folder beside it.
pub const COWORK: &str = "local-agent-mode-sessions";
/// A folder that lies among Cowork's account folders, but is not an account.
pub const SKILLS_PLUGIN: &str = "skills-plugin";
/// The Claude folder inside a Cowork run's folder. It holds that run's transcripts.
pub const COWORK_CLAUDE_FOLDER: &str = ".claude";
/// The folder in which a Cowork run leaves what it has made for its user.
pub const OUTPUTS: &str = "outputs";
/// The app's list of tasks, which lies beside the records.
pub const TASK_LIST: &str = "scheduled-tasks.json";
pub const RECORD_PREFIX: &str = "local_";
/// The folder, inside a session's folder, that holds the transcripts of its subagents.
pub const SUBAGENTS: &str = "subagents";
/// The ending of the side file in which the app notes that a session was deleted or archived.
pub const RELEASE_MARKER: &str = "desktop-released.json";

/// Whether a transcript's or a registry entry's `entrypoint` is the desktop app.
pub fn is_desktop(entrypoint: &str) -> bool {
    matches!(entrypoint, "claude-desktop" | "claude-desktop-3p")
}

/// Whether this can be a session's id. `memory` cannot, as it is a project's shared folder. Its
/// case is ignored, because some file systems ignore it.
pub fn is_id(id: &str) -> bool {
    !id.is_empty() && id.chars().all(is_id_character) && !id.eq_ignore_ascii_case("memory")
}

fn is_id_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '-' || character == '_'
}

/// Returns the id of the session that owns an entry of `projects/<slug>/`, and the entry's kind.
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

/// Returns the id in `<id>.jsonl`. An orphaned or superseded transcript gives `None`.
pub fn current_transcript_id(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".jsonl").filter(|id| is_id(id))
}

/// Returns the id of the session that owns an entry of one of the [`SIDE_FOLDERS`], and the entry's
/// kind.
pub fn in_side_folder<'a>(folder: &str, name: &'a str) -> Option<(&'a str, FileKind)> {
    let id = match folder {
        "debug" => name.strip_suffix(".txt")?,
        "todos" => name.strip_suffix(".json")?.rsplit_once("-agent-")?.0,
        _ => name,
    };
    (SIDE_FOLDERS.contains(&folder) && is_id(id)).then_some((id, FileKind::Side))
}

/// Returns the id of the record that owns an entry of `<account>/<org>/` in a data dir, and the
/// entry's kind.
pub fn in_org(name: &str) -> Option<(&str, FileKind)> {
    let (id, kind) = match name.split_once('.')? {
        (id, "json") => (id, FileKind::Record),
        (id, "json.tmp") => (id, FileKind::RecordDraft),
        _ => return None,
    };
    (id.starts_with(RECORD_PREFIX) && is_id(id)).then_some((id, kind))
}

/// Lists the names that the folder of this Cowork record can have. The id in the name may be cut to
/// eight hex digits.
pub fn cowork_folder_names(record_id: &str) -> Vec<String> {
    let mut names = vec![record_id.to_owned()];
    if let Some(short) = short_id(record_id) {
        names.extend([format!("{RECORD_PREFIX}{short}"), short.to_owned()]);
    }
    names.dedup();
    names
}

/// Returns the eight hex digits that follow the prefix of a record's id.
pub fn short_id(record_id: &str) -> Option<&str> {
    record_id
        .strip_prefix(RECORD_PREFIX)?
        .get(..8)
        .filter(|short| short.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Recognises a sync tool's copy of a transcript or record, and returns the original's id. Examples
/// are `<id> (conflicted copy).jsonl`, `<id>-LAPTOP.jsonl` and iCloud's placeholder
/// `.<id>.jsonl.icloud`. Such a copy belongs to no run, and so is never moved.
pub fn copy_of(name: &str) -> Option<&str> {
    let name_part = name.strip_prefix('.').filter(|_| name.ends_with(".icloud")).unwrap_or(name);
    let (stem, _) = name_part.split_at(name_part.find(|character| !is_id_character(character))?);
    let id = leading_uuid(stem).unwrap_or(stem);
    let is_own_name = id == stem && (in_project(name).is_some() || in_org(name).is_some());
    let extension = if id.starts_with(RECORD_PREFIX) { ".json" } else { ".jsonl" };
    (!is_own_name && is_id(id) && name.contains(extension)).then_some(id)
}

/// Recognises a sync tool's copy of a session's folder, such as `<id> 2`, and returns the id.
pub fn copy_of_folder(name: &str) -> Option<&str> {
    leading_uuid(name).filter(|id| *id != name)
}

/// Whether this is a whole id of the kind that Claude gives a session or a record.
pub fn is_uuid(text: &str) -> bool {
    leading_uuid(text) == Some(text)
}

pub const UUID_LENGTH: usize = 36;

/// Returns the UUID with which a name begins, including any [`RECORD_PREFIX`] before it.
fn leading_uuid(name: &str) -> Option<&str> {
    let start = if name.starts_with(RECORD_PREFIX) { RECORD_PREFIX.len() } else { 0 };
    let groups = name.get(start..start + UUID_LENGTH)?.split('-');
    let is_uuid = groups.clone().map(str::len).eq([8, 4, 4, 4, 12])
        && groups.flat_map(str::bytes).all(|byte| byte.is_ascii_hexdigit());
    is_uuid.then(|| &name[..start + UUID_LENGTH])
}

/// Whether a file in a session's [`SUBAGENTS`] folder is a transcript. A sync tool's conflict copy
/// counts, even with its suffix after `.jsonl`. A `._` file does not: macOS keeps a file's
/// attributes in one on other file systems.
pub fn is_subagent_transcript(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let text = name.to_string_lossy();
    let ending = text.rsplit_once(".jsonl").map(|(_, ending)| ending);
    ending.is_some_and(|ending| ending.is_empty() || ending.contains("conflict"))
        && !files::is_litter(name)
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
    fn each_sync_tools_copy_is_told_from_a_sessions_own_files() {
        let id = "b81e4d07-62fa-4c35-a9d8-0e5f7a2c6b94";
        let copies = [
            "ID.sync-conflict-20270101-101010-ABCDEFG.jsonl",
            "ID (Ann's conflicted copy 2027-01-01).jsonl",
            "ID 2.jsonl",
            "ID(1).jsonl",
            "ID-LAPTOP.jsonl",
            "ID_conflict-20270101.jsonl",
            "ID.jsonl.conflict1",
            ".ID.jsonl.icloud",
        ];
        for name in copies {
            assert_eq!(copy_of(&name.replace("ID", id)), Some(id), "{name}");
        }
        assert_eq!(copy_of(&format!("local_{id}-LAPTOP.json")), Some(&*format!("local_{id}")));
        for name in [
            "ID",
            "ID.jsonl",
            "ID.orphaned-1.jsonl",
            "ID.jsonl.superseded-1",
            "ID.ccr-tip.json",
            "._ID.jsonl",
            "local_ID.json",
            "local_ID.json.tmp",
            "ID.md",
        ] {
            assert_eq!(copy_of(&name.replace("ID", id)), None, "{name}");
        }
    }

    #[test]
    fn a_todo_file_belongs_to_the_longest_id_that_fits() {
        let owner = in_side_folder("todos", "a-agent-b-agent-c.json");
        assert_eq!(owner, Some(("a-agent-b", FileKind::Side)));
    }
}
