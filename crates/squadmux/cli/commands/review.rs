use protocol::review::{Acknowledge, Comment, Item, Kind, Review};
use serde_json::json;

use crate::cli::body::{self, Body};
use crate::cli::output::{BAD, DIM, GOOD, Output, WAITING};
use crate::cli::squad::Squad;
use crate::cli::table::{Table, cell};
use crate::cli::{DONE, Outcome, words};

/// List all that needs a person, the most urgent first
///
/// That is dead agents, requests for approval, dialogs, questions, spent budgets, failed tasks and
/// finished work. It works while the squad is down.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux review
  squadmux review ack 3f2a91c0
  squadmux review comment backend --body 'src/db.rs:40 leaks the connection'")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Take items off the queue, until there is something new
    #[command(alias = "acknowledge")]
    Ack {
        /// The items' ids, or their first characters
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        ids: Vec<String>,
        /// All but approvals and questions, which need an answer
        #[arg(long)]
        all: bool,
    },
    /// Give an item's agent your comments as a task, and acknowledge the item
    #[command(mut_group("Body", body::required))]
    Comment {
        /// An item's id, or an agent's name
        id: String,
        #[command(flatten)]
        body: Body,
    },
}

pub(super) fn run(Args { action }: Args, out: Output) -> Outcome {
    let mut squad = Squad::find()?;
    match action {
        None => {
            let items = squad.call(Review {})?;
            out.show_styled(&items, table(&items))?;
        }
        Some(Action::Ack { ids, all }) => {
            let count = squad.call(Acknowledge {
                ids: (!all).then_some(ids),
            })?;
            out.show(
                &json!({ "acknowledged": count }),
                format_args!("Acknowledged {count}."),
            )?;
        }
        Some(Action::Comment { id, body }) => {
            let task = squad.call(Comment {
                id,
                body: body.text()?,
            })?;
            out.show(
                &task,
                format_args!("Sent to {} as task {}", task.to_agent, task.id.short()),
            )?;
        }
    }
    DONE
}

fn table(items: &[Item]) -> String {
    if items.is_empty() {
        return "Nothing needs you.".into();
    }
    let row = |item: &Item| {
        let (id, agent) = (&item.id, &item.agent);
        let (style, next) = match item.kind {
            Kind::Dead => (BAD, format!("start {agent}")),
            Kind::Approval => (WAITING, format!("approve {id}")),
            Kind::Blocked => (WAITING, format!("attach {agent}")),
            Kind::Question => (WAITING, format!("reply {id}")),
            Kind::Budget => (WAITING, format!("unfreeze {agent}")),
            Kind::Failed => (BAD, format!("retry {id}")),
            Kind::Finished if item.changes.is_some() => (GOOD, format!("diff {agent}")),
            Kind::Finished => (GOOD, format!("result {id}")),
        };
        let changes = item
            .changes
            .map(|it| words::figures(it.files, it.added, it.removed) + ": ");
        [
            cell(id),
            cell(item.kind).styled(style),
            cell(agent),
            cell(words::age(item.since)),
            cell(next).styled(DIM),
            cell(changes.unwrap_or_default() + &item.summary).cut(120),
        ]
    };
    let titles = ["ID", "KIND", "AGENT", "AGE", "NEXT", "WHAT"];
    (Table::new(titles, items.iter().map(row)).shedding(&["NEXT", "AGE"])).to_string()
}
