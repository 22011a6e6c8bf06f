use std::collections::BTreeMap;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use serde_json::{Value, json};
use workforce::{Hit, Memo, MemoKind, Scope, Side, Synced};

use crate::cli::output::{BOLD, Output, PLAIN, paint};
use crate::cli::table::{Table, cell};
use crate::cli::workforce::{Tree, or_dash, today};
use crate::cli::{DONE, Outcome, words};

const NOTHING: &str = "No memory yet. `squadmux memory write` adds some.";

const KINDS: [(&str, MemoKind); 4] = [
    ("learnings", MemoKind::Learnings),
    ("state", MemoKind::State),
    ("feedback", MemoKind::Feedback),
    ("output", MemoKind::Output),
];
const SIDES: [(&str, Side); 2] = [("ours", Side::Ours), ("theirs", Side::Theirs)];

fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(|word| {
        let chosen = choices
            .iter()
            .find(|(name, _)| word.eq_ignore_ascii_case(name));
        chosen.map(|&(_, value)| value).ok_or("no such choice")
    })
}

/// Write, read, search and share what the squads in .agents/ remember
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux memory write engineering 'The cache is keyed by branch'
  squadmux memory query cache
  squadmux memory sync --push")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a dated entry to an agent's memory
    Write {
        squad: String,
        /// Its first line is the entry's heading
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// [default: the squad's lead]
        #[arg(short, long)]
        agent: Option<String>,
        /// Which of the agent's files
        #[arg(
            short = 't',
            long = "type",
            value_name = "TYPE",
            ignore_case = true,
            default_value = "learnings"
        )]
        #[arg(value_parser = one_of(&KINDS))]
        kind: MemoKind,
    },
    /// Print all of a squad's memory
    #[command(visible_alias = "show")]
    Read {
        squad: String,
        /// Only this agent's
        #[arg(short, long)]
        agent: Option<String>,
    },
    /// Find the files that hold any of these words, best first
    Query {
        #[arg(required = true)]
        words: Vec<String>,
        /// Only this squad's
        #[arg(short, long)]
        squad: Option<String>,
        /// Only this agent's
        #[arg(short, long)]
        agent: Option<String>,
        /// At most this many
        #[arg(long, default_value_t = 8)]
        limit: usize,
    },
    /// Count the files of each squad
    List,
    /// Merge the remote's memory folder with this one, and touch no other file
    Sync {
        /// Publish this side's changes too, and none of your other commits
        #[arg(short, long)]
        push: bool,
        /// Do not, which is the default
        #[arg(long, conflicts_with = "push")]
        no_push: bool,
        /// Whose lines stay in a conflict
        #[arg(long, value_name = "SIDE", ignore_case = true)]
        #[arg(value_parser = one_of(&SIDES))]
        keep: Option<Side>,
    },
}

pub(super) fn run(Args { action }: Args, out: Output) -> Outcome {
    let mut tree = Tree::find()?;
    match action {
        Action::Write {
            squad,
            text,
            agent,
            kind,
        } => {
            let squad = tree.squad(&squad)?;
            let path = tree
                .files
                .remember(&squad, agent.as_deref(), kind, &text, today())?;
            out.show(
                &json!({ "path": path }),
                format!("Added to {}", path.display()),
            )?;
        }
        Action::Read { squad, agent } => {
            let (squad, agent) = (Some(&*squad), agent.as_deref());
            read(&mut tree, Scope { squad, agent }, out)?;
        }
        Action::Query {
            words,
            squad,
            agent,
            limit,
        } => {
            let (squad, agent) = (squad.as_deref(), agent.as_deref());
            let (scope, now) = (Scope { squad, agent }, Timestamp::now());
            let hits = tree
                .files
                .query(&words.join(" "), scope, limit, now, &mut tree.problems)?;
            out.show_styled(&hits, found(&hits))?;
        }
        Action::List => list(&mut tree, out)?,
        Action::Sync { push, keep, .. } => {
            let synced = tree.files.sync(push, keep)?;
            out.show(&synced, account(&synced))?;
        }
    }
    DONE
}

fn read(tree: &mut Tree, scope: Scope, out: Output) -> Result<()> {
    let (mut files, mut pages) = (Vec::new(), Vec::new());
    for memo in tree.files.memos(scope, &mut tree.problems)? {
        if let Some(text) = tree.problems.note(memo.text()) {
            let (path, body) = (
                paint(BOLD, memo.path.display()),
                paint(PLAIN, text.trim_end()),
            );
            pages.push(format!("{path}\n{body}"));
            let mut file = serde_json::to_value(memo)?;
            file["text"] = text.into();
            files.push(file);
        }
    }
    let text = if pages.is_empty() {
        NOTHING.into()
    } else {
        pages.join("\n\n")
    };
    Ok(out.show_styled(&files, text)?)
}

fn found(hits: &[Hit]) -> String {
    if hits.is_empty() {
        return "Nothing found.".into();
    }
    let row = |hit: &Hit| {
        [
            cell(format_args!("{}:{}", hit.memo.path.display(), hit.line)),
            cell(&hit.excerpt),
        ]
    };
    Table::new(["FILE", "LINE"], hits.iter().map(row)).to_string()
}

fn list(tree: &mut Tree, out: Output) -> Result<()> {
    let mut folders = BTreeMap::<_, (usize, Option<Timestamp>)>::new();
    for Memo {
        squad, modified, ..
    } in tree.files.memos(Scope::default(), &mut tree.problems)?
    {
        let (files, latest) = folders.entry(squad).or_default();
        (*files, *latest) = (*files + 1, modified.max(*latest));
    }
    let value: Vec<Value> = (folders.iter())
        .map(|(squad, (files, latest))| json!({ "squad": squad, "files": files, "modified": latest }))
        .collect();
    let rows = folders.iter().map(|(squad, (files, latest))| {
        let age = latest.map(|it| format!("{} ago", words::age(it)));
        [or_dash(squad.as_ref()), cell(files), or_dash(age)]
    });
    Ok(match folders.is_empty() {
        true => out.show(&value, NOTHING),
        false => out.show_styled(&value, Table::new(["SQUAD", "FILES", "WRITTEN"], rows)),
    }?)
}

fn account(synced: &Synced) -> String {
    let Synced {
        upstream,
        pulled,
        pushed,
        unpushed,
    } = synced;
    let parts = [
        (format!("Pulled from {upstream}:"), pulled),
        (format!("Pushed to {upstream}:"), pushed),
        ("Not pushed, without --push:".into(), unpushed),
    ];
    let parts = parts.iter().filter(|(_, paths)| !paths.is_empty());
    let parts: Vec<_> = parts
        .map(|(title, paths)| format!("{title}\n  {}", paths.join("\n  ")))
        .collect();
    match parts.is_empty() {
        true => format!("The memory is the same as on {upstream}."),
        false => parts.join("\n"),
    }
}
