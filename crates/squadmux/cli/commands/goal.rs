use serde::Serialize;
use workforce::Goal;

use crate::cli::output::Output;
use crate::cli::workforce::{Tree, goal_table};
use crate::cli::{DONE, Outcome};

/// Set and track the goals in a squad's SQUAD.md
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux goal set engineering 'A build takes under five minutes'
  squadmux goal progress engineering 1 'down to seven'
  squadmux goal list")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a goal
    Set { squad: String, goal: String },
    /// List the open goals, with their numbers
    List {
        /// [default: every squad]
        squad: Option<String>,
        /// The completed ones too
        #[arg(short, long)]
        all: bool,
    },
    /// Note how far a goal has come, in place of the last note
    Progress {
        squad: String,
        number: usize,
        #[arg(allow_hyphen_values = true)]
        note: String,
    },
    /// Tick a goal
    Complete { squad: String, number: usize },
}

#[derive(Serialize)]
struct Owned<'a> {
    squad: &'a str,
    #[serde(flatten)]
    goal: &'a Goal,
}

pub(super) fn run(Args { action }: Args, out: Output) -> Outcome {
    let mut tree = Tree::find()?;
    let (squad, goal) = match &action {
        Action::List { squad, all } => return list(tree, squad.as_deref(), *all, out),
        Action::Set { squad, goal } => {
            let found = tree.squad(squad)?;
            (squad, tree.files.set_goal(&found, goal)?)
        }
        Action::Progress {
            squad,
            number,
            note,
        } => {
            let found = tree.squad(squad)?;
            (squad, tree.files.note_progress(&found, *number, note)?)
        }
        Action::Complete { squad, number } => {
            let found = tree.squad(squad)?;
            (squad, tree.files.complete_goal(&found, *number)?)
        }
    };
    let table = goal_table([(&**squad, &goal)].into_iter());
    out.show_styled(&Owned { squad, goal: &goal }, table)?;
    DONE
}

fn list(mut tree: Tree, only: Option<&str>, all: bool, out: Output) -> Outcome {
    let squads = tree.squads(only)?;
    let goals = squads.iter().flat_map(|it| {
        it.goals.iter().map(|goal| Owned {
            squad: &it.name,
            goal,
        })
    });
    let goals: Vec<_> = goals.filter(|it| all || !it.goal.completed).collect();
    match goals.is_empty() {
        true => out.show(&goals, "No open goals. `squadmux goal set` adds one.")?,
        false => out.show_styled(
            &goals,
            goal_table(goals.iter().map(|it| (it.squad, it.goal))),
        )?,
    }
    DONE
}
