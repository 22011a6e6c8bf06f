//! Paths that are known to lie inside `.agents/`. All reading and writing goes through them.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use crate::text::Text;
use crate::{Diagnostic, FOLDER, Problems, Result};

const MAX_BYTES: usize = 4 << 20;

/// A file or a folder, which need not exist.
#[derive(Clone)]
pub(crate) struct Spot {
    top: Arc<Path>,
    /// With no link in it.
    real: PathBuf,
    /// From the project's root.
    shown: PathBuf,
}

pub(crate) struct Child {
    pub(crate) name: String,
    pub(crate) spot: Spot,
    pub(crate) is_folder: bool,
    pub(crate) is_link: bool,
}

impl Child {
    /// The name without `.md`, if it is a Markdown file.
    pub(crate) fn markdown_stem(&self) -> Option<&str> {
        let (stem, extension) = self.name.rsplit_once('.')?;
        (!self.is_folder && extension.eq_ignore_ascii_case("md")).then_some(stem)
    }
}

/// The right to write anywhere in the tree, until it is dropped.
pub(crate) struct Lock(#[expect(dead_code, reason = "closing it unlocks")] File);

impl Spot {
    pub(crate) fn top(project: &Path) -> Option<Self> {
        let real = project.join(FOLDER).canonicalize().ok()?;
        Some(Self {
            top: real.as_path().into(),
            real,
            shown: FOLDER.into(),
        })
    }

    pub(crate) fn real(&self) -> &Path {
        &self.real
    }

    pub(crate) fn shown(&self) -> &Path {
        &self.shown
    }

    /// Goes down a path whose parts are joined by `/`.
    pub(crate) fn join(&self, path: &str) -> Result<Self> {
        path.split('/')
            .try_fold(self.clone(), |it, name| it.child(name))
    }

    /// Goes down by one name, which may come from anywhere.
    pub(crate) fn child(&self, name: &str) -> Result<Self> {
        let is_odd = |c: char| matches!(c, '/' | '\\') || c.is_control();
        if matches!(name, "" | "." | "..")
            || name.eq_ignore_ascii_case(".git")
            || name.contains(is_odd)
        {
            let cause = format!("`{name}` cannot be a name in {FOLDER}/");
            return Err(Diagnostic::new(cause, "give a plain name, not a path"));
        }
        let child = self.unchecked(name);
        if child.real.is_symlink() {
            child.follow()
        } else {
            Ok(child)
        }
    }

    fn unchecked(&self, name: &str) -> Self {
        Self {
            top: self.top.clone(),
            real: self.real.join(name),
            shown: self.shown.join(name),
        }
    }

    fn follow(self) -> Result<Self> {
        let help = "remove the link, or put a copy in its place";
        match self.real.canonicalize() {
            Ok(real) if real.starts_with(&self.top) => Ok(Self { real, ..self }),
            Ok(_) => Err(self.problem(format!("this link leads outside {FOLDER}/"), help)),
            Err(_) => Err(self.problem("this link leads nowhere", help)),
        }
    }

    /// By name, without hidden ones. A folder that is missing has none.
    pub(crate) fn children(&self, problems: &mut Problems) -> Vec<Child> {
        let entries = self.unless_missing(fs::read_dir(&self.real));
        let entries = problems.note(entries).flatten().into_iter().flatten();
        let children = entries.flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok();
            let name = name.filter(|name| !name.starts_with('.'))?;
            let (kind, mut spot) = (entry.file_type().ok()?, self.unchecked(&name));
            let is_link = kind.is_symlink();
            if is_link {
                spot = problems.note(spot.follow())?;
            }
            let is_folder = kind.is_dir() || (is_link && spot.real.is_dir());
            Some(Child {
                name,
                spot,
                is_folder,
                is_link,
            })
        });
        let mut children: Vec<_> = children.collect();
        children.sort_by(|a, b| a.name.cmp(&b.name));
        children
    }

    pub(crate) fn modified(&self) -> Option<Timestamp> {
        fs::metadata(&self.real)
            .ok()?
            .modified()
            .ok()?
            .try_into()
            .ok()
    }

    /// A file that is missing is empty.
    pub(crate) fn read(&self) -> Result<Text> {
        let Some(metadata) = self.unless_missing(fs::metadata(&self.real))? else {
            return Ok(Text::default());
        };
        // To open a named pipe would be to wait for ever.
        if !metadata.is_file() {
            return Err(self.problem("this is not a file", "move it out of the way"));
        }
        let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        self.check_size(size)?;
        let mut bytes = Vec::with_capacity(size);
        File::open(&self.real)
            .and_then(|file| file.take(MAX_BYTES as u64).read_to_end(&mut bytes))
            .map_err(|error| self.failure("read", &error))?;
        Text::decode(bytes)
            .ok_or_else(|| self.problem("the file is not UTF-8 text", "save it as UTF-8"))
    }

    /// Nothing is written if `change` fails, and no other edit comes between reading and writing.
    pub(crate) fn edit<T>(&self, change: impl FnOnce(&mut Text) -> Result<T>) -> Result<T> {
        let lock = self.lock()?;
        let mut text = self.read()?;
        let outcome = change(&mut text)?;
        self.write(text.saved().as_bytes(), &lock)?;
        Ok(outcome)
    }

    /// Locks the folder itself, which leaves no file for git to see.
    pub(crate) fn lock(&self) -> Result<Lock> {
        let locked = File::open(&self.top).and_then(|top| top.lock().map(|()| Lock(top)));
        locked.map_err(|error| self.failure("lock", &error))
    }

    /// Whole or not at all.
    pub(crate) fn write(&self, bytes: &[u8], _: &Lock) -> Result<()> {
        self.check_size(bytes.len())?;
        let replace = || {
            let folder = self.real.parent().ok_or(ErrorKind::InvalidInput)?;
            fs::create_dir_all(folder)?;
            // The umask narrows this, as it does for any new file.
            let usual = Permissions::from_mode(0o666);
            let mut draft = tempfile::Builder::new()
                .permissions(usual)
                .tempfile_in(folder)?;
            if let Ok(present) = fs::metadata(&self.real) {
                draft.as_file().set_permissions(present.permissions())?;
            }
            draft.write_all(bytes)?;
            draft.as_file().sync_all()?;
            draft.persist(&self.real)?;
            Ok(())
        };
        replace().map_err(|error| self.failure("write", &error))
    }

    pub(crate) fn remove(&self, _: &Lock) -> Result<()> {
        fs::remove_file(&self.real).map_err(|error| self.failure("remove", &error))
    }

    pub(crate) fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes <= MAX_BYTES {
            return Ok(());
        }
        let help = "move what is old to another file";
        Err(self.problem(
            format!("a file may have at most {} MiB", MAX_BYTES >> 20),
            help,
        ))
    }

    pub(crate) fn problem(&self, cause: impl Into<String>, help: &str) -> Diagnostic {
        Diagnostic::of_file(&self.shown, cause, help)
    }

    /// For a file of data that does not parse.
    pub(crate) fn broken(&self, error: impl ToString) -> Diagnostic {
        self.problem(
            error.to_string(),
            "correct it, or restore the file from git",
        )
    }

    fn failure(&self, verb: &str, error: &io::Error) -> Diagnostic {
        let help = "check its permissions, and that the disk has room";
        self.problem(format!("cannot {verb} it: {}", error.kind()), help)
    }

    fn unless_missing<T>(&self, result: io::Result<T>) -> Result<Option<T>> {
        match result {
            Ok(found) => Ok(Some(found)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(error) => Err(self.failure("read", &error)),
        }
    }
}
