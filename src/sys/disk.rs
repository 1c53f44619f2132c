//! The only code that moves, removes or overwrites Claude's files and our own. `.clippy.toml`
//! forbids such calls elsewhere, except in `job/scheduler/step.rs` for the scheduler's files.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

use std::fs::{self, File, FileTimes, Metadata};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};

use super::files;

/// The suffix of a copy that is not complete yet.
const PARTIAL: &str = ".sweeper-partial";

/// Makes one change to the disk. Changes pass through here so that tests can interrupt each one.
fn change<T>(action: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    #[cfg(test)]
    crate::tests::before_change()?;
    action()
}

/// Syncs an open file or folder. Every sync passes through here, so that tests can see that none is
/// missing.
fn sync(file: &File, _path: &Path) -> io::Result<()> {
    match file.sync_all() {
        // On macOS, `sync_all` asks the drive to flush its cache, which SMB does not offer.
        #[cfg(target_os = "macos")]
        Err(error) if error.raw_os_error() == Some(rustix::io::Errno::NOTSUP.raw_os_error()) => {
            rustix::fs::fsync(file)?
        }
        result => result?,
    }
    #[cfg(test)]
    crate::tests::after_sync(_path);
    Ok(())
}

/// Makes a change, and retries for a second or so if its file is held. On Windows, a virus scanner
/// or an indexer can hold a file for a moment, and with it its folder.
fn change_patiently<T>(action: impl Fn() -> io::Result<T>) -> io::Result<T> {
    const ACCESS_DENIED_OR_IN_USE: [i32; 2] = [5, 32];
    let is_held = |error: &io::Error| {
        cfg!(windows)
            && error.raw_os_error().is_some_and(|code| ACCESS_DENIED_OR_IN_USE.contains(&code))
    };
    change(|| {
        for pause in [10, 20, 40, 80, 160, 320, 640] {
            match action() {
                Err(error) if is_held(&error) => std::thread::sleep(Duration::from_millis(pause)),
                result => return result,
            }
        }
        action()
    })
}

/// Creates a folder and any missing parents, all open to the owner only.
pub fn make_folder(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    change(|| builder.recursive(true).create(path))
        .with_context(|| format!("cannot create {}", path.display()))
}

/// Creates a folder and any missing parents. It fails if the folder exists.
pub fn make_new_folder(path: &Path) -> Result<()> {
    make_folder(parent(path))?;
    change(|| fs::create_dir(path)).with_context(|| format!("cannot create {}", path.display()))
}

/// Creates or replaces a file, atomically and durably. A replaced file keeps its mode and owner.
pub fn write(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    write_if(path, fill, || Ok(()))
}

