//! Where a path leads, and whether that is in a set of files.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

/// Linux follows no more.
const MOST_LINKS: u8 = 40;

/// `path` without links and `..`, as the kernel would follow it. Its end need not exist.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    resolve_from(Path::new(""), path)
}

/// The same, from a `folder` that is resolved.
pub(crate) fn resolve_from(folder: &Path, path: &Path) -> PathBuf {
    fn follow(resolved: &mut PathBuf, path: &Path, links: &mut Range<u8>) {
        for component in path.components() {
            match component {
                Component::ParentDir => drop(resolved.pop()),
                Component::Normal(name) => {
                    resolved.push(name);
                    if let Ok(target) = resolved.read_link()
                        && links.next().is_some()
                    {
                        resolved.pop();
                        follow(resolved, &target, links);
                    }
                }
                Component::CurDir => {}
                root => resolved.push(root),
            }
        }
    }
    let mut resolved = folder.to_owned();
    follow(&mut resolved, path, &mut (0..MOST_LINKS));
    resolved
}

/// `path` without `..`, as if it held no links.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(tidy.pop()),
            name => tidy.push(name),
        }
    }
    tidy
}

/// The files that some globs name, and all that is in the folders that they name.
pub(crate) struct FileSet {
    root: PathBuf,
    globs: Vec<Pattern>,
}

impl FileSet {
    /// A glob counts from `root`, unless it is absolute.
    pub(crate) fn new<'a>(root: &Path, globs: impl IntoIterator<Item = &'a str>) -> Self {
        let root = resolve(root);
        let escaped = PathBuf::from(Pattern::escape(&root.to_string_lossy()));
        let compile = |glob: &str| Pattern::new(tidy(&escaped.join(glob)).to_str()?).ok();
        let globs = globs.into_iter().filter_map(compile).collect();
        Self { root, globs }
    }

    /// `path` is resolved.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        const OPTIONS: MatchOptions = MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: false,
        };
        let is_named = |path| {
            self.globs
                .iter()
                .any(|it| it.matches_path_with(path, OPTIONS))
        };
        path.ancestors().any(is_named) || self.targets().any(|it| path.starts_with(it))
    }

    /// Where the named files are, which for a link is elsewhere.
    fn targets(&self) -> impl Iterator<Item = PathBuf> {
        let globs = self.globs.iter().map(Pattern::as_str);
        // That one may walk the whole checkout.
        let found = globs.filter(|it| !it.contains("**")).flat_map(glob::glob);
        found.flatten().flatten().flat_map(|it| it.canonicalize())
    }

    /// `path` as one would name it in the checkout.
    pub(crate) fn name(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.root) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
            Ok(inside) => inside.into(),
            Err(_) => path.into(),
        }
    }
}
