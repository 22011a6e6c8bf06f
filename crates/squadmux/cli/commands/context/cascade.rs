//! `context` for an agent of `.agents/`.

use anyhow::Context;
use workforce::{Fate, Layer, Prompt};

use crate::cli::output::{self, DIM, Output, PLAIN, WAITING};
use crate::cli::table::{Table, cell};
use crate::cli::workforce::Tree;
use crate::cli::{DONE, Outcome};

pub(super) fn run(target: &str, budget: Option<u32>, explain: bool, out: Output) -> Outcome {
    let (squad, agent) = target.split_once('/').with_context(|| {
        format!("`{target}` names no agent; write SQUAD/AGENT, as `squadmux squads` lists them")
    })?;
    let mut tree = Tree::find()?;
    let squad = tree.squad(squad)?;
    let agent = squad.agent(agent)?;
    let prompt = tree
        .files
        .context(&squad, agent, budget, &mut tree.problems)?;
    let Prompt { tokens, budget, .. } = prompt;
    if explain {
        let total = format!(
            "About {tokens} of {budget} tokens, for the role {}.",
            agent.role
        );
        out.show_styled(&prompt, format!("{}\n{total}", table(&prompt)))?;
    } else {
        out.show(&prompt, &prompt.text)?;
    }
    if tokens > budget {
        output::warn(format_args!(
            "what always loads takes {tokens} tokens of a budget of {budget}; shorten it, or raise `max_context_tokens`"
        ));
    }
    DONE
}

fn table(prompt: &Prompt) -> Table<5> {
    let row = |layer: &Layer| {
        let (fate, style) = match layer.fate {
            Fate::Loaded => ("loaded", PLAIN),
            Fate::Cut => ("cut", WAITING),
            Fate::Dropped => ("dropped", WAITING),
            Fate::Withheld => ("not for this role", DIM),
        };
        [
            cell(layer.name),
            cell(layer.tokens),
            cell(layer.kept_tokens),
            cell(fate).styled(style),
            cell(layer.source.display()).styled(DIM),
        ]
    };
    Table::new(
        ["LAYER", "TOKENS", "KEPT", "FATE", "SOURCE"],
        prompt.layers.iter().map(row),
    )
}
