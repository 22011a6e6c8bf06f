//! A project that is a git repository.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Project, Ran, Text, Value};

impl Project {
    /// Commits `shared.txt` on `main`, and starts the squad.
    pub(crate) fn in_git(settings: Value, agents: impl IntoIterator<Item = Value>) -> Self {
        let project = Self::empty();
        project.configure_with(settings, agents);
        project.git_init();
        project.write("shared.txt", "one\n");
        project.git(&["add", "-A"]);
        project.git(&["commit", "-m", "Start"]);
        project.run(&["up"]).ok();
        project
    }

    pub(crate) fn git_init(&self) {
        self.git(&["init", "-b", "main"]);
        self.git(&["config", "user.name", "Test"]);
        self.git(&["config", "user.email", "test@example.com"]);
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        self.git_in(&self.root(), args)
    }

    #[track_caller]
    pub(crate) fn git_in(&self, folder: &Path, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(args)
            .current_dir(folder)
            .env_clear()
            .envs(self.env());
        Ran::from(git.output().unwrap()).ok().trim_end().into()
    }

    #[track_caller]
    pub(crate) fn folder_of(&self, agent: &str) -> PathBuf {
        self.agent(agent)["cwd"].text().into()
    }
}
