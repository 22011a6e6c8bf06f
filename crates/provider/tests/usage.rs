//! Transcripts, in the shapes that the CLIs write. `tests/clis` reads the real ones.

use std::fs;

use protocol::cost::Tokens;
use serde_json::{Value, json};
use squadmux_provider::usage::{Prices, responses};

const AT: &str = "2026-12-29T12:15:09.682Z";
const TOKENS: Tokens = Tokens {
    input: 100,
    cache_read: 40,
    cache_write: 0,
    output: 20,
};

fn line(provider: &str) -> Value {
    match provider {
        "claude-code" => {
            json!({"type": "assistant", "timestamp": AT, "message": {"id": "r", "model": "m",
            "usage": {"input_tokens": 100, "cache_read_input_tokens": 40, "output_tokens": 20}}})
        }
        "gemini-cli" => json!({"type": "gemini", "timestamp": AT, "id": "r", "model": "m",
            "tokens": {"input": 140, "cached": 40, "output": 15, "thoughts": 5, "total": 160}}),
        _ => {
            json!({"type": "token_usage_record", "timestamp": AT, "payload": {"response_id": "r", "model": "m",
            "usage": {"input_tokens": 140, "cached_input_tokens": 40, "output_tokens": 20, "reasoning_output_tokens": 5}}})
        }
    }
}

#[test]
fn only_whole_lines_of_responses_count_and_no_token_counts_twice() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("transcript");
    for provider in ["claude-code", "gemini-cli", "codex"] {
        let line = line(provider);
        let others = json!({"$set": {"messages": [line]}, "type": "event_msg"});
        let whole = format!("\u{feff}{line}\r\n\n{others}\n{{\"usage\" \"tokens\"\n");
        fs::write(&file, format!("{whole}{line}")).unwrap();
        let (found, end) = responses(provider, &file, 0).unwrap();
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| (&*it.id, it.tokens))),
            [("r", TOKENS)],
            "{provider}"
        );
        assert_eq!(end, whole.len() as u64);

        fs::write(&file, format!("{whole}{line}\n")).unwrap();
        assert_eq!(responses(provider, &file, end).unwrap().0, found);
        fs::write(&file, format!("{line}\n")).unwrap();
        assert_eq!(
            responses(provider, &file, end).unwrap().0,
            found,
            "written anew"
        );
    }
    assert_eq!(
        responses("codex", folder.path(), 0).unwrap(),
        (Vec::new(), 0)
    );
}

#[test]
fn a_price_holds_for_its_model_and_that_ones_snapshots_alone() {
    let prices = Prices::default();
    let estimate = |model| prices.estimate(model, TOKENS);
    assert_eq!(estimate("claude-haiku-4-5"), Some(0.000204));
    assert_eq!(estimate("Claude-Haiku-4-5-20251001"), Some(0.000204));
    assert_eq!(estimate("claude-haiku-4-5-1"), None);
}
