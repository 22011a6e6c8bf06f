//! What the squads have noticed, believe and decided. No model is called: all of it is arithmetic.

mod belief;
mod decision;
mod ingest;
mod merge;
mod reflection;
mod signal;
mod state;

pub use self::belief::{Belief, Stance};
pub use self::decision::Decision;
pub(crate) use self::merge::merge;
pub use self::reflection::Reflection;
pub use self::signal::Signal;
pub use self::state::Cognition;
use crate::{Result, Workforce};

pub(crate) const FILE: &str = "memory/cognition/state.json";

/// The keys that we do not read, which are written back with the values that they had.
type Rest = serde_json::Map<String, serde_json::Value>;

fn rest<const N: usize>(fields: [(&str, serde_json::Value); N]) -> Rest {
    Rest::from_iter(fields.map(|(key, value)| (key.into(), value)))
}

impl Workforce {
    pub fn cognition(&self) -> Result<Cognition> {
        let spot = self.top.join(FILE)?;
        Cognition::parse(&spot, &spot.read()?)
    }

    /// Nothing is written if `change` fails or changes nothing, or if the file is broken.
    pub fn think<T>(&self, change: impl FnOnce(&mut Cognition) -> Result<T>) -> Result<T> {
        let spot = self.top.join(FILE)?;
        let lock = spot.lock()?;
        let mut text = spot.read()?;
        let before = Cognition::parse(&spot, &text)?;
        let mut state = before.clone();
        let outcome = change(&mut state)?;
        if state != before {
            state.save(&spot, &mut text)?;
            spot.write(text.saved().as_bytes(), &lock)?;
        }
        Ok(outcome)
    }
}
