//! The size and speed of a bucket, and what can be asked of one.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use super::input::Positive;
use super::number::Number;
use super::rate::Rate;
use super::time::Nanos;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quota {
    pub capacity: Positive,
    /// How fast they come back, in whole terms.
    pub refill_rate: Rate,
}

impl fmt::Display for Quota {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tokens = self.refill_rate.tokens();
        write!(f, "capacity {}, {tokens} {}", self.capacity, if tokens == 1 { "token" } else { "tokens" })?;
        match self.refill_rate.period_s() {
            1 => f.write_str("/s"),
            period_s => write!(f, " per {period_s} s"),
        }
    }
}

/// A file holds only the rates of quotas, so this gives whole terms.
impl<'de> Deserialize<'de> for Rate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let rate: Self =
            value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(de::Error::custom)?;
        let too_fine = || de::Error::custom(format!("the rate {value} is no ratio of whole numbers up to 2^53"));
        rate.in_whole_terms().ok_or_else(too_fine)
    }
}

/// A number where that is short and reads back the same, else `"TOKENS/SECONDS"`.
impl Serialize for Rate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let number = Number(self.per_second());
        let text = number.to_string();
        if text.len() <= 12 && text.parse().ok().and_then(Self::in_whole_terms) == Some(*self) {
            return number.serialize(serializer);
        }
        format!("{}/{}", self.tokens(), self.period_s()).serialize(serializer)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Take(Positive),
    /// Simultaneous requests.
    Race {
        cost: Positive,
        callers: u32,
    },
    Retune(Quota),
    /// A request that waits until it is served, or in a queue until it is cancelled.
    Acquire {
        cost: Positive,
        cancel_at: Option<Nanos>,
    },
}

impl Action {
    /// The cost of one request, unless this is a retune.
    pub fn cost(self) -> Option<Positive> {
        match self {
            Self::Take(cost) | Self::Race { cost, .. } | Self::Acquire { cost, .. } => Some(cost),
            Self::Retune(_) => None,
        }
    }
}
