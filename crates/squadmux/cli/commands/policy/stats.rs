use jiff::Timestamp;
use protocol::approval::{Named, Statistics, Stats, Tally};

use crate::cli::output::{BOLD, DIM, Output, PLAIN, paint};
use crate::cli::squad::Squad;
use crate::cli::table::{Table, cell};
use crate::cli::{DONE, Outcome, period, words};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this agent's
    #[arg(long)]
    agent: Option<String>,
    /// From a duration ago, a time of day or a date [default: all that is kept]
    #[arg(long, value_name = "WHEN", value_parser = period::moment)]
    since: Option<Timestamp>,
}

pub(super) fn run(Args { agent, since }: Args, out: Output) -> Outcome {
    let statistics = Squad::find()?.call_within(None, Stats { agent, since })?;
    out.show_styled(&statistics, describe(&statistics))?;
    DONE
}

fn describe(
    Statistics {
        total,
        days,
        tools,
        rules,
        uncovered,
    }: &Statistics,
) -> String {
    if total.decisions == 0 {
        return "No decisions on record. Agents with `approvals: rules` make them.".into();
    }
    let [allowed, asked, denied] = shares(total);
    let Tally {
        decisions,
        approved,
        refused,
        unanswered,
        ..
    } = total;
    let mut text = format!(
        "{decisions} decisions: {allowed} allowed, {asked} asked, {denied} denied\n\
         Of those asked: {approved} approved, {refused} refused, {unanswered} unanswered\n"
    );
    for (title, rows) in [("DAY", days), ("TOOL", tools), ("RULE", rules)] {
        let row = |Named { name, tally }: &Named| {
            let [allowed, asked, denied] = shares(tally);
            [
                cell(name).cut(40),
                cell(tally.decisions),
                cell(allowed),
                cell(asked),
                cell(denied),
            ]
        };
        let titles = [title, "DECISIONS", "ALLOWED", "ASKED", "DENIED"];
        text += &format!("\n{}", Table::new(titles, rows.iter().map(row)));
    }
    if !uncovered.is_empty() {
        text += &format!("\n{}\n", paint(BOLD, "Requests that no rule covers"));
    }
    for request in uncovered {
        let Tally {
            decisions,
            approved,
            refused,
            ..
        } = request.tally;
        let what = cell(format_args!("{}: {}", request.tool, request.example)).cut(100);
        text += &format!(
            "\n{what}\n{}\n",
            paint(
                DIM,
                format_args!("  asked {decisions}, approved {approved}, refused {refused}")
            )
        );
        text.extend(
            request
                .suggestion
                .as_deref()
                .map(|it| paint(PLAIN, words::quoted(it))),
        );
    }
    text
}

fn shares(tally: &Tally) -> [String; 3] {
    let share = |count: u64| {
        format!(
            "{count} ({:.0}%)",
            100.0 * count as f64 / tally.decisions as f64
        )
    };
    [tally.allowed, tally.asked, tally.denied].map(share)
}
