//! The file that a word names, and the folder that a `cd` enters.

use std::path::{Component, Path, PathBuf};

use super::Walk;
use crate::bounds::Place;
use crate::deed::{Access, Deed, File, UNKNOWN};
use crate::paths::{resolve_from, tidy};

const MOST_FOLDERS: usize = 64;
/// In bytes. The kernel takes no longer path.
const LONGEST: usize = 4096;
const SINKS: &[&str] = &[
    "null", "stdin", "stdout", "stderr", "tty", "fd/0", "fd/1", "fd/2",
];

fn is_unknown(path: &Path) -> bool {
    path.as_os_str()
        .as_encoded_bytes()
        .contains(&(UNKNOWN as u8))
}

/// A path that begins with something unknown may begin at the root.
fn spelled(path: &Path, folder: &Path) -> PathBuf {
    match path.to_string_lossy().starts_with(UNKNOWN) {
        true => Path::new("/").join(path),
        false => folder.join(path),
    }
}

/// Where `path` leads.
pub(super) fn enter(path: &Path, folder: &Path) -> PathBuf {
    match spelled(path, folder) {
        whole if is_unknown(&whole) => whole,
        _ => resolve_from(folder, path),
    }
}

impl Walk<'_> {
    pub(super) fn file(&mut self, access: Access, path: &Path, folder: &Path) {
        if path.as_os_str().len() <= LONGEST && !self.is_spent() {
            let file = self.locate(access, path, folder);
            self.deeds.push(Deed::File(file));
        } else if let Access::Write | Access::Delete = access {
            self.unclear("it names too long a path, or too many");
        }
    }

    /// With all that is below it.
    pub(super) fn remove(&mut self, path: &Path, folder: &Path) {
        // To empty a folder is as good as to remove it.
        let whole = path.parent().filter(|_| path.ends_with("*"));
        let file = match whole {
            Some(parent) => self.locate(Access::Delete, &parent.join("./"), folder),
            None => self.locate(Access::Delete, path, folder),
        };
        for place in self.map.below(&file.real).chain([file.place]) {
            self.deeds.push(Deed::File(File {
                place,
                ..file.clone()
            }));
        }
    }

    pub(super) fn locate(&self, access: Access, path: &Path, folder: &Path) -> File {
        let whole = spelled(path, folder);
        let spelled = tidy(&whole);
        let is_sink =
            (spelled.strip_prefix("/dev")).is_ok_and(|it| SINKS.iter().any(|sink| it == *sink));
        let (real, place) = if is_unknown(&whole) {
            let known = whole
                .ancestors()
                .find(|it| !is_unknown(it))
                .unwrap_or(folder);
            match self.map.place(&resolve_from(folder, known)) {
                Place::Guarded => (whole, Place::Guarded),
                _ => (whole, Place::Unknown),
            }
        } else if is_sink && access != Access::Delete {
            (spelled.clone(), Place::Sink)
        } else {
            // It is the link that is deleted, unless a slash follows it.
            let text = path.to_string_lossy();
            let is_last = access == Access::Delete && !text.ends_with('/') && !text.ends_with("/.");
            let real = match path.parent().zip(path.file_name()) {
                Some((parent, name)) if is_last => resolve_from(folder, parent).join(name),
                _ => resolve_from(folder, path),
            };
            let place = self.map.place(&real);
            (real, place)
        };
        File {
            access,
            spelled,
            real,
            place,
        }
    }

    pub(super) fn change_folder(&mut self, to: Option<&str>, from: &Path) {
        let unknown = PathBuf::from(format!("/{UNKNOWN}"));
        let to = match to {
            None if self.map.home.has_root() => &self.map.home,
            None | Some("-") => &unknown,
            Some(to) => Path::new(to),
        };
        let mut entered = vec![enter(to, from)];
        if to.components().any(|it| it == Component::ParentDir) {
            // The shell takes out `..` before it follows links, and a loop may climb for ever.
            entered.push(enter(&tidy(&from.join(to)), from));
            entered.extend((self.loops > 0).then(|| unknown.clone()));
        }
        // Later verdicts count from the top of the checkout, where hidden folders have rules.
        let is_plain = |folder: &PathBuf| {
            let inside = folder.strip_prefix(&self.map.checkout);
            self.map.place(folder) == Place::Checkout
                && !is_unknown(folder)
                && inside.is_ok_and(|it| !it.iter().any(|it| it.to_string_lossy().starts_with('.')))
        };
        if self.lasts && !entered.iter().all(is_plain) {
            self.unclear("later commands would run outside the checkout's ordinary folders");
        }
        for folder in entered {
            let folder = match is_unknown(&folder) || self.folders.len() >= MOST_FOLDERS {
                true => unknown.clone(),
                false => folder,
            };
            if !self.folders.contains(&folder) {
                self.folders.push(folder);
            }
        }
    }
}
