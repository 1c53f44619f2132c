//! Reads files and folders, and tells one that is absent from one that cannot be read.

use std::ffi::OsStr;
use std::fmt;
use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;

/// The most that is held in memory of one transcript line or one small file.
pub const SIZE_LIMIT: u64 = 128 << 20;

/// A file or folder that exists but could not be read.
#[derive(Clone, Debug)]
pub struct Problem {
    pub path: Arc<Path>,
    pub cause: String,
}

impl Problem {
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        Problem { path: path.into(), cause: cause.to_string() }
    }

    /// Whether the system has denied access, as opposed to the file being damaged.
    pub fn is_denial(&self) -> bool {
        // `ERROR_ACCESS_DENIED`, or `EPERM` and `EACCES`.
        let codes: &[i32] = if cfg!(windows) { &[5] } else { &[1, 13] };
        codes.iter().any(|&code| self.cause == io::Error::from_raw_os_error(code).to_string())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "cannot read {}: {}", self.path.display(), self.cause)
    }
}

impl std::error::Error for Problem {}

/// Enough of a file's metadata to tell that it changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub len: u64,
    pub modified: Timestamp,
}

impl Stamp {
    /// The stamp of a file whose metadata cannot be read. Its time is the latest possible, so that
    /// the file counts as recent.
    pub const UNKNOWN: Stamp = Stamp { len: 0, modified: Timestamp::MAX };
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok());
        Stamp {
            len: if metadata.is_dir() { 0 } else { metadata.len() },
            modified: modified.unwrap_or(Stamp::UNKNOWN.modified),
        }
    }
}

/// Reads the metadata of the entry itself, not of a link's target. Returns `None` if there is no
/// such entry.
pub fn look(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

/// Whether nothing is at this path for certain. It is false if that cannot be told.
pub fn is_absent(path: &Path) -> bool {
    matches!(look(path), Ok(None))
}

pub fn stamp(path: &Path) -> io::Result<Stamp> {
    Ok(Stamp::from(&fs::symlink_metadata(path)?))
}

/// Reads the stamp of what the path leads to, following links. Returns `None` on any error.
pub fn target_stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().as_ref().map(Stamp::from)
}

/// Lists a folder's entries. There are none if it is absent or is a regular file. A dangling link
/// is an error.
pub fn list(folder: &Path) -> io::Result<impl Iterator<Item = io::Result<DirEntry>> + use<>> {
    let entries = match fs::read_dir(folder) {
        Err(_) if look(folder)?.is_none_or(|entry| entry.is_file()) => None,
        result => Some(result?),
    };
    Ok(entries.into_iter().flatten())
}

/// Opens a regular file, and refuses anything else. Opening a pipe could wait for a writer for
/// ever.
pub fn open(path: &Path) -> io::Result<File> {
    must_be_regular(&fs::metadata(path)?)?;
    File::open(path)
}

pub fn must_be_regular(metadata: &Metadata) -> io::Result<()> {
    if metadata.is_file() { Ok(()) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Reads a whole file. Returns `None` if it is absent. A dangling link is an error.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let read = || {
        let metadata = fs::metadata(path)?;
        must_be_regular(&metadata)?;
        if metadata.len() > SIZE_LIMIT {
            return Err(io::Error::other("it is larger than 128 MiB"));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        File::open(path)?.take(SIZE_LIMIT).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    unless_absent(path, read())
}

/// Turns a failed read into `None` if the file is absent. It checks after the failure and not
/// before, since another process can remove a file at any step.
pub fn unless_absent<T>(path: &Path, read: io::Result<T>) -> io::Result<Option<T>> {
    match read {
        Err(_) if is_absent(path) => Ok(None),
        result => result.map(Some),
    }
}

/// Reads a file that holds one JSON object. Returns `None` if it is absent.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    read(path)?.map(|bytes| parse_object(&bytes)).transpose()
}

/// Parses one JSON object. An error gives only the line and column, because serde's own message can
/// quote a value, which may be a secret.
pub fn parse_object<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    // serde would fill a struct from an array too.
    if !text.trim_start().starts_with('{') {
        return Err(io::Error::other("it is not a JSON object"));
    }
    serde_json::from_str(&text).map_err(|error| {
        let what = if error.is_data() { "an unexpected value" } else { "invalid JSON" };
        io::Error::other(format!("{what} at line {}, column {}", error.line(), error.column()))
    })
}

/// What a folder holds at any depth. Links are not followed.
#[derive(Default)]
pub struct Tree {
    /// Every entry that is not a folder.
    pub files: Vec<(PathBuf, Stamp)>,
    pub unreadable: Vec<Problem>,
}

impl Tree {
    pub fn of(folder: &Path) -> Tree {
        Tree::of_branch(folder, folder)
    }

    /// Lists part of `folder`. It enters only the folders on the way to `branch`, and those inside
    /// it.
    pub fn of_branch(folder: &Path, branch: &Path) -> Tree {
        let mut tree = Tree::default();
        let mut folders = vec![folder.to_owned()];
        while let Some(folder) = folders.pop() {
            if !folder.starts_with(branch) && !branch.starts_with(&folder) {
                continue;
            }
            if let Err(error) = tree.add_entries(&folder, &mut folders) {
                tree.unreadable.push(Problem::new(&folder, error));
            }
        }
        tree
    }

    fn add_entries(&mut self, folder: &Path, folders: &mut Vec<PathBuf>) -> io::Result<()> {
        for entry in list(folder)? {
            let entry = entry?;
            match entry.metadata() {
                Ok(metadata) if metadata.is_dir() => folders.push(entry.path()),
                Ok(metadata) => self.files.push((entry.path(), Stamp::from(&metadata))),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|(_, stamp)| stamp.len).sum()
    }
}

/// Adds up the bytes in a file or folder. What cannot be read counts as nothing.
pub fn disk_use(path: &Path) -> u64 {
    let Ok(metadata) = path.symlink_metadata() else { return 0 };
    if metadata.is_dir() { Tree::of(path).bytes() } else { metadata.len() }
}

/// Resolves the links in a path. If that fails, it returns the path as it is.
pub fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// Whether both paths exist and lead to one place.
pub fn same_place(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// Returns the user id of a file's owner, on systems that have one.
pub fn owner(path: &Path) -> Option<u32> {
    let _metadata = fs::metadata(path).ok()?;
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::uid(&_metadata));
    #[cfg(not(unix))]
    None
}

/// Whether this is the name of a file that a file manager leaves in a folder that someone has
/// looked at.
pub fn is_litter(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with("._")
        || [".ds_store", ".localized", ".directory", "thumbs.db", "desktop.ini"].contains(&&*name)
}

/// Whether this entry of a folder is litter. A folder with such a name is somebody's own.
pub fn is_litter_file(entry: &DirEntry) -> bool {
    is_litter(&entry.file_name()) && entry.file_type().is_ok_and(|kind| kind.is_file())
}

#[test]
fn a_failure_to_read_is_absence_only_if_the_file_is_gone() {
    let present = std::env::current_exe().unwrap();
    let failure = || io::Result::<()>::Err(ErrorKind::NotFound.into());
    assert!(unless_absent(&present, failure()).is_err());
    assert!(unless_absent(&present.with_extension("absent"), failure()).unwrap().is_none());
}
