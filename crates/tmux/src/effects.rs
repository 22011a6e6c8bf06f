//! What a command line would do beyond looking, for a policy to judge.

use crate::line::{Parsed, parse_line};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Starts this shell command in the caller's folder.
    Runs(String),
    /// Sends these keys to some pane.
    Types(Vec<String>),
    Changes,
}

/// A line that does not parse has none.
pub fn effects(arguments: &[String]) -> Vec<Effect> {
    // The probe by which a client makes sure of its server.
    if arguments.is_empty() {
        return Vec::new();
    }
    let line = parse_line(arguments).unwrap_or_default();
    line.into_iter().flat_map(of_command).collect()
}

fn of_command(Parsed { command, args }: Parsed) -> Vec<Effect> {
    let script = || match &args.words[..] {
        [script] => script.clone(),
        words => Vec::from_iter(
            words
                .iter()
                .map(|it| format!("'{}'", it.replace('\'', r"'\''"))),
        )
        .join(" "),
    };
    match command.name {
        name if name.starts_with("list-") || name.starts_with("show-") => Vec::new(),
        "capture-pane" | "display-message" | "has-session" | "start-server" | "wait-for" => {
            Vec::new()
        }
        "send-keys" => vec![Effect::Types(args.words)],
        // With another folder or other variables, the same words may do something else.
        "new-session" | "new-window" | "split-window" if !"cek".chars().any(|it| args.has(it)) => {
            vec![Effect::Runs(script())]
        }
        "new-session" | "new-window" | "split-window" | "respawn-pane" | "respawn-window"
        | "pipe-pane" => {
            vec![Effect::Changes, Effect::Runs(script())]
        }
        _ => vec![Effect::Changes],
    }
}
