//! The squads in brief, for a session that is none of their agents.

use crate::cascade::summary;
use crate::document::Document;
use crate::text::one_line;
use crate::{Problems, Squad, Workforce};

/// Past 10,000 characters, Claude Code gives the model only a preview of what a hook prints.
const MAX_BYTES: usize = 9_000;
const PRIORITY_BYTES: usize = 400;

const OPENING: &str = "\
This project has squads of agents in .agents/. These commands work with them:
- `squadmux context <squad>/<agent>` prints an agent's instructions and what it knows
- `squadmux memory query <words>` searches what they have learned
- `squadmux memory write <squad> '<note>'` keeps something for later sessions
- `squadmux cognition` shows their beliefs and open decisions

The squads:";

impl Workforce {
    pub fn overview(&self, problems: &mut Problems) -> String {
        let (squads, mut text) = (self.squads(problems), String::from(OPENING));
        let mut left_out = 0;
        for squad in &squads {
            let entry = self.entry(squad, problems);
            match text.len() + entry.len() <= MAX_BYTES {
                true => text += &entry,
                false => left_out += 1,
            }
        }
        if left_out > 0 {
            text += &format!("\n- And {left_out} more, which `squadmux squads` lists");
        }
        text
    }

    fn entry(&self, squad: &Squad, problems: &mut Problems) -> String {
        let agents = Vec::from_iter(squad.agents.iter().map(|it| &*it.name)).join(", ");
        let mut entry = format!("\n{}\n  - Agents: {agents}", summary(squad));
        let file = self
            .top
            .join(&format!("memory/{}/priorities.md", squad.name));
        let text = problems
            .note(file.and_then(|it| it.read()))
            .unwrap_or_default();
        let priorities = one_line(&Document::new(text.plain()).body());
        if !priorities.is_empty() {
            let (start, rest) = priorities.split_at(priorities.floor_char_boundary(PRIORITY_BYTES));
            let more = if rest.is_empty() { "" } else { "..." };
            entry += &format!("\n  - Priorities: {start}{more}");
        }
        entry
    }
}
