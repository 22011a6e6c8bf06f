use std::ffi::OsString;
use std::fmt::Debug;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use squadmux_worktree::{Checkout, Outcome, Recipe, Repo, Result, Wish};
use tempfile::TempDir;

/// A project on `main`, with one commit of one file. Scripts know the folder around it as `$HOME`.
pub(crate) struct World {
    _keep: Option<TempDir>,
    pub(crate) home: PathBuf,
    pub(crate) root: PathBuf,
    pub(crate) recipe: Recipe,
}

impl World {
    pub(crate) fn new() -> Self {
        let world = Self::unborn();
        world.sh("seq 9 >file; save first");
        world
    }

    pub(crate) fn unborn() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut world = Self::at(folder.path().canonicalize().unwrap());
        world._keep = Some(folder);
        let config = "[user]\nname=A\nemail=a@example.com\n[init]\ndefaultBranch=main\n\
                      [protocol \"file\"]\nallow=always\n[maintenance]\nauto=false\n";
        fs::write(world.home.join(".gitconfig"), config).unwrap();
        world.sh_in(&world.home, "mkdir bin; git init -q project");
        world
    }

    pub(crate) fn at(home: PathBuf) -> Self {
        Self {
            _keep: None,
            root: home.join("project"),
            home,
            recipe: Recipe::default(),
        }
    }

    pub(crate) fn env(&self) -> Vec<(OsString, OsString)> {
        let path = std::env::var("PATH").unwrap();
        let path = format!("{}/bin:{path}", self.home.display());
        vec![
            ("HOME".into(), self.home.clone().into()),
            ("PATH".into(), path.into()),
            ("GIT_CONFIG_NOSYSTEM".into(), "1".into()),
        ]
    }

    pub(crate) fn repo(&self) -> Repo {
        Repo::open(&self.root, self.recipe.clone(), self.env()).unwrap()
    }

    /// Within the project, where a damaged worktree would lead git to the user's checkout.
    pub(crate) fn wish(&self, name: &str) -> Wish {
        Wish {
            path: self.root.join(".squad").join(name),
            branch: None,
            default_branch: format!("squadmux/{name}"),
            base: None,
        }
    }

    pub(crate) fn plan(&self, name: &str) -> Checkout {
        self.repo().plan(&self.wish(name)).unwrap()
    }

    /// Starts an agent, which then runs `script`.
    pub(crate) fn agent(&self, name: &str, script: &str) -> Checkout {
        self.sh("mkdir -p .squad; echo '*' >.squad/.gitignore");
        let checkout = self.plan(name);
        self.repo().ensure(&checkout).unwrap();
        self.work(&checkout, script);
        checkout
    }

    pub(crate) fn merge(&self, checkout: &Checkout) -> Result<Outcome> {
        let scratch = self.home.join("scratch");
        self.repo().merge(checkout, &scratch, None)
    }

    #[track_caller]
    pub(crate) fn merged(&self, checkout: &Checkout) {
        let outcome = self.merge(checkout).unwrap();
        let commit = self.sh(&format!("git rev-parse refs/heads/{}", checkout.base));
        assert_eq!(outcome, Outcome::Merged { commit });
    }

    #[track_caller]
    pub(crate) fn sh(&self, script: &str) -> String {
        self.sh_in(&self.root, script)
    }

    #[track_caller]
    pub(crate) fn work(&self, checkout: &Checkout, script: &str) -> String {
        self.sh_in(&checkout.folder, script)
    }

    #[track_caller]
    pub(crate) fn sh_in(&self, folder: &Path, script: &str) -> String {
        let script = format!("save() {{ git add -A; git commit -qm \"$1\"; }}\n{script}");
        let mut command = Command::new("sh");
        command.args(["-ec", &script]).current_dir(folder);
        let output = command.env_clear().envs(self.env()).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    pub(crate) fn program(&self, path: &str, script: &str) {
        self.sh(&format!(
            "cat >{path} <<'END'\n#!/bin/sh\n{script}\nEND\nchmod +x {path}"
        ));
    }

    /// All that the user would notice of their checkout.
    pub(crate) fn view(&self) -> String {
        self.sh("git rev-parse HEAD; git status -sb --ignored; git diff; git diff --cached")
    }

    pub(crate) fn fifo(&self, name: &str) -> PathBuf {
        self.sh(&format!("mkfifo ~/{name}"));
        self.home.join(name)
    }
}

/// Returns when all who write to a FIFO have ended.
pub(crate) fn drain(mut fifo: File) {
    fifo.read_to_end(&mut Vec::new()).unwrap();
}

#[track_caller]
pub(crate) fn refused<T: Debug>(result: Result<T>, words: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}
