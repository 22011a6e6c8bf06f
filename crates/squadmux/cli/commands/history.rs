use protocol::history::{Hit, Kind, Search};

use crate::cli::output::{self, BOLD, DIM, Output, PLAIN, WAITING, paint};
use crate::cli::period::Period;
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome, words};

/// Search tasks, results, tool calls and decisions, the best match first
///
/// A record has to hold all of the words, in any English form. Words between double quotes have to
/// stand together. With no words, it lists the newest. It works while the squad is down.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux history flaky test
  squadmux history '\"git push\"' --agent backend --since 8h
  squadmux history --kind decision --status denied")]
pub(in crate::cli) struct Args {
    /// What to look for. Put `--` before any that starts with a dash
    words: Vec<String>,
    /// Only this agent's
    #[arg(long)]
    agent: Option<String>,
    /// Only this kind. A `decision` is a tool call that was denied or asked about
    #[arg(long, ignore_case = true, value_parser = words::one_of(Kind::ALL, Kind::as_str))]
    kind: Option<Kind>,
    /// Only what belongs to this task
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Only what has ended so
    #[arg(long, ignore_case = true, value_parser = STATUSES)]
    status: Option<String>,
    #[command(flatten)]
    period: Period,
    /// At most this many
    #[arg(long, default_value_t = 20)]
    limit: usize,
    /// Skip this many
    #[arg(long, default_value_t = 0)]
    offset: usize,
    /// First make the index anew from the store
    #[arg(long)]
    rebuild: bool,
}

const STATUSES: [&str; 10] = [
    "completed",
    "failed",
    "cancelled",
    "allowed",
    "approved",
    "denied",
    "expired",
    "in_dialog",
    "withdrawn",
    "unreachable",
];

pub(super) fn run(args: Args, out: Output) -> Outcome {
    let search = Search {
        query: args.words.join(" "),
        agent: args.agent,
        kind: args.kind,
        task: args.task,
        status: args.status,
        since: args.period.since,
        until: args.period.until,
        limit: args.limit,
        offset: args.offset,
        rebuild: args.rebuild,
    };
    let found = Squad::find()?.call_within(None, search)?;
    let text = match found.total {
        0 => "Nothing found.".into(),
        _ => found.hits.iter().map(describe).collect::<String>(),
    };
    out.show_styled(&found, text)?;
    let shown = args.offset.saturating_add(found.hits.len());
    if !out.json && shown < found.total {
        let more = found.total - shown;
        output::note(format_args!("{more} more; --offset {shown} goes on."));
    }
    DONE
}

fn describe(Hit { record, matches }: &Hit) -> String {
    let task = record.task.map(|id| id.short());
    let facts = [Some(record.agent.to_string()), task, record.status.clone()];
    let facts = Vec::from_iter(facts.into_iter().flatten()).join("  ");
    let time = words::local(record.at, "%Y-%m-%d %H:%M");
    let mut text = format!(
        "{} {} {}\n  ",
        paint(DIM, time),
        paint(BOLD, record.kind),
        paint(PLAIN, facts)
    );
    let piece = |style, piece: Option<&str>| {
        paint(
            style,
            words::visible(
                &piece
                    .unwrap_or_default()
                    .replace('\r', "")
                    .replace('\n', " ↵ "),
            ),
        )
    };
    let mut from = 0;
    for range in matches {
        text += &piece(PLAIN, record.text.get(from..range.start));
        text += &piece(WAITING, record.text.get(range.clone()));
        from = range.end;
    }
    text + &piece(PLAIN, record.text.get(from..)) + "\n"
}
