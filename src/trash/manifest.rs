//! The list of what one sweep set out to take. It is written before anything moves. Afterwards only
//! an expiry in it can change, to a later one.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::figures::{Figures, Outcome};
use crate::model::layout::{self, COWORK, PROJECTS, RECORDS, SKILLS_PLUGIN};
use crate::model::run::{FileKind, Root, Run, RunFile, Source};

pub const FILE_NAME: &str = "manifest.json";

#[derive(Deserialize, Serialize)]
pub struct Manifest<Runs = Vec<TrashedRun>> {
    pub deleted_at: Timestamp,
    /// A random text that is the same in all the manifests of one command. Releases up to 0.3.0
    /// wrote none.
    #[serde(default)]
    pub command_id: Option<String>,
    pub runs: Runs,
}

/// One run in a manifest.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct TrashedRun {
    pub session_id: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_ids: Vec<String>,
    pub routine: String,
    pub bytes: u64,
    pub expires_at: Timestamp,
    /// When it ran. Release 0.2.0 did not write this.
    pub ran_at: Option<Timestamp>,
    /// How it ended. A ghost has no outcome, and release 0.2.0 wrote none.
    pub outcome: Option<Outcome>,
    /// All its figures, so that its transcripts need not be read again. Written since 0.4.0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub figures: Option<Box<Figures>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worktrees: Vec<PathBuf>,
    /// Its files, in the order in which they are moved.
    pub files: Vec<TrashedFile>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TrashedFile {
    /// Where the file was, with forward slashes. It is relative to `data_dir`, or else to the
    /// Claude folder, which may have moved since.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_dir: Option<PathBuf>,
    /// Its size in bytes. For a Cowork run's folder, this is the size of the transcripts in it.
    pub size: u64,
    /// What kind of file it is. This follows from `path`, and is set by [`TrashedRun::checked`].
    #[serde(skip)]
    pub kind: FileKind,
}

impl TrashedRun {
    /// Describes a run for the manifest. Returns `None` if a path is not valid Unicode, and so
    /// cannot be written down, or if [`TrashedRun::checked`] refuses it.
    pub fn of(run: &Run, claude_dir: &Path, expires_at: Timestamp) -> Option<Self> {
        let files = run.files.iter().map(|file| TrashedFile::of(file, claude_dir));
        let trashed = TrashedRun {
            session_id: run.id.clone(),
            other_ids: run.other_ids.clone(),
            routine: run.routine.clone(),
            bytes: run.bytes,
            expires_at,
            ran_at: Some(run.figures.ran_at),
            outcome: run.has_content().then_some(run.figures.outcome),
            figures: run.figures.usage.is_some().then(|| Box::new(run.figures.clone())),
            worktrees: run.worktrees.clone(),
            files: files.collect::<Option<_>>()?,
        };
        trashed.checked()
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.session_id).chain(&self.other_ids).map(String::as_str)
    }

    /// Whether it has a transcript, and so is no ghost.
    pub fn has_content(&self) -> bool {
        self.files.iter().any(|file| file.kind.has_content())
    }

    pub fn source(&self) -> Source {
        if self.files.iter().any(TrashedFile::is_coworks) { Source::Cowork } else { Source::Code }
    }

    /// Checks that every path is one that a scan could have found for this run's ids, and sets each
    /// file's kind. Returns `None` if any path is not.
    pub fn checked(mut self) -> Option<Self> {
        let ids: HashSet<_> = self.other_ids.iter().map(String::as_str).collect();
        // A Cowork run's records come first, and say which folders can be its own.
        let mut own_folders = Vec::new();
        for file in &mut self.files {
            if file.is_coworks()
                && own_folders.contains(&(file.data_dir.clone(), file.path.clone()))
            {
                file.kind = FileKind::CoworkFolder;
                continue;
            }
            let (id, kind) = file.owner()?;
            if id != self.session_id && !ids.contains(id) {
                return None;
            }
            if file.is_coworks() {
                let (org, _) = file.path.rsplit_once('/')?;
                for name in layout::cowork_folder_names(id) {
                    own_folders.push((file.data_dir.clone(), format!("{org}/{name}")));
                }
            }
            file.kind = kind;
        }
        self.files.shrink_to_fit();
        Some(self)
    }
}

impl TrashedFile {
    fn of(file: &RunFile, claude_dir: &Path) -> Option<Self> {
        let data_dir = match &file.root {
            Root::Claude => None,
            Root::DataDir(data_dir) => Some(Path::new(data_dir.to_str()?)),
        };
        let root = data_dir.unwrap_or(claude_dir);
        let names = file.path.strip_prefix(root).ok()?.iter().map(|name| name.to_str());
        Some(TrashedFile {
            path: names.collect::<Option<Vec<_>>>()?.join("/"),
            data_dir: data_dir.map(Path::to_owned),
            size: file.noted_size(),
            kind: file.kind,
        })
    }

    fn is_coworks(&self) -> bool {
        self.data_dir.is_some() && self.path.starts_with(COWORK)
    }

    /// Returns the id of the session that owns this path, and the file's kind.
    fn owner(&self) -> Option<(&str, FileKind)> {
        let names: Vec<_> = self.path.split('/').collect();
        match (&self.data_dir, &names[..]) {
            _ if !names.iter().all(|name| is_one_name(name)) => None,
            (None, [PROJECTS, _, name]) => layout::in_project(name),
            (None, [folder, name]) => layout::in_side_folder(folder, name),
            (Some(dir), [RECORDS, _, _, name]) if dir.is_absolute() => layout::in_org(name),
            (Some(dir), [COWORK, account, _, name])
                if dir.is_absolute() && *account != SKILLS_PLUGIN =>
            {
                layout::in_org(name)
            }
            _ => None,
        }
    }

    /// Returns the path where the file was, and to which a restore moves it back.
    pub fn place(&self, claude_dir: &Path) -> PathBuf {
        let mut path = self.data_dir.as_deref().unwrap_or(claude_dir).to_owned();
        path.extend(self.path.split('/'));
        path
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// Whether this is one plain file name, and not `..`, a drive, or several names joined by this
/// system's separator.
fn is_one_name(name: &str) -> bool {
    Path::new(name).components().eq([Component::Normal(name.as_ref())])
}
