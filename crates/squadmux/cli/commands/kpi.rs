use jiff::Timestamp;
use serde_json::json;
use workforce::{Kpi, Reading};

use crate::cli::output::{DIM, Output};
use crate::cli::table::{Table, cell};
use crate::cli::workforce::{Tree, kpi_json, kpi_table};
use crate::cli::{DONE, Outcome, words};

/// Record a squad's KPIs, and compare them with their targets
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux kpi record engineering build_minutes 7.5 --note 'with the new cache'
  squadmux kpi show engineering
  squadmux kpi trend engineering build_minutes")]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a value
    Record {
        squad: String,
        kpi: String,
        #[arg(allow_negative_numbers = true)]
        value: f64,
        /// What to keep with it
        #[arg(short, long)]
        note: Option<String>,
    },
    /// Show each KPI's latest value beside its target
    Show { squad: String },
    /// Show a KPI's latest values, and where they are going
    Trend {
        squad: String,
        kpi: String,
        /// How many values
        #[arg(short, long, default_value_t = 7)]
        periods: usize,
    },
}

pub(super) fn run(Args { action }: Args, out: Output) -> Outcome {
    let mut tree = Tree::find()?;
    match action {
        Action::Record {
            squad,
            kpi,
            value,
            note,
        } => {
            let (squad, timestamp) = (tree.squad(&squad)?, Timestamp::now());
            tree.files.record(
                &squad,
                &kpi,
                &Reading {
                    timestamp,
                    value,
                    note,
                },
            )?;
            let kpi = tree.files.kpi(&squad, &kpi)?;
            out.show_styled(
                &kpi_json(&kpi),
                kpi_table([(&*squad.name, &kpi)].into_iter()),
            )?;
        }
        Action::Show { squad } => {
            let squad = tree.squad(&squad)?;
            let kpis = tree.files.kpis(&squad)?;
            let value: Vec<_> = kpis.iter().map(kpi_json).collect();
            match kpis.is_empty() {
                true => out.show(&value, "No KPIs. Define them under `kpis` in SQUAD.md.")?,
                false => {
                    out.show_styled(&value, kpi_table(kpis.iter().map(|it| (&*squad.name, it))))?
                }
            }
        }
        Action::Trend {
            squad,
            kpi,
            periods,
        } => {
            let squad = tree.squad(&squad)?;
            return trend(&squad.name, &tree.files.kpi(&squad, &kpi)?, periods, out);
        }
    }
    DONE
}

fn trend(squad: &str, kpi: &Kpi, periods: usize, out: Output) -> Outcome {
    let values = &kpi.values[kpi.values.len().saturating_sub(periods)..];
    let mut value = kpi_json(kpi);
    value["values"] = json!(values);
    let row = |it: &Reading| {
        [
            cell(words::local(it.timestamp, "%F %R")),
            cell(it.value),
            cell(it.note.as_deref().unwrap_or_default()).styled(DIM),
        ]
    };
    let values = Table::new(["WHEN", "VALUE", "NOTE"], values.iter().map(row));
    out.show_styled(
        &value,
        format!("{}\n{values}", kpi_table([(squad, kpi)].into_iter())),
    )?;
    DONE
}