/// Like [`write`]. `may_replace` is asked at the last moment, and its error leaves the old file.
pub fn write_if(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    may_replace: impl Fn() -> io::Result<()>,
) -> Result<()> {
    let write = || -> io::Result<()> {
        let temporary =
            change(|| tempfile::Builder::new().suffix(PARTIAL).tempfile_in(parent(path)))?;
        let mut writer = BufWriter::with_capacity(128 << 10, temporary.as_file());
        change(|| fill(&mut writer).and_then(|()| writer.flush()))?;
        drop(writer);
        if let Some(old) = files::look(path)? {
            copy_access(&old, temporary.as_file())?;
        }
        sync(temporary.as_file(), path)?;
        // `persist` is not used, as it fails on Windows while anyone is reading the old file.
        let (_, written) = temporary.keep()?;
        change_patiently(|| may_replace().and_then(|()| fs::rename(&written, path)))
            .inspect_err(|_| drop(fs::remove_file(&written)))?;
        sync_folder(parent(path))
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Renames a folder of our own within its parent.
pub fn rename(from: &Path, to: &Path) -> Result<()> {
    change_patiently(|| fs::rename(from, to))
        .with_context(|| format!("cannot rename {}", from.display()))
}

/// Removes a file or link. One that is gone already is no error.
pub fn remove_file(path: &Path) -> Result<()> {
    match change_patiently(|| fs::remove_file(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Removes a folder that holds only a file manager's litter and incomplete copies. Returns false,
/// and removes nothing, if it holds more.
pub fn remove_emptied_folder(path: &Path) -> Result<bool> {
    let remove = || match change_patiently(|| fs::remove_dir(path)) {
        Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => {
            let entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;

            if !entries.iter().all(is_worthless) {
                return Ok(false);
            }
            for entry in entries {
                change_patiently(|| fs::remove_file(entry.path()))?;
            }
            change_patiently(|| fs::remove_dir(path)).map(|()| true)
        }
        result => result.map(|()| true),
    };
    remove().with_context(|| format!("cannot remove {}", path.display()))
}

/// Removes a file or folder in the trash, with all that it holds. Links are not followed.
pub fn remove_tree(path: &Path) -> Result<()> {
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return remove_file(path);
    }
    let remove = || match change_patiently(|| fs::remove_dir_all(path)) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            make_folders_writable(path)?;
            change_patiently(|| fs::remove_dir_all(path))
        }
        result => result,
    };
    remove().with_context(|| format!("cannot remove {}", path.display()))
}

/// Moves a file, link or folder to a place in the trash that nothing else writes to.
pub fn move_in(from: &Path, to: &Path) -> Result<()> {
    match change_patiently(|| fs::rename(from, to)) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => merge(from, to),
        result => result.with_context(|| format!("cannot move {}", from.display())),
    }
}

/// Moves a file, link or folder without overwriting anything. Folders merge. A file whose bytes
/// are there already is dropped, and one that differs is put beside as `<name>.restored`.
/// At every instant each file is whole in at least one of the two places.
pub fn merge(from: &Path, to: &Path) -> Result<()> {
    let failed = || format!("cannot move {} to {}", from.display(), to.display());
    let source = fs::symlink_metadata(from).with_context(failed)?;
    match files::look(to).with_context(failed)? {
        Some(there) if there.is_dir() && source.is_dir() => merge_folder(from, to),
        Some(_) if begins_with(to, from).with_context(failed)? => {
            // An earlier move may have been killed before it had synced the copy's name.
            sync_folder(parent(to)).with_context(failed)?;
            drop_in_favour_of(from, to)
        }
        Some(_) => merge(from, &with_suffix(to, ".restored")),
        None => match rename_to_new(from, to, &source) {
            Err(error) if error.kind() != ErrorKind::CrossesDevices => {
                Err(error).with_context(failed)
            }
            Err(_) if source.is_dir() => {
                make_folder(to)?;
                merge_folder(from, to)?;
                change(|| copy_attributes(&source, &open_folder(to)?)).with_context(failed)
            }
            Err(_) => move_across(from, to, &source).with_context(failed),
            Ok(()) => Ok(()),
        },
    }
}

/// Removes `from`, and any incomplete copy of it that a crash has left beside `to`.
pub fn drop_in_favour_of(from: &Path, to: &Path) -> Result<()> {
    remove_file(&with_suffix(to, PARTIAL))?;
    remove_file(from)
}

fn merge_folder(from: &Path, to: &Path) -> Result<()> {
    let entries = fs::read_dir(from).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    for entry in entries.with_context(|| format!("cannot list {}", from.display()))? {
        if !is_partial(&entry) {
            merge(&entry.path(), &to.join(entry.file_name()))?;
        }
    }
    ensure!(remove_emptied_folder(from)?, "a file has appeared in {}", from.display());
    Ok(())
}

/// Renames `from` to a name that should be free. For a file it uses a hard link where it can,
/// because a plain rename would replace a file that has just appeared at `to`.
fn rename_to_new(from: &Path, to: &Path, source: &Metadata) -> io::Result<()> {
    if source.is_file() {
        match change(|| fs::hard_link(from, to)) {
            Ok(()) => return change_patiently(|| fs::remove_file(from)),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Err(error),
            // Not every file system has hard links.
            Err(_) => {}
        }
    }
    change_patiently(|| fs::rename(from, to))
}

/// Moves a file or link to another file system. It removes the original only after the copy has
/// been synced.
fn move_across(from: &Path, to: &Path, source: &Metadata) -> io::Result<()> {
    if source.is_symlink() {
        change(|| link(&fs::read_link(from)?, to))?;
        sync_folder(parent(to))?;
        return change_patiently(|| fs::remove_file(from));
    }
    if !source.is_file() {
        return Err(io::Error::other("only files, folders and links can change file systems"));
    }
    let partial = with_suffix(to, PARTIAL);
    if files::look(&partial)?.is_some() {
        change_patiently(|| fs::remove_file(&partial))?;
    }
    let mut original = File::open(from)?;
    let mut copy = change(|| File::create_new(&partial))?;
    copy_access(source, &copy)?;
    change(|| io::copy(&mut original, &mut copy))?;
    copy_attributes(source, &copy)?;
    sync(&copy, to)?;
    rename_to_new(&partial, to, source)?;
    sync_folder(parent(to))?;
    if !change_patiently(|| remove_unless_rewritten(from, to, source))? {
        change_patiently(|| fs::remove_file(to))?;
        return Err(io::Error::other("it was rewritten while it was being copied"));
    }
    // What was appended since the copy can still be read through the open file.
    if io::copy(&mut original, &mut copy)? > 0 {
        sync(&copy, to)?;
    }
    Ok(())
}

/// Removes `original`, unless it has changed in any way but by growing at its end. Returns whether
/// it did.
fn remove_unless_rewritten(original: &Path, copy: &Path, before: &Metadata) -> io::Result<bool> {
    let now = files::stamp(original)?;
    let has_only_grown = now.len > before.len() && begins_with(original, copy)?;
    if now != before.into() && !has_only_grown {
        return Ok(false);
    }
    fs::remove_file(original).map(|()| true)
}

/// Whether `whole` holds all of `start`, and so nothing is lost by dropping `start`.
pub fn begins_with(whole: &Path, start: &Path) -> io::Result<bool> {
    let whole_kind = whole.symlink_metadata()?;
    let start_kind = start.symlink_metadata()?;
    if whole_kind.is_symlink() && start_kind.is_symlink() {
        return Ok(fs::read_link(whole)? == fs::read_link(start)?);
    }
    if !whole_kind.is_file() || !start_kind.is_file() {
        return Ok(false);
    }
    let mut whole = BufReader::new(File::open(whole)?);
    let mut start = BufReader::new(File::open(start)?);
    loop {
        let have = whole.fill_buf()?;
        let want = start.fill_buf()?;
        let length = have.len().min(want.len());
        if length == 0 || have[..length] != want[..length] {
            return Ok(want.is_empty());
        }
        whole.consume(length);
        start.consume(length);
    }
}

/// Opens a file for appending, and creates it if need be. It leaves the content alone, and lets
/// only the owner read it.
pub fn open_to_append(path: &Path) -> Result<File> {
    open_at_end(path, File::options().read(true))
}

/// Like [`open_to_append`], but only for writing, as macOS allows no more on `/dev/stdout`.
pub fn open_log(path: &Path) -> Result<File> {
    open_at_end(path, &mut File::options())
}

fn open_at_end(path: &Path, options: &mut fs::OpenOptions) -> Result<File> {
    let mut open = || {
        // A pipe is refused, since it would block. Paths in `/dev` are let through, so that `--log
        // /dev/stdout` works.
        let is_device = path.starts_with("/dev");
        if let Ok(metadata) = path.metadata()
            && !is_device
        {
            files::must_be_regular(&metadata)?;
        }
        let file = options.create(true).append(true).open(path)?;
        #[cfg(unix)]
        if file.metadata()?.is_file() {
            // Not every file system has modes.
            let _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600));
        }
        io::Result::Ok(file)
    };
    open().with_context(|| format!("cannot open {}", path.display()))
}

