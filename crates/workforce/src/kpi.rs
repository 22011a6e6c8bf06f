//! KPIs: their targets in SQUAD.md, and their values in `kpis.json`.

use std::collections::BTreeMap;

use config::Frontmatter;
use jiff::Timestamp;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde::{Deserialize, Serialize};

use crate::spot::Spot;
use crate::text::Text;
use crate::{Diagnostic, Result, Squad, Workforce, unknown};

pub(crate) const FILE: &str = "kpis.json";
const TREND_VALUES: usize = 5;
const TREND_MOVE: f64 = 0.05;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kpi {
    pub name: String,
    /// As it was written, which may be `95%` or `< 2`.
    pub target: Option<String>,
    pub unit: Option<String>,
    pub period: Option<String>,
    /// Oldest first.
    pub values: Vec<Reading>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub timestamp: Timestamp,
    pub value: f64,
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    Up,
    Down,
    Stable,
}

impl Trend {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Stable => "stable",
        }
    }
}

impl Kpi {
    pub(crate) fn read(matter: &Frontmatter) -> Result<Option<Self>> {
        let text = |key| matter.get(key)?.text();
        let kpi = |name| {
            Ok(Self {
                name,
                target: text("target")?,
                unit: text("unit")?,
                period: text("period")?,
                values: Vec::new(),
            })
        };
        text("name")?.map(kpi).transpose()
    }

    /// From the first to the last of the latest values, if there are two.
    pub fn trend(&self) -> Option<Trend> {
        let [first, .., last] = self.values.rchunks(TREND_VALUES).next()? else {
            return None;
        };
        Some(match last.value - first.value {
            change if change.abs() <= first.value.abs() * TREND_MOVE => Trend::Stable,
            change if change > 0.0 => Trend::Up,
            _ => Trend::Down,
        })
    }
}

impl Workforce {
    /// Those that SQUAD.md defines, then those that only have values.
    pub fn kpis(&self, squad: &Squad) -> Result<Vec<Kpi>> {
        let spot = self.kpi_file(squad)?;
        let mut kpis = squad.kpis.clone();
        for (name, mut values) in readings(&spot, &spot.read()?)? {
            values.sort_by_key(|it| it.timestamp);
            match kpis.iter_mut().find(|kpi| kpi.name == name) {
                Some(kpi) => kpi.values = values,
                None => kpis.push(Kpi {
                    name,
                    values,
                    ..Kpi::default()
                }),
            }
        }
        Ok(kpis)
    }

    pub fn kpi(&self, squad: &Squad, name: &str) -> Result<Kpi> {
        let kpis = self.kpis(squad)?;
        let names = kpis.iter().map(|it| &*it.name);
        let found = kpis.iter().find(|it| it.name == name).cloned();
        found.ok_or_else(|| unknown(&format!("KPI of {}", squad.name), name, names))
    }

    /// A squad that defines its KPIs takes no others, so that a slip starts no second series.
    pub fn record(&self, squad: &Squad, name: &str, reading: &Reading) -> Result<()> {
        if !reading.value.is_finite() {
            let cause = format!("{} is no value for a KPI", reading.value);
            return Err(Diagnostic::new(cause, "give a number such as 12.5"));
        }
        if !squad.kpis.is_empty() {
            self.kpi(squad, name)?;
        }
        let spot = self.kpi_file(squad)?;
        spot.edit(|text| {
            if text.plain().trim().is_empty() {
                let name = serde_json::Value::from(&*squad.name);
                text.append(&format!("{{\n  \"squadName\": {name}\n}}"));
            }
            readings(&spot, text)?;
            append(&spot, text, name, reading)
        })
    }

    fn kpi_file(&self, squad: &Squad) -> Result<Spot> {
        self.memory()?.child(&squad.name)?.child(FILE)
    }
}

/// Adds to `theirs` the values that only `ours` has.
pub(crate) fn unite(spot: &Spot, ours: &Text, theirs: &mut Text) -> Result<()> {
    let known = readings(spot, theirs)?;
    for (name, values) in readings(spot, ours)? {
        let is_new = |it: &&Reading| !known.get(&name).is_some_and(|known| known.contains(it));
        values
            .iter()
            .filter(is_new)
            .try_for_each(|it| append(spot, theirs, &name, it))?;
    }
    Ok(())
}

fn readings(spot: &Spot, text: &Text) -> Result<BTreeMap<String, Vec<Reading>>> {
    #[derive(Deserialize)]
    struct File {
        #[serde(default)]
        kpis: BTreeMap<String, Vec<Reading>>,
    }
    match text.plain() {
        text if text.trim().is_empty() => Ok(BTreeMap::new()),
        text => serde_json::from_str(text)
            .map(|File { kpis }| kpis)
            .map_err(|it| spot.broken(it)),
    }
}

/// Through a syntax tree, which keeps the file's layout and the keys that we do not know.
fn append(spot: &Spot, text: &mut Text, name: &str, reading: &Reading) -> Result<()> {
    let root = CstRootNode::parse(text.plain(), &ParseOptions::default());
    let root = root.map_err(|error| spot.broken(error))?;
    let time = || CstInputValue::String(reading.timestamp.to_string());
    let mut fields = vec![
        ("timestamp".into(), time()),
        (
            "value".into(),
            CstInputValue::Number(reading.value.to_string()),
        ),
    ];
    fields.extend(
        reading
            .note
            .clone()
            .map(|note| ("note".into(), CstInputValue::String(note))),
    );

    let file = root.object_value_or_set();
    let values = file.object_value_or_set("kpis").array_value_or_set(name);
    values.append(CstInputValue::Object(fields));
    match file.get("updatedAt") {
        Some(updated) => updated.set_value(time()),
        None => drop(file.append("updatedAt", time())),
    }
    text.splice(0..text.plain().len(), &root.to_string());
    Ok(())
}
