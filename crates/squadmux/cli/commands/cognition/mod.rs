mod view;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;
use workforce::{Stance, Workforce};

use crate::cli::output::Output;
use crate::cli::workforce::Tree;
use crate::cli::{DONE, Outcome};

/// Keep the squads' beliefs and decisions, and the evidence for them
///
/// No model is called. Each piece of evidence moves a belief's confidence 30% of the way to 0 or 1.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux cognition believe cache 'The cache halves build times'
  squadmux cognition support cache 'The nightly build took 4 minutes, down from 9'
  squadmux cognition decide 'Cache every branch' --expect 'Builds under 5 minutes'
  squadmux cognition outcome 1 0.8
  squadmux cognition reflect")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Sum up the beliefs, the open decisions and the last reflection, which is the default
    Brief,
    /// Make signals of what is new in the memory
    Ingest,
    /// List the signals, newest first
    Signals {
        /// At most this many
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// List the beliefs, surest first, or show one with its evidence
    Beliefs { key: Option<String> },
    /// Add a belief
    Believe {
        /// A short name for it
        key: String,
        statement: String,
        /// What it is about, such as product or market
        #[arg(short, long, default_value = "general")]
        domain: String,
        /// From 0.05 to 0.95
        #[arg(short, long, default_value_t = 0.5)]
        confidence: f64,
    },
    /// Give evidence for a belief
    Support(Evidence),
    /// Give evidence against a belief
    Contradict(Evidence),
    /// List the decisions, newest first
    Decisions,
    /// Record a decision
    Decide {
        title: String,
        /// The reasoning
        #[arg(long)]
        why: Option<String>,
        /// What should come of it
        #[arg(long)]
        expect: Option<String>,
        /// Who made it
        #[arg(long)]
        by: Option<String>,
    },
    /// Say how a decision turned out
    Outcome {
        id: u64,
        /// From -1, the worst, to 1
        #[arg(allow_negative_numbers = true)]
        score: f64,
        /// What happened
        #[arg(short, long)]
        note: Option<String>,
    },
    /// Ingest, then record what has changed and what needs attention
    Reflect {
        /// Your own assessment, to keep with it
        #[arg(short, long)]
        note: Option<String>,
    },
}

#[derive(clap::Args)]
struct Evidence {
    /// The belief's
    key: String,
    /// What was seen
    #[arg(required_unless_present = "signal", allow_hyphen_values = true)]
    text: Option<String>,
    /// A signal, in place of the text
    #[arg(short, long, value_name = "ID", conflicts_with = "text")]
    signal: Option<u64>,
}

pub(super) fn run(Args { action }: Args, out: Output) -> Outcome {
    let Tree { files, problems } = &mut Tree::find()?;
    let now = Timestamp::now();
    match action.unwrap_or(Action::Brief) {
        Action::Brief => view::brief(&files.cognition()?, out)?,
        Action::Ingest => {
            let new = files.ingest(now, problems)?;
            out.show(&new, format_args!("New signals: {}.", new.len()))?;
        }
        Action::Signals { limit } => view::signals(&files.cognition()?, limit, out)?,
        Action::Beliefs { key: None } => view::beliefs(&files.cognition()?, out)?,
        Action::Beliefs { key: Some(key) } => view::belief(&files.cognition()?, &key, out)?,
        Action::Believe {
            key,
            statement,
            domain,
            confidence,
        } => {
            let belief =
                files.think(|it| it.believe(&key, &statement, &domain, confidence, now))?;
            out.show_styled(&belief, view::belief_table(&[&belief]))?;
        }
        Action::Support(evidence) => weigh(files, evidence, Stance::For, out)?,
        Action::Contradict(evidence) => weigh(files, evidence, Stance::Against, out)?,
        Action::Decisions => view::decisions(&files.cognition()?, out)?,
        Action::Decide {
            title,
            why,
            expect,
            by,
        } => {
            let (why, expect, by) = (why.as_deref(), expect.as_deref(), by.as_deref());
            let decision = files.think(|it| it.decide(&title, why, expect, by, now))?;
            out.show_styled(&decision, view::decision_table(&[&decision]))?;
        }
        Action::Outcome { id, score, note } => {
            let decision = files.think(|it| it.conclude(id, score, note.as_deref()))?;
            out.show_styled(&decision, view::decision_table(&[&decision]))?;
        }
        Action::Reflect { note } => {
            files.ingest(now, problems)?;
            let reflection = files.think(|it| it.reflect(note.as_deref(), now))?;
            out.show(&reflection, view::reflection(&reflection))?;
        }
    }
    DONE
}

fn weigh(files: &Workforce, evidence: Evidence, stance: Stance, out: Output) -> Result<()> {
    let (Evidence { key, text, signal }, now) = (evidence, Timestamp::now());
    let (before, signal, counted, belief) = files.think(|state| {
        let before = state.belief(&key)?.confidence;
        let signal = match signal {
            Some(id) => id,
            None => state.observe(&text.unwrap_or_default(), now)?,
        };
        let counted = state.weigh(&key, signal, stance, now)?;
        Ok((before, signal, counted, state.belief(&key)?.clone()))
    })?;
    let [from, to] = [before, belief.confidence].map(view::percent);
    let text = match counted {
        true => format!("{}: from {from} to {to}, by signal {signal}.", belief.key),
        false => format!(
            "{}: still {to}. Signal {signal} was counted before.",
            belief.key
        ),
    };
    let value = json!({ "belief": belief, "before": before, "signal": signal, "counted": counted });
    Ok(out.show(&value, text)?)
}
