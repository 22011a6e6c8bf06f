//! What has changed in a checkout, found with a throw-away index.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::error::At;
use crate::git::Git;
use crate::run::{Run, unrunnable};
use crate::{Checkout, Error, Repo, Result, disk};

const PATCH_LIMIT: usize = 4 << 20;

/// The same output, whatever the user's config says.
const DIFF: [&str; 10] = [
    "diff",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-relative",
    "--find-renames",
    "--submodule=short",
    "--ignore-submodules=none",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    pub files: Vec<Change>,
    /// Those that base lacks.
    pub commits: u64,
    pub patch: String,
    /// The patch is only the start of one.
    pub cut: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// From the top of the checkout. For a renamed file, the new name.
    pub path: String,
    pub added: u64,
    pub removed: u64,
    pub binary: bool,
}

impl Repo {
    /// All work in a checkout since it left base, committed or not. With no checkout, what is
    /// uncommitted in the project's own.
    pub fn diff(&self, checkout: Option<&Checkout>, patch: bool) -> Result<Diff> {
        let git = self.git();
        let Some(checkout) = checkout else {
            let from = match git.resolve("HEAD")? {
                Some(head) => head,
                None => git.run(&["hash-object", "-t", "tree", "--stdin"]).text()?,
            };
            let secrets = BTreeSet::from_iter(self.originals()?);
            return compare(&git, &from, None, &secrets, patch);
        };
        let tree = self.tree_of(checkout)?;
        let secrets = self.secrets(&checkout.base, tree.as_ref())?;
        let tree = tree.filter(|tree| tree.present() && !tree.stillborn());
        let git = tree.as_ref().map_or(git, |tree| self.git_in(tree));
        let tip = match tree {
            Some(_) => git.run(&["rev-parse", "--verify", "HEAD"]).text()?,
            None => git.tip(&checkout.branch)?,
        };
        let base = git.tip(&checkout.base)?;
        let fork = git.run(&["merge-base", &base, &tip]).answer()?;
        let to = tree.is_none().then_some(tip.as_str());
        Ok(Diff {
            commits: git.count(&[&tip, "--not", &base])?,
            ..compare(&git, fork.as_ref().unwrap_or(&base), to, &secrets, patch)?
        })
    }
}

/// Compares a commit with another, or else with the files as they are.
fn compare(
    git: &Git,
    from: &str,
    to: Option<&str>,
    secrets: &BTreeSet<PathBuf>,
    patch: bool,
) -> Result<Diff> {
    let folder = tempfile::tempdir().at(&std::env::temp_dir())?;
    let index = folder.path().join("index");
    let run = |args: &[&str]| git.run(args).env("GIT_INDEX_FILE", &index);
    let mut edits = Vec::new();
    if let Some(to) = to {
        run(&["read-tree", to]).done()?;
    } else {
        copy_index(&git.admin.join("index"), &index).at(&index)?;
        // An entry with no times makes git read the file, so any object will do, and none is made.
        let label = format!("100644 {from}\t");
        let (files, _) = git.untracked()?;
        edits.extend(files.iter().flat_map(|it| disk::record(&label, it)));
    }
    let label = format!("0 {from}\t");
    edits.extend(secrets.iter().flat_map(|it| disk::record(&label, it)));
    run(&["update-index", "-z", "--index-info"])
        .input(&edits)?
        .done()?;

    let diff = |format: &[&str]| {
        let run = run(&DIFF).args(to.map(|_| "--cached"));
        run.args(format).args([from, "--"])
    };
    let files = changes(&diff(&["--numstat", "-z"]).bytes()?);
    let (patch, cut) = match patch {
        true => beginning(diff(&["--patch"]))?,
        false => Default::default(),
    };
    Ok(Diff {
        files,
        commits: 0,
        patch,
        cut,
    })
}

/// With its time, by which git knows which entries are too fresh to trust.
fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    let mut source = match File::open(from) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        source => source?,
    };
    let mut copy = File::create(to)?;
    io::copy(&mut source, &mut copy)?;
    copy.set_modified(source.metadata()?.modified()?)
}

fn changes(list: &[u8]) -> Vec<Change> {
    let mut records = disk::records(list).map(String::from_utf8_lossy);
    let next = || {
        let record = records.next()?;
        let (added, rest) = record.split_once('\t')?;
        let (removed, path) = rest.split_once('\t')?;
        Some(Change {
            path: match path {
                // A rename: both names follow.
                "" => records.nth(1)?.into(),
                path => path.into(),
            },
            added: added.parse().unwrap_or(0),
            removed: removed.parse().unwrap_or(0),
            binary: added == "-",
        })
    };
    std::iter::from_fn(next).collect()
}

/// As much of a patch as is allowed, and whether there is more.
fn beginning(mut run: Run) -> Result<(String, bool)> {
    let command = run.command.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(unrunnable)?;
    let mut bytes = Vec::new();
    // Git ends when the pipe is closed.
    let pipe = child.stdout.take();
    let read = pipe.map(|pipe| pipe.take(PATCH_LIMIT as u64 + 1).read_to_end(&mut bytes));
    let status = child.wait().map_err(unrunnable)?;
    read.transpose().map_err(unrunnable)?;
    let mut patch = String::from_utf8_lossy(&bytes).into_owned();
    let cut = patch.len() > PATCH_LIMIT;
    if cut {
        patch.truncate(patch.floor_char_boundary(PATCH_LIMIT));
        patch.truncate(patch.rfind('\n').map_or(0, |end| end + 1));
    } else if !status.success() {
        let (what, said) = ("git diff".into(), status.to_string());
        return Err(Error::Failed { what, said });
    }
    Ok((patch, cut))
}
