//! The tokens in the CLIs' own transcripts.

use std::time::SystemTime;

use protocol::cost::{self, Grouping, Sum};

use crate::history::timestamp;
use crate::{Result, Squad};

/// What each row of a [`Cost`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum By {
    /// An agent, by its name.
    Agent,
    /// A task, by its id. What was used outside any task has an empty name.
    Task,
    /// A model.
    Model,
    /// A local date, such as `2026-03-01`.
    Day,
}

/// What agents have used.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// Days are in their order, and all else has the dearest first.
    pub rows: Vec<(String, Usage)>,
    /// Of all rows.
    pub total: Usage,
    /// The models that have no price, and so add nothing to any estimate.
    pub unpriced: Vec<String>,
}

/// Tokens, of which none is counted twice.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// Sent, and neither read from a cache nor written to one.
    pub input: u64,
    /// Read from a cache.
    pub cache_read: u64,
    /// Written to one.
    pub cache_write: u64,
    /// Written by the model, reasoning included.
    pub output: u64,
    /// At the vendors' standard API rates, or the user's own prices.
    pub estimated_usd: f64,
}

impl Squad {
    /// What its agents have used, in all or `since` a time.
    pub async fn cost(&self, by: By, since: Option<SystemTime>) -> Result<Cost> {
        let grouping = match by {
            By::Agent => Grouping::Agent,
            By::Task => Grouping::Task,
            By::Model => Grouping::Model,
            By::Day => Grouping::Day,
        };
        let cost = cost::Cost {
            by: grouping,
            since: since.map(timestamp),
            ..cost::Cost::default()
        };
        let bill = self.call(cost).await?;
        let row = |cost::Row { key, sum }| match key.unwrap_or_default() {
            name if by == By::Agent => (self.short(&name.as_str().into()), Usage::of(sum)),
            name => (name, Usage::of(sum)),
        };
        Ok(Cost {
            rows: bill.rows.into_iter().map(row).collect(),
            total: Usage::of(bill.total),
            unpriced: bill.unpriced,
        })
    }
}

impl Usage {
    fn of(
        Sum {
            tokens,
            estimated_usd,
            ..
        }: Sum,
    ) -> Self {
        Self {
            input: tokens.input,
            cache_read: tokens.cache_read,
            cache_write: tokens.cache_write,
            output: tokens.output,
            estimated_usd,
        }
    }
}
