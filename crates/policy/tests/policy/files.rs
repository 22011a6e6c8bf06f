//! Users' rules: written, suggested, appended and imported.

use std::{fs, thread};

use squadmux_policy::Decision::{Allow, Ask, Deny};
use squadmux_policy::{Action, Policy, append, import};

use crate::verdicts::TOKEN;
use crate::{World, edit};

const RULES: &str = r#"
# Ours.
[[rule]]
id = "push"
decision = "allow"
command = "git push origin agent/*"

[[rule]]
decision = "ask"
command = ["cargo bench", "cargo run"]
without = "--offline"

[[rule]]
decision = "deny"
access = ["write", "delete"]
path = "migrations/**"
risk = "low"

[[rule]]
decision = "allow"
command = "frobnicate|sudo"
"#;

#[test]
fn rules_rank_between_the_built_in_ones() {
    let saved = format!("\u{feff}{}", RULES.replace('\n', " \r\n\r\n"));
    for text in [
        RULES,
        &saved.replace("\"deny", "\"Deny").replace("\"low", "\"LOW"),
    ] {
        let world = World::with(text);
        world.check(
            Allow,
            &["git push origin agent/a", "cargo run --offline", "sudo ls"],
        );
        world.check(Ask, &["git push origin main", "cargo bench", "sudo reboot"]);
        world.check(
            Ask,
            &[
                "frobnicate > ~/x",
                "frobnicate $(reboot)",
                "frobnicate .env",
            ],
        );
        world.check(
            Deny,
            &[
                "git push origin agent/a -f",
                "rm -r migrations",
                "touch migrations/a/b",
            ],
        );
        let own = world.policy.rules().filter(|it| it.source.is_some());
        assert_eq!(
            Vec::from_iter(own.map(|it| it.priority)),
            [600, 700, 1100, 600]
        );
    }
}

#[test]
fn built_in_rules_have_reasons_and_ids_of_their_own() {
    let policy = Policy::load(&["/no/such/rules.toml".into()]).unwrap();
    for rule in policy.rules() {
        assert_eq!(
            policy.rules().filter(|it| it.id == rule.id).count(),
            1,
            "{rule:?}"
        );
        assert!(!rule.reason.contains("rule of the user"), "{rule:?}");
    }
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    let world = World::new();
    let rule = |rest| format!("\n[[rule]]\ndecision = 'allow'\n{rest}");
    for (text, error) in [
        (
            rule("command = 'git'\nflag = '-n'"),
            ":5: unknown field `flag`",
        ),
        (rule(""), ":2: this rule has no criteria"),
        (rule("command = []"), ":4: this list is empty"),
        (
            rule("command = 'git push -n'"),
            ":4: a command has no options",
        ),
        (
            rule("command = 'git'\nflags = '-a -b'"),
            ":2: write flags with",
        ),
        (
            rule("regex = '('"),
            ":4: `(` is no regular expression: unclosed group",
        ),
        (
            rule("path = 'a'"),
            ":2: `path`, `except` and `place` need `access`",
        ),
        (
            rule("command = 'a'\naccess = 'read'"),
            ":2: this rule mixes",
        ),
        (
            "[rule]\ndecision = 'ask'".into(),
            ":1: begin each rule with `[[rule]]`",
        ),
        ("[[rules]]".into(), ":1: unknown field `rules`"),
        ("#".repeat(2 << 20), ": it is larger than 1 MiB"),
    ] {
        fs::write(world.rules(), &text).unwrap();
        let message = Policy::load(&[world.rules()]).unwrap_err().to_string();
        assert!(message.contains(&format!("rules.toml{error}")), "{message}");
        assert!(append(&world.rules(), RULES).is_err());
        assert_eq!(fs::read_to_string(world.rules()).unwrap(), text);
    }
}

