//! What an adapter implements. You need not edit this file.

use serde::ser::{Error, Serializer};
use serde::{Deserialize, Serialize};

use super::clock::Clock;

/// Any error fails the case, with its message.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The error, with the reason, that skips a case which no trait rules out.
#[derive(Debug)]
pub struct Unsupported(pub &'static str);

impl std::fmt::Display for Unsupported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Unsupported {}

/// The reason that a method gives when the adapter leaves it out.
pub const MISSING: &str = "the adapter has no method for this";

/// The calls into a limiter. All but `new` may be left out.
pub trait Limiter: Sized + Sync {
    /// Makes a new limiter that reads the time from, and sleeps on, `clock`.
    fn new(quota: Quota, clock: Clock) -> Result<Self>;

    fn take(&self, _key: &str, _cost: f64) -> Result<Answer> {
        Err(Unsupported(MISSING).into())
    }

    /// Returns when it has the tokens.
    fn acquire(&self, _key: &str, _cost: f64) -> Result<()> {
        Err(Unsupported(MISSING).into())
    }

    fn retune(&self, _quota: Quota) -> Result<()> {
        Err(Unsupported(MISSING).into())
    }

    fn step(&self, _tokens: f64, _elapsed: f64, _cost: f64) -> Result<Answer> {
        Err(Unsupported(MISSING).into())
    }
}

/// The rate comes twice: a second, and (in traces) as whole tokens per whole seconds.
#[derive(Clone, Copy, Default, Deserialize)]
#[allow(dead_code, reason = "a limiter needs only one form of the rate")]
pub struct Quota {
    pub capacity: f64,
    pub refill_rate: f64,
    pub refill_tokens: u64,
    pub refill_period_s: u64,
}

/// What a limiter said. Only `allowed` is required; the others are graded when set.
#[derive(Default, PartialEq, Serialize)]
pub struct Answer {
    pub allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub tokens_available: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub tokens_remaining: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub tokens_consumed: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub deficit: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub wait_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub can_satisfy: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub reset_seconds: Option<f64>,
}

/// serde_json would write NaN and infinity as null, which means "not reported" and is not graded.
fn finite<S: Serializer>(value: &Option<f64>, out: S) -> std::result::Result<S::Ok, S::Error> {
    match value {
        Some(value) if !value.is_finite() => Err(Error::custom(format!("the limiter gave {value}"))),
        _ => value.serialize(out),
    }
}
