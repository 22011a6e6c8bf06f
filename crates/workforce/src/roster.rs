//! What SQUAD.md says of its agents, in a table or in bullets.

use crate::outline::{Block, Kind, Outline, Row, Section, words};

const HEADINGS: [&str; 4] = ["agents", "roster", "team", "members"];

pub(crate) struct Listing {
    pub(crate) name: String,
    pub(crate) role: String,
    /// Where its row is. A bullet has none: it may be prose that only looks like a listing.
    pub(crate) row: Option<usize>,
}

pub(crate) fn read(outline: &Outline) -> Vec<Listing> {
    let tables = outline.blocks.iter().filter_map(table).flatten();
    let is_roster = |it: &Section| {
        !it.is_title() && words(&it.heading.text).any(|word| HEADINGS.contains(&&*word))
    };
    let rosters = outline.sections().filter(is_roster);
    let bullets = rosters.flat_map(|it| it.blocks).filter_map(bullet);
    tables.chain(bullets).collect()
}

fn table(block: &Block) -> Option<Vec<Listing>> {
    let Kind::Table(rows) = &block.kind else {
        return None;
    };
    let (titles, rows) = rows.split_first()?;
    let column = |title| {
        titles
            .cells
            .iter()
            .position(|it| it.eq_ignore_ascii_case(title))
    };
    let role = column("role");
    let name = column("agent").or_else(|| role.and(column("name")))?;
    let listing = |row: &Row| {
        let role = role.and_then(|role| row.cells.get(role));
        Some(Listing {
            name: agent_name(row.cells.get(name)?)?,
            role: role.cloned().unwrap_or_default(),
            row: Some(row.at),
        })
    };
    Some(rows.iter().filter_map(listing).collect())
}

/// Such as `scout: scans the feeds` or `scout (scanner)`.
fn bullet(block: &Block) -> Option<Listing> {
    let Kind::Item { .. } = block.kind else {
        return None;
    };
    let text = &block.text;
    let (name, role) = text.split_at(text.find([' ', ':', '(', '—', '–']).unwrap_or(text.len()));
    let role = role.trim_start_matches(|c: char| !c.is_alphanumeric());
    Some(Listing {
        name: agent_name(name)?,
        role: role.replace(')', ","),
        row: None,
    })
}

pub(crate) fn agent_name(text: &str) -> Option<String> {
    let name = text.trim().trim_start_matches('@').trim_end_matches(".md");
    (!name.is_empty()).then(|| name.into())
}

/// A roster may write `Code Review` for `code-review.md`.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    words(a).eq(words(b))
}
