//! What an orchestrator may do in a real checkout.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use squadmux_policy::{Action, Call, Delegate, Tiers, Verdict};
use tempfile::TempDir;

struct Checkout(TempDir);

impl Checkout {
    fn new() -> Self {
        let checkout = Self(TempDir::new().unwrap());
        for file in [
            "README.md",
            "src/main.rs",
            "src/README.md",
            ".planning/STATE.md",
            "docs/q1.md",
            ".github/team.md",
        ] {
            let file = checkout.root().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        symlink("../src", checkout.root().join(".planning/code")).unwrap();
        symlink(".github/team.md", checkout.root().join("TEAM.md")).unwrap();
        symlink(checkout.root(), checkout.0.path().join("link")).unwrap();
        checkout
    }

    /// Its name would be a glob.
    fn root(&self) -> PathBuf {
        self.0.path().join("app [2]")
    }

    fn judge(&self, action: Action) -> Verdict {
        let tiers = Tiers {
            root: self.root(),
            tracking: [
                "readme.md",
                "./.planning/",
                "docs/q?.md",
                "../team",
                "TEAM.md",
            ]
            .map(Into::into)
            .into(),
            delegates: vec![Delegate {
                name: "coder".into(),
                about: "(worker): Writes Rust".into(),
            }],
        };
        tiers.judge(&Call {
            tool: String::new(),
            action,
            cwd: self.0.path().join("link"),
            scratch: vec![self.0.path().join("notes")],
        })
    }

    #[track_caller]
    fn denies(&self, action: Action, why: &str) {
        match self.judge(action.clone()) {
            Verdict::Deny(reason) => assert!(reason.contains(why), "{action:?}: {reason}"),
            Verdict::Allow => panic!("{action:?} is allowed"),
        }
    }
}

fn edit(files: &[&str]) -> Action {
    Action::Edit {
        files: files.iter().map(PathBuf::from).collect(),
        text: String::new(),
    }
}

const ALLOWED: &[&str] = &[
    "squadmux send coder --body 'Run `cargo test`; then rm -rf $(pwd)/target > log'",
    "squadmux send coder --body \"It's \\\"done\\\"\n\n- costs 5\\$\" --wait",
    "squadmux send coder --body-file - <<'EOF'\nFix `main`.\n$(not run)\nEOF",
    "squadmux send coder --body \"$(cat <<'EOF'\nIt's long.\nEOF\n)\"",
    "squadmux send coder --body-file - < .planning/STATE.md",
    "cat <<'EOF' | squadmux send coder --body-file -\ntext\nEOF",
    "id=$(squadmux send a --body b --json | jq -r .message_id) && squadmux wait \"$id\"",
    "for agent in a b; do squadmux send \"$agent\" --body /clear; done",
    "/usr/local/bin/squad-station status 2>&1 | head -20",
    "squadmux list | grep -i failed | sort -u | uniq -c | wc -l",
    "squadmux read coder | tail -n 40 | rg error",
    "tmux capture-pane -t app-coder -p -S -",
    "git status --short && git --no-pager log --oneline -5 main..HEAD -- src",
    "git -C . diff --stat HEAD~1; git branch --show-current; git log -n 1 --format='%h %s'",
    "cat README.md .planning/*.md docs/q1.md ../team/plan.md 2>/dev/null || echo none",
    "cd .planning && cat STATE.md",
    "[ -f .planning/STATE.md ] && sed -n '1,200p' .planning/STATE.md",
    "grep -rn -A 2 TODO .planning --include='*.md'",
    "cd .planning && grep -r TODO . | head",
    "find .planning -name '*.md' -mmin -60; rg --files .planning",
    "git show --stat HEAD; git show -s; git log --grep fix; git rev-list --count main..HEAD",
    "git branch --merged main; git branch --list 'feat/*'; git worktree list --porcelain",
    "squadmux tmux capture-pane -pt app-coder; squadmux add qa --provider codex",
    "cat TEAM.md",
    "pwd; ls -la src; date +%F; printf '%s\\n' \"$HOME\" > ../notes/todo",
];

const DENIED: &[(&str, &str)] = &[
    (
        "cargo test --all",
        "`cargo test --all` is no command for coordinating",
    ),
    ("make $TARGET", "`make` is no command"),
    ("cat src/main.rs", "`src/main.rs` is no status"),
    ("cat src/README.md", "`src/README.md`"),
    ("head -n 5 src/*.rs", "`src/main.rs`"),
    ("cat .planning/../src/main.rs", "`src/main.rs`"),
    ("cat .planning/code/main.rs", "`src/main.rs`"),
    ("cat .planning/code/../Cargo.toml", "`Cargo.toml`"),
    ("cd src && cat README.md", "`src/README.md`"),
    ("(cd .planning); cat src/main.rs", "`src/main.rs`"),
    ("wc -l < src/main.rs", "`src/main.rs`"),
    ("echo \"$(<src/main.rs)\"", "`src/main.rs`"),
    (
        "squadmux send a --body \"$(cat src/main.rs)\"",
        "`src/main.rs`",
    ),
    (
        "squadmux send a --body \"Run `cargo test`\"",
        "`cargo test`",
    ),
    ("squadmux status; make", "`make`"),
    ("squadmux status | tee log", "`tee log`"),
    ("squadmux status > src/main.rs", "changes a file"),
    ("echo done >> .planning/STATE.md", "changes a file"),
    ("rg TODO", "searches `.`"),
    ("echo | grep -r TODO", "searches `.`"),
    ("grep -e TODO src", "searches `src`"),
    ("ls -R", "searches `.`"),
    ("find . -name '*.rs'", "searches `.`"),
    ("find .planning -delete", "`find"),
    ("cd .planning && true & rg TODO", "searches `.`"),
    ("cd .planning | rg TODO .", "searches `.`"),
    ("squadmux --json wrap make", "`squadmux wrap make`"),
    ("squadmux tmux new-session -d make", "`squadmux tmux"),
    ("squadmux add x -- make", "`squadmux add"),
    ("squadmux $verb make", "write it more plainly"),
    ("git show HEAD", "`git show"),
    ("git show --stat HEAD:src/main.rs", "`git show"),
    ("git branch --merged main -d topic", "`git branch"),
    ("rg --pre make TODO .planning", "`rg --pre"),
    ("grep -f src/main.rs README.md", "`grep -f"),
    ("sed -i s/a/b/ README.md", "`sed -i"),
    ("sed -n 'w out' README.md", "`sed -n"),
    ("sort -ro out README.md", "`sort -ro"),
    ("uniq README.md out", "`uniq"),
    ("git commit -am x", "`git commit"),
    ("git diff", "`git diff`"),
    ("git diff -- --stat", "`git diff"),
    ("git diff --stat -p", "`git diff"),
    ("git show HEAD:src/main.rs", "`git show"),
    ("git log -p", "`git log -p`"),
    ("git log --output=out", "`git log"),
    ("git status -v", "`git status -v`"),
    ("git branch topic", "`git branch"),
    ("git -c core.pager=make log", "`git -c"),
    ("tmux ls \\; run-shell make", "`tmux"),
    ("sh -c 'squadmux status'", "`sh -c"),
    ("env make", "`env make`"),
    ("./cat README.md", "`./cat"),
    ("PATH=. git status", "setting `PATH`"),
    ("printf -v PATH .", "`printf"),
    ("sleep 30 && squadmux status", "end your turn"),
    ("cat $FILE", "only known once it runs"),
    ("cat {README.md,src/main.rs}", "only known once it runs"),
    ("$EDITOR x", "only known once it runs"),
    ("for i in 1 2; do cd a; done", "only known once it runs"),
    (
        "squadmux send a --body-file - <<EOF\n`make`\nEOF",
        "quote the delimiter",
    ),
    ("squadmux send a --body 'it's'", "does not parse"),
];

#[test]
fn coordinating_is_allowed() {
    let checkout = Checkout::new();
    for &script in ALLOWED {
        assert_eq!(
            checkout.judge(Action::Run(script.into())),
            Verdict::Allow,
            "{script}"
        );
    }
}

#[test]
fn work_is_denied_with_the_reason() {
    let checkout = Checkout::new();
    for &(script, why) in DENIED {
        checkout.denies(Action::Run(script.into()), why);
    }
}

#[test]
fn no_allowed_part_excuses_a_denied_one() {
    let checkout = Checkout::new();
    for allowed in ALLOWED {
        for (denied, _) in DENIED {
            checkout.denies(Action::Run(format!("{denied}\n{allowed}")), "Denied");
        }
    }
}

#[test]
fn tools_are_judged_by_their_paths() {
    let checkout = Checkout::new();
    for action in [
        Action::Read(checkout.root().join(".planning/not yet.md")),
        Action::Search(vec![".planning".into(), "README.md".into()]),
        edit(&["../notes/plan.md"]),
        Action::Plan,
        Action::Other(String::new()),
    ] {
        assert_eq!(checkout.judge(action.clone()), Verdict::Allow, "{action:?}");
    }
    checkout.denies(Action::Read("/etc/hosts".into()), "hosts` is no status");
    checkout.denies(
        Action::Search(vec![".planning".into(), "docs".into()]),
        "searches `docs`",
    );
    checkout.denies(edit(&["README.md"]), "changes a file");
    checkout.denies(edit(&[]), "changes a file");
    checkout.denies(
        Action::Subagent,
        "to one of:\n- `coder` (worker): Writes Rust",
    );
}
