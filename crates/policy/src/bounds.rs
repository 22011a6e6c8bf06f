//! The folders that an agent works in, and in which of them a path lies.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::paths::resolve;

/// It is kept as JSON, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bounds {
    pub checkout: PathBuf,
    pub home: PathBuf,
    pub temporary: Vec<PathBuf>,
    /// squadmux's own state and rules.
    pub guarded: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Place {
    Checkout,
    Temporary,
    /// `/dev/null` and the like.
    Sink,
    Outside,
    /// Of a removal: the checkout, the home folder, or a folder that holds either.
    Vital,
    Guarded,
    /// Only running the script would tell.
    Unknown,
}

/// Bounds, resolved. An empty path is no folder.
pub(crate) struct Map {
    pub(crate) checkout: PathBuf,
    pub(crate) home: PathBuf,
    pub(crate) temporary: Vec<PathBuf>,
    pub(crate) guarded: Vec<PathBuf>,
    scratch: Vec<PathBuf>,
}

impl Map {
    pub(crate) fn new(bounds: &Bounds, scratch: &[PathBuf]) -> Self {
        let all = |paths: &[PathBuf]| paths.iter().map(|path| resolve(path)).collect();
        // If one is a link, neither it nor its target may be replaced.
        let links = (bounds.guarded.iter())
            .filter(|path| path.is_symlink())
            .filter_map(|path| Some(resolve(path.parent()?).join(path.file_name()?)));
        let mut guarded: Vec<_> = all(&bounds.guarded);
        guarded.extend(links);
        Self {
            checkout: resolve(&bounds.checkout),
            home: resolve(&bounds.home),
            temporary: all(&bounds.temporary),
            scratch: all(scratch),
            guarded,
        }
    }

    /// The innermost folder decides. `path` is resolved.
    pub(crate) fn place(&self, path: &Path) -> Place {
        let depth = |folder: &PathBuf| {
            let holds = folder.has_root() && path.starts_with(folder);
            holds.then(|| folder.as_os_str().len())
        };
        let deepest = |folders: &[PathBuf]| folders.iter().filter_map(depth).max();
        let (checkout, scratch) = (depth(&self.checkout), deepest(&self.scratch));
        if deepest(&self.guarded) > checkout.max(scratch) {
            return Place::Guarded;
        }
        // On a tie, the last.
        let places = [
            (deepest(&self.temporary), Place::Temporary),
            (depth(&self.home).or(Some(0)), Place::Outside),
            (scratch, Place::Temporary),
            (checkout, Place::Checkout),
        ];
        let innermost = places.into_iter().max_by_key(|&(depth, _)| depth);
        innermost.map_or(Place::Outside, |(_, place)| place)
    }

    /// What else goes if all below `path` is removed.
    pub(crate) fn below(&self, path: &Path) -> impl Iterator<Item = Place> {
        let holds = |folder: &PathBuf| folder.starts_with(path);
        let is_vital = path.parent().is_none() || holds(&self.checkout) || holds(&self.home);
        [
            is_vital.then_some(Place::Vital),
            self.guarded.iter().any(holds).then_some(Place::Guarded),
            self.temporary.iter().any(holds).then_some(Place::Outside),
        ]
        .into_iter()
        .flatten()
    }
}
