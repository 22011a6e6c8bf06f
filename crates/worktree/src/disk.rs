//! Small dealings with files, and with paths as the bytes that they are.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::Result;
use crate::error::At;

pub(crate) fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub(crate) fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// The path that fills a line.
pub(crate) fn line(bytes: &[u8]) -> PathBuf {
    path(bytes.strip_suffix(b"\n").unwrap_or(bytes))
}

/// The records of a list in which each ends with NUL.
pub(crate) fn records(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|&byte| byte == 0).filter(|it| !it.is_empty())
}

/// The text before a record's first `separator`, and the path after it.
pub(crate) fn labelled(record: &[u8], separator: u8) -> Option<(&str, PathBuf)> {
    let at = record.iter().position(|&byte| byte == separator)?;
    Some((str::from_utf8(&record[..at]).ok()?, path(&record[at + 1..])))
}

pub(crate) fn record(label: &str, path: &Path) -> Vec<u8> {
    [label.as_bytes(), bytes(path), b"\0"].concat()
}

/// Where a path leads, though its end may not exist.
pub(crate) fn real(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir && real.pop() {
            continue;
        }
        real.push(part);
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

/// Whether a path stays below the folder that it starts from, links aside.
pub(crate) fn descends(path: &Path) -> bool {
    let mut parts = path.components();
    parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Unlike [`Path::exists`], true of a dangling link.
pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether there is nothing at `path`, or an empty folder.
pub(crate) fn vacant(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.next().is_none(),
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}

/// The folders in a folder, without following links.
pub(crate) fn folders(path: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>),
    };
    let entries = entries.at(path)?.into_iter();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    Ok(folders.map(|entry| entry.path()).collect())
}

pub(crate) fn text(path: &Path) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.trim_end_matches('\n').into())
}

/// Writes a file whole or not at all.
pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let draft = path.with_added_extension("draft");
    let written = fs::write(&draft, content).and_then(|()| fs::rename(&draft, path));
    written.at(path)
}

/// Removes a file or a folder, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            // Some tools make their caches read-only.
            open_up(path);
            fs::remove_dir_all(path)
        }),
        _ => fs::remove_file(path),
    }
    .at(path)
}

fn open_up(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
    for inner in folders(folder).unwrap_or_default() {
        open_up(&inner);
    }
}

/// A file with no name, to be read from its start.
pub(crate) fn spool(content: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(content)?;
    file.rewind()?;
    Ok(file)
}

pub(crate) fn unspool(mut file: File) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut content)?;
    Ok(content)
}

pub(crate) fn digest(mut source: impl Read) -> io::Result<String> {
    let (mut hash, mut buffer) = (Sha256::new(), [0; 16 << 10]);
    while let read @ 1.. = source.read(&mut buffer)? {
        hash.update(&buffer[..read]);
    }
    Ok(hash.finalize().iter().map(|b| format!("{b:02x}")).collect())
}

/// The digest of a file, or of a link's text. Anything else has none.
pub(crate) fn fingerprint(path: &Path) -> Option<String> {
    match fs::read_link(path) {
        Ok(target) => digest(bytes(&target)).ok(),
        Err(_) if path.is_file() => File::open(path).and_then(digest).ok(),
        Err(_) => None,
    }
}
