//! What a hook replies. `tests/clis/test_orchestrator.py` checks what the real CLIs make of it.

use config::{Agent, Squad};
use serde_json::{Value, json};
use squadmux_provider::Dossier;
use tempfile::TempDir;

struct Team {
    folder: TempDir,
    squad: Squad,
}

impl Team {
    /// `lead` runs `provider`, and has `api` to delegate to.
    fn new(provider: &str) -> Self {
        let mut team = Self {
            folder: TempDir::new().unwrap(),
            squad: Squad {
                project: "app".into(),
                agents: Vec::new(),
                settings: Default::default(),
            },
        };
        team.hire("lead", Agent::ORCHESTRATOR, provider);
        team.hire("api", "worker", "codex");
        team
    }

    fn hire(&mut self, name: &str, role: &str, provider: &str) {
        self.squad.agents.push(Agent {
            name: format!("app-{name}"),
            short_name: name.into(),
            role: role.into(),
            provider: provider.into(),
            description: Some(format!("Knows the\n{name}")),
            ..Agent::default()
        });
    }

    /// The reply to the hook of the agent at `place`, with the squad as it is now.
    fn reply(&self, place: usize, payload: Value) -> Option<Value> {
        let root = self.folder.path();
        let dossier = Dossier::at(root.join(format!("agents/{place}")));
        let site = squadmux_provider::Site {
            root: root.into(),
            ..Default::default()
        };
        (dossier.write(&self.squad, &self.squad.agents[place], &site)).unwrap();
        match dossier.checkpoint(&payload) {
            Some(it) => it.objection.as_ref().map(|reason| it.denial(reason)),
            None => dossier.reply(&payload).unwrap(),
        }
    }

    /// What the orchestrator's model is told at `event`.
    fn told(&self, event: &str, mut payload: Value) -> String {
        payload["hook_event_name"] = event.into();
        let reply = self.reply(0, payload).unwrap_or_default();
        let text = reply["hookSpecificOutput"]["additionalContext"].as_str();
        text.unwrap_or_default().into()
    }

    fn denies(&self, place: usize, tool: &str, input: &Value) -> bool {
        let (event, transcript) = match &*self.squad.agents[place].provider {
            "gemini-cli" => ("BeforeTool", "/home/.gemini/tmp/app/chats/1.jsonl"),
            _ => ("PreToolUse", "/home/.claude/projects/app/1.jsonl"),
        };
        let payload = json!({"hook_event_name": event, "tool_name": tool, "tool_input": input, "transcript_path": transcript});
        let reply = self.reply(place, payload).map(|reply| reply.to_string());
        reply
            .inspect(|it| {
                assert!(it.contains("deny") && it.contains("`api` (worker, codex): Knows the api"))
            })
            .is_some()
    }
}

#[test]
fn a_conversation_is_told_each_thing_once() {
    let mut team = Team::new("codex");
    let prompt = |team: &Team, id: &str| {
        team.told(
            "UserPromptSubmit",
            json!({"session_id": id, "prompt": "go"}),
        )
    };
    let whole = team.told("SessionStart", json!({"session_id": "1"}));
    assert!(
        whole.contains("- `api` (worker, codex): Knows the api\n") && whole.contains("# Routing"),
        "{whole}"
    );
    assert_eq!(prompt(&team, "1"), "");
    assert_eq!(
        team.told(
            "SessionStart",
            json!({"session_id": "1", "source": "resume"})
        ),
        ""
    );
    assert_eq!(
        team.told(
            "UserPromptSubmit",
            json!({"session_id": "2", "agent_id": "sub"})
        ),
        ""
    );

    team.hire("web", "worker", "shell");
    team.squad.settings.tiered_tools.enabled = false;
    let change = prompt(&team, "1");
    assert!(
        change.contains("Knows the web") && !change.contains("# Routing"),
        "{change}"
    );
    assert!(
        change.contains("no longer apply: Your own tools"),
        "{change}"
    );
    assert_eq!(prompt(&team, "1"), "");

    assert_eq!(team.told("PostCompact", json!({"session_id": "1"})), "");
    assert!(prompt(&team, "1").contains("# Routing"));
    assert!(prompt(&team, "2").contains("# Routing"));
}

#[test]
fn the_playbook_is_told_again_on_request() {
    let team = Team::new("gemini-cli");
    let reloads = |prompt: &str| {
        let payload = json!({ "prompt": prompt });
        team.told("BeforeAgent", payload).contains("# Routing")
    };
    assert!(reloads("the first prompt"));
    for prompt in [
        "/squad-orchestrator ",
        "/squadmux:squad-orchestrator now",
        "$squad-orchestrator",
        "[squadmux task 1 from user] squad-orchestrator ",
    ] {
        assert!(reloads(prompt), "{prompt}");
    }
    for prompt in [
        "",
        "what is /squad-orchestrator?",
        "[squadmux notice 1] squad-orchestrator",
    ] {
        assert!(!reloads(prompt), "{prompt}");
    }
}

#[test]
fn each_vendors_tools_are_known() {
    let (source, status) = (
        json!({"file_path": "src/a.rs"}),
        json!({"file_path": "TODO.md"}),
    );
    for (provider, tool, input, denied) in [
        ("claude-code", "Read", &source, true),
        ("claude-code", "Read", &status, false),
        ("claude-code", "Read", &json!({}), true),
        ("claude-code", "Edit", &status, true),
        (
            "claude-code",
            "Write",
            &json!({"file_path": "/home/.claude/plans/a.md"}),
            false,
        ),
        (
            "claude-code",
            "Write",
            &json!({"file_path": "/home/.claude/settings.json"}),
            true,
        ),
        ("claude-code", "Grep", &json!({"pattern": "x"}), true),
        ("claude-code", "Glob", &json!({"pattern": "**/*.rs"}), true),
        (
            "claude-code",
            "Glob",
            &json!({"pattern": ".squad/**/*.md"}),
            false,
        ),
        ("claude-code", "Bash", &json!({"command": ["make"]}), true),
        ("claude-code", "mcp__squadmux__send", &source, false),
        ("custom", "Agent", &json!({}), true),
        (
            "gemini-cli",
            "read_many_files",
            &json!({"include": ["TODO.md", "src/**"]}),
            true,
        ),
        (
            "gemini-cli",
            "read_file",
            &json!({"file_path": "/home/.gemini/tmp/app/out.txt"}),
            false,
        ),
        (
            "gemini-cli",
            "grep_search",
            &json!({"dir_path": ".squad"}),
            false,
        ),
        (
            "gemini-cli",
            "run_shell_command",
            &json!({"command": "cat TODO.md"}),
            false,
        ),
        (
            "gemini-cli",
            "run_shell_command",
            &json!({"command": "cat TODO.md", "dir_path": "src"}),
            true,
        ),
        ("codex", "apply_patch", &json!({}), true),
        ("codex", "update_plan", &json!({}), false),
    ] {
        let team = Team::new(provider);
        assert_eq!(
            team.denies(0, tool, input),
            denied,
            "{provider} {tool} {input}"
        );
    }
}

#[test]
fn tiers_are_for_an_orchestrator_with_someone_to_ask() {
    let edits = |team: &Team, place| !team.denies(place, "apply_patch", &json!({}));
    let mut team = Team::new("codex");
    assert!(!edits(&team, 0) && edits(&team, 1));
    team.squad.agents.pop();
    assert!(edits(&team, 0));
}
