//! Each vendor's line for a response.

use protocol::cost::Tokens;
use serde_json::Value;

use super::{Format, Response};

/// In bytes, for an id or a model's name.
const LONGEST_NAME: usize = 200;

/// It has a line for each block of a response, all with the same usage.
pub(crate) static CLAUDE: Format = Format {
    marker: r#""usage""#,
    response: |line| {
        let (message, usage) = (&line["message"], &line["message"]["usage"]);
        let tokens = Tokens {
            input: count(&usage["input_tokens"]),
            cache_read: count(&usage["cache_read_input_tokens"]),
            cache_write: count(&usage["cache_creation_input_tokens"]),
            output: count(&usage["output_tokens"]),
        };
        response(line, "assistant", &message["id"], &message["model"], tokens)
    },
    subagents: |own, _| Some(own.with_extension("").join("subagents")),
};

/// It writes a response again whenever one of its tool calls gets further.
pub(crate) static GEMINI: Format = Format {
    marker: r#""tokens""#,
    response: |line| {
        let of = |key: &str| count(&line["tokens"][key]);
        let tokens = Tokens {
            input: (of("input").saturating_add(of("tool"))).saturating_sub(of("cached")),
            cache_read: of("cached"),
            cache_write: 0,
            output: of("output").saturating_add(of("thoughts")),
        };
        response(line, "gemini", &line["id"], &line["model"], tokens)
    },
    subagents: |own, id| Some(own.parent()?.join(id)),
};

/// Its `token_count` events hold running totals, and are left alone.
pub(crate) static CODEX: Format = Format {
    marker: "token_usage_record",
    response: |line| {
        let record = &line["payload"];
        let of = |key: &str| count(&record["usage"][key]);
        let (cache_read, cache_write) = (of("cached_input_tokens"), of("cache_write_input_tokens"));
        let tokens = Tokens {
            input: of("input_tokens").saturating_sub(cache_read.saturating_add(cache_write)),
            cache_read,
            cache_write,
            output: of("output_tokens"),
        };
        let (id, model) = (&record["response_id"], &record["model"]);
        response(line, "token_usage_record", id, model, tokens)
    },
    // Their own hooks name them.
    subagents: |_, _| None,
};

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

fn response(
    line: &Value,
    kind: &str,
    id: &Value,
    model: &Value,
    tokens: Tokens,
) -> Option<Response> {
    let name = |value: &Value| Some(value.as_str().filter(|it| it.len() <= LONGEST_NAME)?.into());
    (line["type"] == kind).then_some(Response {
        id: name(id)?,
        at: line["timestamp"].as_str()?.parse().ok()?,
        model: name(model).unwrap_or_else(|| "unknown".into()),
        tokens,
    })
}