/// Appends lines durably. They begin on a new line even if a crash has cut the last one short.
pub fn append_lines(path: &Path, lines: &str) -> Result<()> {
    let mut file = open_to_append(path)?;
    let mut append = || {
        let mut last_byte = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last_byte)?;
        }
        let break_first = if last_byte == [b'\n'] { "" } else { "\n" };
        change(|| write!(file, "{break_first}{lines}"))?;
        sync(&file, path)?;
        sync_folder(parent(path))
    };
    append().with_context(|| format!("cannot write {}", path.display()))
}

/// Checks that a file could be written in this folder. It leaves nothing behind.
pub fn try_writing_in(folder: &Path) -> io::Result<()> {
    tempfile::tempfile_in(folder)?.write_all(&[0; 4096])
}

/// Checks that an existing file could be appended to. It changes nothing.
pub fn try_appending_to(path: &Path) -> io::Result<()> {
    files::must_be_regular(&path.metadata()?)?;
    File::options().append(true).open(path).map(drop)
}

pub fn set_modified(path: &Path, time: SystemTime) -> Result<()> {
    // Windows wants the file open for writing; elsewhere a read-only file would refuse that.
    let open = || File::options().read(true).write(cfg!(windows)).open(path);
    change_patiently(|| open()?.set_modified(time))
        .with_context(|| format!("cannot change the date of {}", path.display()))
}

/// Makes a folder's entries durable, where the system can.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    match sync(&File::open(path)?, path) {
        Err(e) if matches!(e.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        result => result,
    }
}

fn copy_attributes(source: &Metadata, target: &File) -> io::Result<()> {
    target.set_times(FileTimes::new().set_modified(source.modified()?))?;
    copy_access(source, target)
}

/// Gives `target` the owner and the permissions of `source`.
fn copy_access(source: &Metadata, target: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only root needs to.
        let _ = fchown(target, Some(source.uid()), Some(source.gid()));
    }
    target.set_permissions(source.permissions())
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Whether this entry of a folder is litter, or a file that we did not finish writing.
pub fn is_worthless(entry: &fs::DirEntry) -> bool {
    is_partial(entry) || files::is_litter_file(entry)
}

fn is_partial(entry: &fs::DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().ends_with(PARTIAL.as_bytes())
        && entry.file_type().is_ok_and(|kind| kind.is_file())
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as link;

fn open_folder(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(windows)]
    {
        const BACKUP_SEMANTICS: u32 = 0x0200_0000;
        std::os::windows::fs::OpenOptionsExt::custom_flags(options.write(true), BACKUP_SEMANTICS);
    }
    options.read(true).open(path)
}

/// Makes a folder and all folders in it writable. Tools leave read-only folders behind, whose
/// entries cannot be removed.
fn make_folders_writable(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            make_folders_writable(&entry.path())?;
        }
    }
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
#[test]
fn a_sync_reaches_the_system() {
    // The system refuses to sync a pipe.
    let (_, pipe) = io::pipe().unwrap();
    assert!(sync(&std::os::fd::OwnedFd::from(pipe).into(), Path::new("pipe")).is_err());
}
