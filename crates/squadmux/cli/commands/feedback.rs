use serde::Serialize;
use workforce::Feedback;

use crate::cli::output::Output;
use crate::cli::table::{Table, cell};
use crate::cli::workforce::{Tree, today};
use crate::cli::{DONE, Outcome};

const NONE: &str = "No ratings yet. `squadmux feedback add` gives one.";

/// Rate a squad's work, for its agents to read in their context
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux feedback add marketing 2 'Too long; lead with the figures'
  squadmux feedback show marketing
  squadmux feedback stats")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a rating to the squad's feedback.md
    Add {
        squad: String,
        /// From 1, the worst, to 5
        #[arg(value_parser = clap::value_parser!(u8).range(1..=5))]
        rating: u8,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// List a squad's ratings, newest first
    Show {
        squad: String,
        /// At most this many
        #[arg(short = 'n', long, default_value_t = 5)]
        limit: usize,
    },
    /// Show each squad's average
    Stats,
}

#[derive(Serialize)]
struct Stats {
    squad: String,
    count: usize,
    average: f64,
    latest: u8,
}

pub(super) fn run(Args { action }: Args, out: Output) -> Outcome {
    let mut tree = Tree::find()?;
    match action {
        Action::Add {
            squad,
            rating,
            text,
        } => {
            let (squad, date) = (tree.squad(&squad)?, today());
            let feedback = Feedback { date, rating, text };
            tree.files.add_feedback(&squad, &feedback)?;
            out.show(&feedback, format!("Rated {} {rating}/5", squad.name))?;
        }
        Action::Show { squad, limit } => {
            let squad = tree.squad(&squad)?;
            let entries: Vec<_> = tree
                .files
                .feedback(&squad)?
                .into_iter()
                .rev()
                .take(limit)
                .collect();
            let row = |it: &Feedback| {
                [
                    cell(it.date),
                    cell(format_args!("{}/5", it.rating)),
                    cell(&it.text),
                ]
            };
            match entries.is_empty() {
                true => out.show(&entries, NONE)?,
                false => out.show_styled(
                    &entries,
                    Table::new(["DATE", "RATING", "FEEDBACK"], entries.iter().map(row)),
                )?,
            }
        }
        Action::Stats => return stats(tree, out),
    }
    DONE
}

fn stats(mut tree: Tree, out: Output) -> Outcome {
    let rated = tree.squads(None)?.into_iter().filter_map(|squad| {
        let entries = tree.problems.note(tree.files.feedback(&squad))?;
        let sum: f64 = entries.iter().map(|it| f64::from(it.rating)).sum();
        Some(Stats {
            latest: entries.last()?.rating,
            average: sum / entries.len() as f64,
            count: entries.len(),
            squad: squad.name,
        })
    });
    let rated: Vec<_> = rated.collect();
    let row = |it: &Stats| {
        [
            cell(&it.squad),
            cell(it.count),
            cell(format_args!("{:.1}", it.average)),
            cell(it.latest),
        ]
    };
    let table = Table::new(
        ["SQUAD", "RATINGS", "AVERAGE", "LATEST"],
        rated.iter().map(row),
    );
    match rated.is_empty() {
        true => out.show(&rated, NONE)?,
        false => out.show_styled(&rated, table)?,
    }
    DONE
}
