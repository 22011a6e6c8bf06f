//! Verdicts in a real home folder. No command here is ever run.

mod corpus;
mod files;
mod verdicts;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use squadmux_policy::{Action, Bounds, Call, Decision, Policy, Ruling};
use tempfile::TempDir;

/// Its home folder lies in a temporary one, and holds all the others.
struct World {
    _root: TempDir,
    bounds: Bounds,
    policy: Policy,
}

impl World {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let home = root.path().canonicalize().unwrap().join("home");
        for file in [
            "app/README.md",
            "app/lib.rs",
            "app/src/main.rs",
            "app/src/app.py",
            "app/.env",
            "app/.git/HEAD",
            "other/file",
            ".ssh/id_ed25519",
            ".config/squadmux/rules.toml",
            ".local/state/squadmux/notes/plan.md",
        ] {
            fs::create_dir_all(home.join(file).parent().unwrap()).unwrap();
            fs::write(home.join(file), "").unwrap();
        }
        symlink("../other", home.join("app/outside")).unwrap();
        symlink("../other/new", home.join("app/dangling")).unwrap();
        symlink("../.ssh/id_ed25519", home.join("app/keylink")).unwrap();
        let guarded = [".config/squadmux/rules.toml", ".local/state/squadmux"];
        let bounds = Bounds {
            checkout: home.join("app"),
            temporary: vec!["/tmp".into(), std::env::temp_dir()],
            guarded: guarded.map(|it| home.join(it)).into(),
            home,
        };
        Self {
            _root: root,
            bounds,
            policy: Policy::load(&[]).unwrap(),
        }
    }

    fn with(rules: &str) -> Self {
        let mut world = Self::new();
        fs::write(world.rules(), rules).unwrap();
        world.reload();
        world
    }

    fn rules(&self) -> PathBuf {
        self.bounds.guarded[0].clone()
    }

    #[track_caller]
    fn reload(&mut self) {
        self.policy = Policy::load(&[self.rules()]).unwrap();
    }

    fn call(&self, tool: &str, action: Action) -> Call {
        Call {
            tool: tool.into(),
            action,
            cwd: self.bounds.checkout.clone(),
            scratch: vec![self.bounds.guarded[1].join("notes")],
        }
    }

    fn judge(&self, tool: &str, action: Action) -> Ruling {
        self.policy.judge(&self.call(tool, action), &self.bounds)
    }

    fn run(&self, script: &str) -> Ruling {
        self.judge("Bash", Action::Run(script.into()))
    }

    #[track_caller]
    fn check(&self, decision: Decision, scripts: &[&str]) {
        let rulings = scripts.iter().map(|it| (it, self.run(it)));
        let wrong = Vec::from_iter(rulings.filter(|(_, it)| it.decision != decision));
        assert!(wrong.is_empty(), "not {decision}: {wrong:#?}");
    }
}

fn edit(file: &str, text: &str) -> Action {
    Action::Edit {
        files: vec![file.into()],
        text: text.into(),
    }
}
