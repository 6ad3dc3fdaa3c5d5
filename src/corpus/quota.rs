//! The size and speed of a bucket in a trace.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::core::{Bucket, Exact, NonNegative, Number, Positive};

/// Up to here every whole number is exact as a double.
pub(crate) const MAX_WHOLE: u64 = 1 << 53;

/// Whole tokens per whole seconds, not necessarily in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub struct Rate {
    tokens: u64,
    period_s: u64,
}

impl Rate {
    /// `tokens` every `period_s`, if both are at most 2^53 and the period is not 0.
    pub fn new(tokens: u64, period_s: u64) -> Option<Self> {
        (period_s > 0 && tokens.max(period_s) <= MAX_WHOLE).then_some(Self { tokens, period_s })
    }

    /// What the double means, in lowest terms, if those are at most 2^53.
    pub fn from_per_second(rate: NonNegative) -> Option<Self> {
        let (tokens, period_s) = Exact::from(rate).to_fraction()?;
        Self::new(tokens, period_s)
    }

    /// The tokens that arrive in one period.
    pub fn tokens(self) -> u64 {
        self.tokens
    }

    /// The period, in seconds.
    pub fn period_s(self) -> u64 {
        self.period_s
    }

    /// Tokens a second, as the nearest double.
    pub fn per_second(self) -> f64 {
        self.tokens as f64 / self.period_s as f64
    }

    /// Tokens a second, exactly.
    pub fn exact(self) -> Exact {
        Exact::ratio(self.tokens, self.period_s)
    }
}

impl TryFrom<Value> for Rate {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let fraction = |text: &str| {
            let (tokens, period) = text.split_once('/')?;
            Self::new(tokens.trim().parse().ok()?, period.trim().parse().ok()?)
        };
        let rate = match &value {
            Value::String(text) => fraction(text),
            other => other.as_f64().and_then(NonNegative::new).and_then(Self::from_per_second),
        };
        rate.ok_or_else(|| format!("refill_rate must be 0 or more tokens a second, or \"TOKENS/SECONDS\", and a ratio of whole numbers up to 2^53; {value} is not"))
    }
}

/// A number where that is short and reads back the same, else `"TOKENS/SECONDS"`.
impl From<Rate> for Value {
    fn from(rate: Rate) -> Self {
        let number = serde_json::json!(Number(rate.per_second()));
        if number.to_string().len() <= 12 && Rate::try_from(number.clone()) == Ok(rate) {
            return number;
        }
        format!("{}/{}", rate.tokens, rate.period_s).into()
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = if self.tokens == 1 { "token" } else { "tokens" };
        match self.period_s {
            1 => write!(f, "{} {unit}/s", self.tokens),
            period_s => write!(f, "{} {unit} per {period_s} s", self.tokens),
        }
    }
}

/// A capacity and a rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quota {
    /// The most tokens that the bucket holds.
    pub capacity: Positive,
    /// How fast they come back.
    pub refill_rate: Rate,
}

impl Quota {
    /// A full, exact bucket of this size.
    pub fn bucket(self) -> Bucket {
        Bucket::new(self.capacity.into(), self.refill_rate.exact())
    }
}

impl fmt::Display for Quota {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "capacity {}, {}", self.capacity, self.refill_rate)
    }
}
