//! Reads a record: the file behind a row in the desktop app's list. A draft is the `.json.tmp` file
//! that the app writes while it saves one.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::model::evidence::{Evidence, Sign};
use crate::model::run::{FileKind, Root, RunFile};
use crate::scan::listing::Found;
use crate::sys::files::{self, Problem, Stamp};

/// A draft that cannot be parsed and is younger than this is taken to be half written.
const SAVING_TIME: SignedDuration = SignedDuration::from_mins(1);
/// The app ignores a draft that is older than this.
const DRAFT_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// The `sessionType` of a Cowork run.
pub const SCHEDULED: &str = "scheduled";

#[derive(Clone)]
pub struct Record {
    pub file: RunFile,
    /// The index of the data dir that holds it.
    pub data_dir: usize,
    /// The id in the file's name.
    pub id: String,
    /// The id inside the file, where it differs.
    pub inner_id: Option<String>,
    /// The ids of its transcripts. The current one is first, if `has_current_transcript`.
    pub transcript_ids: Vec<String>,
    pub has_current_transcript: bool,
    pub task: Option<String>,
    /// Whether its `sessionType` is [`SCHEDULED`], which only Cowork's records have.
    pub is_scheduled: bool,
    /// The signs that its fields show by themselves, such as a pin.
    pub marks: Vec<Sign>,
    pub continued: bool,
    pub completed_turns: Option<f64>,
    pub created_at: Option<Timestamp>,
    pub last_activity: Option<Timestamp>,
    /// The sessions that this one was forked or spawned from.
    pub parents: Vec<String>,
    pub cwd: Option<String>,
    pub worktree: Option<PathBuf>,
}

/// Why a file gave no [`Record`].
pub enum NotRead {
    /// The file has gone since it was listed.
    Gone,
    /// The file is a draft that the app is writing just now.
    BeingSaved { id: String, path: Arc<Path> },
    /// The file cannot be read. `ids` has every word in it that could be a session's id.
    Unreadable { problem: Problem, ids: Vec<String> },
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    session_id: Option<String>,
    cli_session_id: Option<String>,
    prior_cli_session_ids: Option<Vec<String>>,
    overflow_cli_session_ids: Option<Vec<String>>,
    pre_clear_cli_session_id: Option<String>,
    unarchived_cli_session_id: Option<String>,
    history_only_cli_session_id: Option<String>,
    scheduled_task_id: Option<String>,
    session_type: serde_json::Value,
    created_at: Option<f64>,
    last_activity_at: Option<f64>,
    completed_turns: Option<f64>,
    title_source: Option<String>,
    cwd: Option<String>,
    worktree_path: Option<PathBuf>,
    forked_from_session_id: Option<String>,
    dispatch_parent_id: Option<String>,
    spawned_from: Option<SpawnedFrom>,
    is_starred: IsSet,
    kept_dirty_worktree: IsSet,
    color: IsSet,
    auto_archive_exempt: IsSet,
    steered_by_remote_client: IsSet,
    scheduled_run_continued: IsSet,
    ssh_config: IsSet,
    wsl_config: IsSet,
    moved_to_cloud: IsSet,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SpawnedFrom {
    session_id: Option<String>,
}

/// Whether a field is set, to anything but `null`, `false` or `""`. Any type counts, so that a
/// change of format cannot drop a sign.
#[derive(Default)]
struct IsSet(bool);

impl<'de> Deserialize<'de> for IsSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = <&RawValue>::deserialize(deserializer)?;
        Ok(IsSet(!matches!(value.get(), "null" | "false" | "\"\"")))
    }
}

impl Record {
    pub fn read(
        id: String,
        found: Found,
        root: Root,
        data_dir: usize,
        now: Timestamp,
    ) -> Result<Record, NotRead> {
        let unreadable = |error: io::Error, bytes: &[u8]| {
            let ids = words(bytes).chain([id.clone()]).collect();
            NotRead::Unreadable { problem: Problem::new(&found.path, error), ids }
        };
        let metadata = files::look(&found.path)
            .map_err(|error| unreadable(error, b""))?
            .ok_or(NotRead::Gone)?;
        let bytes = match files::read(&found.path) {
            Ok(Some(bytes)) => bytes,
            Err(error) if error.kind() != io::ErrorKind::NotFound || metadata.is_symlink() => {
                return Err(unreadable(error, b""));
            }
            Ok(None) | Err(_) => return Err(NotRead::Gone),
        };
        if metadata.is_symlink() {
            return Err(unreadable(io::Error::other("it is a link"), &bytes));
        }
        let stamp = Stamp::from(&metadata);
        let age = now.duration_since(stamp.modified);
        let fields = match files::parse_object(&bytes) {
            Ok(fields) => fields,
            Err(error) if found.kind == FileKind::Record => return Err(unreadable(error, &bytes)),
            Err(_) if age < SAVING_TIME => {
                return Err(NotRead::BeingSaved { id, path: found.path });
            }
            // A draft with nothing in it hides no sign, and the app ignores an old one.
            Err(_) if bytes.iter().all(|&byte| byte == 0) || age > DRAFT_LIFE => Fields::default(),
            Err(error) => return Err(unreadable(error, &bytes)),
        };
        Ok(Record::new(id, RunFile::new(found.path, root, found.kind, stamp), data_dir, fields))
    }

