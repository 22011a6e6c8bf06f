//! Which files make up an agent's context, in the order of their importance.

use crate::document::Document;
use crate::outline::words;
use crate::prompt::{Draft, Fit};
use crate::spot::Spot;
use crate::{Agent, Problems, Prompt, Result, Role, Squad, Workforce, squad};

pub(crate) const SYSTEM: [&str; 3] = [
    "SYSTEM.md",
    "config/SYSTEM.md",
    "config/approval-instructions.md",
];
const DIRECTIVES: [&str; 2] = ["memory/company/company.md", "memory/company/directives.md"];

/// Each has all that those before it have.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Depth {
    Minimal,
    Working,
    Leading,
    Company,
}

impl Depth {
    fn of(agent: &Agent) -> Self {
        match agent.role {
            _ if agent.name.contains("company-lead") => Self::Company,
            Role::Scanner => Self::Minimal,
            Role::Worker | Role::Verifier => Self::Working,
            Role::Lead => Self::Leading,
            Role::Evaluator => Self::Company,
        }
    }

    fn tokens(self) -> u32 {
        match self {
            Self::Minimal => 12_500,
            Self::Working => 15_000,
            Self::Leading => 20_000,
            Self::Company => 25_000,
        }
    }
}

impl Workforce {
    /// Fails if a layer that must load cannot be read; any other is left out as a problem.
    pub fn context(
        &self,
        squad: &Squad,
        agent: &Agent,
        budget: Option<u32>,
        problems: &mut Problems,
    ) -> Result<Prompt> {
        let depth = Depth::of(agent);
        let from = |least, fit| if depth >= least { fit } else { Fit::Never };
        let working = |fit| from(Depth::Working, fit);
        let leading = |fit| from(Depth::Leading, fit);
        let ours = |file: &str| format!("memory/{}/{file}", squad.name);
        let own = |file: &str| ours(&format!("{}/{file}", agent.name));
        let home = |file: &str| format!("squads/{}/{file}", squad.name);

        let mut cascade = Cascade {
            top: &self.top,
            drafts: Vec::new(),
            problems,
        };
        cascade.first_of("System rules", &SYSTEM, Fit::Always)?;
        cascade.add("Squad", &home(squad::FILE), identity(squad), Fit::Always);
        let file = home(&format!("{}.md", agent.name));
        cascade.add("Agent", &file, agent.instructions.clone(), Fit::Always);
        cascade.first_of(
            "Priorities",
            &[ours("priorities.md"), ours("goals.md")],
            Fit::Always,
        )?;
        cascade.first_of("Directives", &DIRECTIVES, working(Fit::KeepStart))?;
        cascade.file("Feedback", ours("feedback.md"), working(Fit::KeepEnd))?;
        cascade.file("Feedback", own("feedback.md"), working(Fit::KeepEnd))?;
        cascade.file("State", own("state.md"), Fit::KeepStart)?;
        cascade.file(
            "Active work",
            ours("active-work.md"),
            working(Fit::KeepStart),
        )?;
        for path in [own("learnings.md"), ours("shared/learnings.md")] {
            cascade.file("Learnings", path, working(Fit::KeepEnd))?;
        }
        if depth == Depth::Company {
            let squads = self.squads(cascade.problems);
            let summaries: Vec<_> = squads.iter().map(summary).collect();
            cascade.add("All squads", "squads", summaries.join("\n"), Fit::KeepStart);
        }
        for folder in [own("briefs"), ours("_briefs")] {
            cascade.folder("Brief", &folder, leading(Fit::KeepStart))?;
        }
        cascade.file(
            "Daily briefing",
            "memory/daily-briefing.md".into(),
            leading(Fit::KeepStart),
        )?;
        for other in agent.context_from.iter().filter(|it| **it != squad.name) {
            let path = format!("memory/{other}/shared/learnings.md");
            cascade.file("Another squad's learnings", path, leading(Fit::KeepEnd))?;
        }

        let budget = budget
            .or(agent.max_context_tokens)
            .unwrap_or(depth.tokens());
        Ok(Prompt::fit(cascade.drafts, budget as usize))
    }
}

struct Cascade<'a> {
    top: &'a Spot,
    drafts: Vec<Draft>,
    problems: &'a mut Problems,
}

impl Cascade<'_> {
    fn add(&mut self, name: &'static str, path: &str, text: String, fit: Fit) {
        let source = self.top.shown().join(path);
        if !text.is_empty() {
            self.drafts.push(Draft {
                name,
                source,
                text,
                fit,
            });
        }
    }

    fn file(&mut self, name: &'static str, path: String, fit: Fit) -> Result<()> {
        self.first_of(name, &[path], fit)
    }

    fn first_of(&mut self, name: &'static str, paths: &[impl AsRef<str>], fit: Fit) -> Result<()> {
        for path in paths.iter().map(AsRef::as_ref) {
            let text = match self.top.join(path).and_then(|spot| spot.read()) {
                Err(problem) if fit == Fit::Always => return Err(problem),
                read => self.problems.note(read).unwrap_or_default(),
            };
            let body = Document::new(text.plain()).body();
            if !body.is_empty() {
                self.add(name, path, body, fit);
                break;
            }
        }
        Ok(())
    }

    fn folder(&mut self, name: &'static str, path: &str, fit: Fit) -> Result<()> {
        let folder = self.problems.note(self.top.join(path));
        let children = folder
            .map(|it| it.children(self.problems))
            .unwrap_or_default();
        let mut files = children.iter().filter(|it| it.markdown_stem().is_some());
        files.try_for_each(|file| self.file(name, format!("{path}/{}", file.name), fit))
    }
}

/// SQUAD.md, with a mission that only its frontmatter had.
fn identity(squad: &Squad) -> String {
    let says = |mission: &&String| {
        let letters = |text: &str| words(text).collect::<String>();
        letters(&squad.charter).contains(&letters(mission))
    };
    match squad.mission.as_ref().filter(|it| !says(it)) {
        Some(mission) => format!("Mission: {mission}\n\n{}", squad.charter)
            .trim_end()
            .into(),
        None => squad.charter.clone(),
    }
}

pub(crate) fn summary(squad: &Squad) -> String {
    let mission = squad.mission.as_deref().unwrap_or("no mission is stated");
    let open = squad.goals.iter().filter(|goal| !goal.completed);
    let goals: String = open
        .map(|goal| format!("\n  - Open goal: {}", goal.text))
        .collect();
    format!("- {}: {mission}{goals}", squad.name)
}
