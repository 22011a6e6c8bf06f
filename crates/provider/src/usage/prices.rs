//! What tokens cost, by a built-in list and the user's own.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use protocol::cost::Tokens;
use serde::Deserialize;

use crate::Error;

/// In bytes.
const LONGEST_FILE: u64 = 1 << 20;

/// By the model's name in lower case.
#[derive(Clone, Debug)]
pub struct Prices(HashMap<String, Price>);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Price {
    input: Rate,
    output: Rate,
    /// Each is as `input`, unless it is given.
    cache_read: Option<Rate>,
    cache_write: Option<Rate>,
}

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
struct Rate(f64);

impl TryFrom<f64> for Rate {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Self, Self::Error> {
        let is_fit = (0.0..1e9).contains(&dollars);
        (is_fit.then_some(Self(dollars))).ok_or("a price is a number of dollars, from 0 up")
    }
}

impl Default for Prices {
    fn default() -> Self {
        Self(toml::from_str(Self::BUILT_IN).expect("a test reads it"))
    }
}

impl Prices {
    pub const FILE_NAME: &str = "prices.toml";
    pub const BUILT_IN: &str = include_str!("prices.toml");

    /// The built-in ones, with those of `file` in their place if it exists.
    pub fn load(file: &Path) -> Result<Self, Error> {
        let unfit = |cause: &dyn ToString| Error::Prices {
            path: file.into(),
            cause: cause.to_string().trim_end().into(),
        };
        let text =
            match File::open(file).and_then(|it| io::read_to_string(it.take(LONGEST_FILE + 1))) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
                text => text.map_err(|error| unfit(&error))?,
            };
        if text.len() as u64 > LONGEST_FILE {
            return Err(unfit(&"it is over the limit of 1 MiB"));
        }
        let theirs: HashMap<String, Price> = toml::from_str(&text).map_err(|it| unfit(&it))?;
        let mut prices = Self::default();
        (prices.0).extend(
            theirs
                .into_iter()
                .map(|(model, it)| (model.to_lowercase(), it)),
        );
        Ok(prices)
    }

    /// In dollars. A dated snapshot, such as `claude-haiku-4-5-20251001`, costs what its model does.
    pub fn estimate(&self, model: &str, tokens: Tokens) -> Option<f64> {
        let model = model.to_lowercase();
        let is_date = |end: &str| end.len() == 8 && end.bytes().all(|it| it.is_ascii_digit());
        let undated = || Some(model.rsplit_once('-').filter(|(_, end)| is_date(end))?.0);
        let price = self.0.get(&model).or_else(|| self.0.get(undated()?))?;
        let parts = [
            (tokens.input, price.input),
            (tokens.output, price.output),
            (tokens.cache_read, price.cache_read.unwrap_or(price.input)),
            (tokens.cache_write, price.cache_write.unwrap_or(price.input)),
        ];
        let each = parts.map(|(count, Rate(dollars))| count as f64 * dollars);
        Some(each.iter().sum::<f64>() / 1e6)
    }
}