    fn new(id: String, file: RunFile, data_dir: usize, fields: Fields) -> Record {
        let present = |ids: Vec<Option<String>>| -> Vec<String> {
            ids.into_iter().flatten().filter(|id| !id.is_empty()).collect()
        };
        let mut transcript_ids = present(vec![fields.cli_session_id]);
        let has_current_transcript = !transcript_ids.is_empty();
        transcript_ids.extend(fields.prior_cli_session_ids.into_iter().flatten());
        transcript_ids.extend(fields.overflow_cli_session_ids.into_iter().flatten());
        transcript_ids.extend(present(vec![
            fields.pre_clear_cli_session_id,
            fields.unarchived_cli_session_id,
            fields.history_only_cli_session_id,
        ]));
        transcript_ids.retain(|id| !id.is_empty());
        let marks = [
            (fields.is_starred.0, Sign::Pinned),
            (fields.kept_dirty_worktree.0, Sign::DirtyWorktree),
            // Only a title from the user counts, since runs can rename themselves.
            (fields.title_source.as_deref() == Some("user"), Sign::Renamed),
            (fields.forked_from_session_id.as_ref().is_some_and(|id| !id.is_empty()), Sign::Fork),
            (fields.color.0, Sign::Coloured),
            (fields.auto_archive_exempt.0, Sign::ArchiveExempt),
            (fields.steered_by_remote_client.0, Sign::Steered),
            (fields.ssh_config.0 || fields.wsl_config.0 || fields.moved_to_cloud.0, Sign::Remote),
        ];
        // A time out of range counts as recent.
        let time = |milliseconds: f64| {
            Timestamp::from_millisecond(milliseconds as i64).unwrap_or(Timestamp::MAX)
        };
        Record {
            inner_id: fields.session_id.filter(|inner| *inner != id && !inner.is_empty()),
            id,
            file,
            data_dir,
            transcript_ids,
            has_current_transcript,
            task: fields.scheduled_task_id.filter(|task| !task.is_empty()),
            marks: marks.into_iter().filter_map(|(set, sign)| set.then_some(sign)).collect(),
            is_scheduled: fields.session_type == SCHEDULED,
            continued: fields.scheduled_run_continued.0,
            completed_turns: fields.completed_turns,
            created_at: fields.created_at.map(time),
            last_activity: fields.last_activity_at.or(fields.created_at).map(time),
            parents: present(vec![
                fields.forked_from_session_id,
                fields.dispatch_parent_id,
                fields.spawned_from.and_then(|parent| parent.session_id),
            ]),
            cwd: fields.cwd,
            worktree: fields.worktree_path,
        }
    }

    /// Returns the id that the app knows it by. Files that share it are copies of one record.
    pub fn session_id(&self) -> &str {
        self.inner_id.as_ref().unwrap_or(&self.id)
    }

    pub fn evidence(&self, sign: Sign) -> Evidence {
        Evidence::new(sign, &self.file.path)
    }

    pub fn ids(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.id).chain(&self.inner_id).chain(&self.transcript_ids)
    }
}

/// Whether a record's file names a current transcript. Returns `None` if it cannot be read. The app
/// clears the name when someone opens a row whose transcript is gone.
pub fn names_transcript(path: &Path) -> Option<bool> {
    let fields = files::read_json::<Fields>(path).ok()??;
    Some(fields.cli_session_id.is_some_and(|id| !id.is_empty()))
}

/// Lists every distinct word that could be a session's id.
pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = String> {
    let words = bytes.split(|byte| !(byte.is_ascii_alphanumeric() || b"-_".contains(byte)));
    let distinct: std::collections::HashSet<_> = words.collect();
    distinct.into_iter().map(|word| String::from_utf8_lossy(word).into_owned())
}
