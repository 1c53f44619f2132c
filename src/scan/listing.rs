//! Lists the Claude folder: every transcript and side file, by the session that owns it.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::model::layout::{self, PROJECTS, SIDE_FOLDERS};
use crate::model::run::FileKind;
use crate::sys::files::{self, Problem};

/// A file or folder that belongs to a session.
pub struct Found {
    pub path: Arc<Path>,
    pub kind: FileKind,
}

#[derive(Default)]
pub struct Listing {
    pub by_id: HashMap<String, Vec<Found>>,
    /// Each copy that a sync tool has made, with the id of the original.
    pub sync_copies: Vec<(String, Arc<Path>)>,
    /// Project folders that could not be listed. A missing transcript may be in one.
    pub unlisted_projects: Vec<Problem>,
    /// Side folders that could not be listed. Any run may have a person's upload in one.
    pub unlisted_sides: Vec<Problem>,
}

impl Listing {
    pub fn has_transcript(&self, id: &str) -> bool {
        self.by_id.get(id).is_some_and(|found| has_transcript(found))
    }

    fn add(&mut self, entries: Entries) {
        for (id, found) in entries.owned {
            self.by_id.entry(id).or_insert_with(|| Vec::with_capacity(1)).push(found);
        }
        self.sync_copies.extend(entries.sync_copies);
    }
}

/// What one folder holds.
#[derive(Default)]
pub struct Entries {
    pub owned: Vec<(String, Found)>,
    pub sync_copies: Vec<(String, Arc<Path>)>,
    /// The ids that the app has marked as deleted, each with a `deleted_<id>` entry.
    pub tombstones: Vec<String>,
}

pub fn has_transcript(found: &[Found]) -> bool {
    found.iter().any(|file| file.kind == FileKind::Transcript)
}

/// Lists every project folder and every folder of side files.
pub fn list(claude_dir: &Path) -> Listing {
    let mut listing = Listing::default();
    let projects = subfolders(&claude_dir.join(PROJECTS), &mut listing.unlisted_projects);
    let (in_projects, in_sides): (Vec<_>, Vec<_>) = rayon::join(
        || projects.par_iter().map(|dir| owned_entries(dir, layout::in_project)).collect(),
        || {
            let list = |side| {
                owned_entries(&claude_dir.join(side), |name| layout::in_side_folder(side, name))
            };
            SIDE_FOLDERS.into_par_iter().map(list).collect()
        },
    );
    for found in in_projects {
        match found {
            Ok(found) => listing.add(found),
            Err(problem) => listing.unlisted_projects.push(problem),
        }
    }
    for found in in_sides {
        match found {
            Ok(found) => listing.add(found),
            Err(problem) => listing.unlisted_sides.push(problem),
        }
    }
    listing
}

/// Lists one folder, and sorts its entries by what they are. `owner` gives the session that a name
/// belongs to.
pub fn owned_entries(
    folder: &Path,
    owner: impl Fn(&str) -> Option<(&str, FileKind)>,
) -> Result<Entries, Problem> {
    let list = || -> io::Result<_> {
        let mut entries = Entries::default();
        for entry in files::list(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            let name = name.to_string_lossy();

            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let original =
                if is_folder { layout::copy_of_folder(&name) } else { layout::copy_of(&name) };
            if let Some(id) = original {
                entries.sync_copies.push((id.to_owned(), entry.path().into()));
            } else if let Some((id, kind)) = owner(&name) {
                entries.owned.push((id.to_owned(), Found { path: entry.path().into(), kind }));
            } else if let Some(id) = name.strip_prefix("deleted_") {
                entries.tombstones.push(id.to_owned());
            }
        }
        Ok(entries)
    };
    list().map_err(|error| Problem::new(folder, error))
}

/// Lists the folders in `parent`, including links to folders. A folder with several names is listed
/// once, under its real name if that is among them.
pub fn subfolders(parent: &Path, problems: &mut Vec<Problem>) -> Vec<PathBuf> {
    let list = || -> io::Result<Vec<_>> {
        let entries = files::list(parent)?;
        entries
            .map(|entry| entry.and_then(|entry| Ok((entry.file_type()?, entry.path()))))
            .collect()
    };
    let mut entries = list().unwrap_or_else(|error| {
        problems.push(Problem::new(parent, error));
        Vec::new()
    });
    entries.sort_by(|a, b| (a.0.is_symlink(), &a.1).cmp(&(b.0.is_symlink(), &b.1)));
    let real_parent = parent.canonicalize().unwrap_or_default();
    let mut seen = HashSet::new();
    let mut folders = Vec::new();
    for (kind, path) in entries {
        let real = match path.file_name() {
            Some(name) if kind.is_dir() => real_parent.join(name),
            _ if kind.is_symlink() => match path.canonicalize() {
                Ok(target) if target.is_dir() => target,
                Ok(_) => continue,
                Err(error) => {
                    problems.push(Problem::new(&path, format!("it is a broken link: {error}")));
                    continue;
                }
            },
            _ => continue,
        };
        if seen.insert(real) {
            folders.push(path);
        }
    }
    folders
}