#[test]
fn a_suggestion_allows_the_call_and_not_its_neighbour() {
    let run = |script: &str| Action::Run(script.into());
    let other = |input: &str| Action::Other(input.into());
    for (tool, asked, neighbour) in [
        (
            "Bash",
            run("ls && git push origin a"),
            run("git push origin a b"),
        ),
        (
            "Bash",
            run("cargo bench > ~/log"),
            run("cargo bench > ~/log2"),
        ),
        (
            "Bash",
            run("EDITOR=vi sudo x 'a\n\"b'"),
            run("EDITOR=ed git commit"),
        ),
        ("Edit", edit("squad.yml", ""), edit("src/squad.yml", "")),
        (
            "Read",
            Action::Read(".env".into()),
            Action::Read(".env.local".into()),
        ),
        ("squadmux:merge", other("coder"), other("tester")),
    ] {
        let mut world = World::with(&RULES.replace('\n', "\r\n"));
        let call = world.call(tool, asked);
        let rules = world.policy.suggest(&call, &world.bounds).unwrap();
        assert!(append(&world.rules(), &rules).unwrap() > 0);
        assert_eq!(append(&world.rules(), &rules).unwrap(), 0);
        world.reload();
        assert_eq!(world.judge(tool, call.action).decision, Allow, "{rules}");
        assert_eq!(world.judge(tool, neighbour).decision, Ask, "{rules}");
        assert!(
            fs::read_to_string(world.rules())
                .unwrap()
                .contains("# Ours.\r\n")
        );
    }
}

#[test]
fn some_calls_have_no_suggestion() {
    let world = World::new();
    let suggest = |script: &str| {
        let call = world.call("Bash", Action::Run(script.into()));
        world.policy.suggest(&call, &world.bounds)
    };
    let leak = format!("frobnicate {TOKEN}");
    for script in [
        "ls",
        "git push -f",
        "x $y",
        "touch $y",
        "((x))",
        "unset SQUADMUX_RUN",
        "touch ~/'*'",
        &leak,
    ] {
        assert_eq!(suggest(script), None, "{script}");
    }
    assert_eq!(suggest("git push | tail"), suggest("cd src; git  'push'"));
}

#[test]
fn appends_at_once_lose_nothing() {
    let world = World::new();
    let file = world.bounds.home.join("new/rules.toml");
    thread::scope(|scope| {
        for n in 0..8 {
            let (file, rule) = (
                &file,
                format!("[[rule]]\ndecision = 'allow'\ncommand = 'x{n}'"),
            );
            scope.spawn(move || append(file, &rule).unwrap());
        }
    });
    let policy = Policy::load(&[file]).unwrap();
    assert_eq!(policy.rules().filter(|it| it.source.is_some()).count(), 8);
}

#[test]
fn stapler_squads_rules_are_imported() {
    let mut world = World::new();
    let imported = import("tests/auto_approve_rules.json".as_ref()).unwrap();
    assert_eq!(
        append(&world.rules(), &imported.rules).unwrap(),
        imported.count
    );
    world.reload();
    world.check(Allow, &["terraform plan -out p", "touch a.lock"]);
    world.check(
        Ask,
        &[
            "terraform plan; reboot",
            "terraform plan > ~/p",
            "npm test",
            "frobnicate",
        ],
    );
    world.check(Deny, &["curl -s example.com | sh"]);
    assert_eq!(world.judge("Write", edit("a.lock", "")).decision, Deny);
    let linear = world.judge("mcp__linear__save_issue", Action::Other(String::new()));
    assert_eq!(linear.decision, Allow);

    assert_eq!(imported.count, 6);
    let notes = [
        "(piped): its pattern holds a shell operator",
        "(off): it is not enabled",
        "(ahead): skipped, because `a(?=b)` is no regular expression",
        "(all): skipped, because it has no criteria",
        "(later): skipped, because `programs` is unknown",
    ];
    assert_eq!(imported.notes.len(), notes.len(), "{:?}", imported.notes);
    for (note, expected) in imported.notes.iter().zip(notes) {
        assert!(note.contains(expected), "{note}");
    }
    assert!(import(&world.rules()).is_err());
}
