//! A worktree's submodules. Their git folders lie in the worktree's own, and die with it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::At;
use crate::git::Git;
use crate::link::Link;
use crate::lock::Lock;
use crate::{Repo, Result, disk, shell};

/// In a submodule's git folder, the commits that it came with: a pinned one may be on no branch.
const GIVEN: &str = "squadmux-given";

impl Repo {
    /// Checks out the submodules that have no files yet. Any other may hold work.
    pub(crate) fn init_submodules(&self, git: &Git) -> Result<()> {
        for (path, module) in declared(git)? {
            let filled = |inner: Git| inner.admin.join("index").exists();
            if !git.inner(&path).is_some_and(filled) {
                let lock = self.lock_registry()?;
                let run = git.run(&["submodule", "-q", "init", "--"]);
                run.arg(literal(&path)).holding(&lock)?.done()?;
                drop(lock);
                let fresh = !module.admin.join("index").exists();
                // A clone that was cut off is at the right commit, but has no files.
                self.update_submodule(git, &path, &["--force"])?;
                if fresh && module.admin.exists() {
                    let given = module.run(&["rev-parse", "--all", "HEAD"]).bytes()?;
                    disk::write(&module.admin.join(GIVEN), given)?;
                }
            }
            if let Some(inner) = git.inner(&path) {
                self.init_submodules(&inner)?;
            }
        }
        Ok(())
    }

    /// Moves the submodules that hold no work to the commits that the index names.
    pub(crate) fn follow_submodules(&self, git: &Git) -> Result<()> {
        for (path, _) in declared(git)? {
            if let Some(inner) = git.inner(&path)
                && !dirty(&inner)?
                && !unpushed(&inner, &["HEAD"])?
            {
                self.update_submodule(git, &path, &["--recursive"])?;
            }
        }
        self.init_submodules(git)
    }

    fn update_submodule(&self, git: &Git, path: &Path, options: &[&str]) -> Result<()> {
        let run = git.run(&["submodule", "-q", "update"]).args(options);
        let run = run.arg("--").arg(literal(path));
        shell::output("git submodule update", run.command, self.recipe.timeout).map(drop)
    }
}

/// Joins submodules to their git folders again after a move or a deletion, each as it was.
pub(crate) fn mend(git: &Git, lock: &Lock) -> Result<()> {
    for (_, module) in declared(git)? {
        let Git { admin, top, .. } = &module;
        if !admin.join("index").exists() || top.join(".git").is_dir() {
            continue;
        }
        let run = git.run(&["config", "--file"]).arg(admin.join("config"));
        run.arg("core.worktree").arg(top).done()?;
        if !disk::exists(&top.join(".git")) {
            fs::create_dir_all(top).at(top)?;
            module.restore(lock)?;
        }
        mend(&module, lock)?;
        Link::make(top, admin)?;
    }
    Ok(())
}

/// The submodules that are both in `.gitmodules` and in the index, and where git keeps each.
fn declared<'a>(git: &Git<'a>) -> Result<Vec<(PathBuf, Git<'a>)>> {
    if !git.top.join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    let staged = git.staged()?;
    // If it does not parse, that is for the agent to mend, which must be able to start.
    let run = git.run(&["config", "-z", "--file", ".gitmodules", "--list"]);
    let (_, list) = run.finish(&[0, 128])?;
    let declared = disk::records(&list).filter_map(|record| {
        let (key, path) = disk::labelled(record, b'\n')?;
        let name = Path::new(key.strip_prefix("submodule.")?.strip_suffix(".path")?);
        let known = staged.iter().any(|it| it.submodule && it.path == path);
        let admin = git.admin.join("modules").join(name);
        let module = Git::new(git.env, &admin, &git.top.join(&path));
        (known && disk::descends(name)).then_some((path, module))
    });
    Ok(declared.collect())
}

fn literal(path: &Path) -> OsString {
    [":(literal)".as_ref(), path.as_os_str()]
        .into_iter()
        .collect()
}

pub(crate) fn dirty(git: &Git) -> Result<bool> {
    let run = git.run(&[
        "status",
        "--porcelain",
        "-unormal",
        "--ignore-submodules=none",
    ]);
    Ok(!run.bytes()?.is_empty())
}

/// Whether any of `tips` leads to a commit that did not come from a remote, or go to one.
pub(crate) fn unpushed(git: &Git, tips: &[&str]) -> Result<bool> {
    let given = disk::text(&git.admin.join(GIVEN)).unwrap_or_default();
    let given: String = given.lines().map(|it| format!("^{it}\n")).collect();
    let run = git.run(&["rev-list", "-1", "--ignore-missing", "--stdin"]);
    let run = run.args(tips).args(["--not", "--remotes", "--"]);
    Ok(!run.input(given.as_bytes())?.bytes()?.is_empty())
}
