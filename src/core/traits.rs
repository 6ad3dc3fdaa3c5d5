//! Deliberate limits and designs.

use serde::{Deserialize, Serialize};

use super::input::Positive;

/// What a limiter declares about itself. The default is a bucket in plain doubles with no limits.
///
/// ```
/// use bucketproof::{Remaining, Traits};
///
/// let traits = Traits { whole_tokens: true, remaining: Remaining::Floor, ..Traits::default() };
/// assert!(traits.validate().is_ok());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Traits {
    /// Capacity and cost must be integers.
    pub whole_tokens: bool,
    /// The largest capacity or cost.
    pub max_tokens: Option<Positive>,
    /// The least cost, at most 1.
    pub min_cost: Option<Positive>,
    /// Every request is one token.
    pub unit_cost: bool,
    /// Whether a frozen bucket can be expressed.
    pub zero_rate: bool,
    /// Time is read in ticks of this size, at most a second.
    pub clock_resolution_ns: Option<u64>,
    /// Waits are rounded up to a multiple of this, at most a second.
    pub wait_resolution_ns: Option<u64>,
    /// How balances are reported.
    pub remaining: Remaining,
    /// How tokens arrive.
    pub refill: Refill,
    /// The rate is held to within this fraction, at most 0.01, unless it is a whole number of milliseconds per token.
    pub rate_tolerance: f64,
    /// What a new bucket holds.
    pub starts: Starts,
    /// A request is admitted whenever the balance is not negative, whatever it costs. Later requests repay the debt.
    pub lends: bool,
    /// The balance is kept as a time since 1970 in a double, which is rounded at each call.
    pub float_timestamp: bool,
    /// Balances are reported cut to this part of a token, at most 0.01, and waits are worked out from them.
    pub balance_resolution: Option<Positive>,
    /// The fastest rate, in tokens a second.
    pub max_rate: Option<Positive>,
    /// The longest `refill_period_s`.
    pub max_period_s: Option<Positive>,
    /// The longest time between two calls, in seconds.
    pub max_idle_s: Option<Positive>,
    /// The most keys that it remembers.
    pub max_keys: Option<Positive>,
    /// False: waiters are served in no set order, so one can be starved.
    pub fair: bool,
}

/// What a new bucket holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Starts {
    /// Its capacity.
    Full,
    /// Nothing.
    Empty,
}

/// How balances are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Remaining {
    /// With their part-token.
    Exact,
    /// As whole tokens, rounded down.
    Floor,
}

/// How tokens arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Refill {
    /// All the time.
    Continuous,
    /// `refill_tokens` at once, every `refill_period_s`.
    Interval,
    /// Whole tokens on a steady tick.
    Ticked,
}

impl Default for Traits {
    fn default() -> Self {
        Self {
            whole_tokens: false,
            max_tokens: None,
            min_cost: None,
            unit_cost: false,
            zero_rate: true,
            clock_resolution_ns: None,
            wait_resolution_ns: None,
            remaining: Remaining::Exact,
            refill: Refill::Continuous,
            rate_tolerance: 0.0,
            starts: Starts::Full,
            lends: false,
            float_timestamp: false,
            balance_resolution: None,
            max_rate: None,
            max_period_s: None,
            max_idle_s: None,
            max_keys: None,
            fair: true,
        }
    }
}

impl Traits {
    /// Refuses a trait so loose that it would hide bugs.
    pub fn validate(&self) -> Result<(), String> {
        let second = Some(1_000_000_000);
        let problems = [
            (self.clock_resolution_ns > second, "clock_resolution_ns must be at most 1000000000, a second"),
            (self.wait_resolution_ns > second, "wait_resolution_ns must be at most 1000000000, a second"),
            (self.min_cost.is_some_and(|cost| cost.get() > 1.0), "min_cost must be at most 1"),
            (!(0.0..=0.01).contains(&self.rate_tolerance), "rate_tolerance must be from 0 to 0.01"),
            (self.balance_resolution.is_some_and(|unit| unit.get() > 0.01), "balance_resolution must be at most 0.01"),
        ];
        problems.into_iter().find(|(wrong, _)| *wrong).map_or(Ok(()), |(_, problem)| Err(problem.to_owned()))
    }

    /// How a limiter with these traits decides otherwise than the spec, a sentence for each way.
    pub fn departures(&self) -> Vec<&'static str> {
        let ways = [
            (self.starts == Starts::Empty, "A new bucket is empty, so a new client's first burst is held back."),
            (
                self.lends,
                "It lends: one request of any size passes on an empty bucket, so a burst can exceed the capacity.",
            ),
            (self.refill == Refill::Interval, "Tokens arrive in a batch once a period, and none arrive in between."),
            (
                self.refill == Refill::Ticked,
                "Tokens arrive whole on a tick, so one may come up to a tick early or late.",
            ),
            (self.float_timestamp, "Its timestamp is rounded, so a burst within one instant may lose its last token."),
            (self.rate_tolerance > 0.0, "Its rate may be off by as much as its rate_tolerance."),
            (!self.fair, "Waiters are served in no set order, so one can be starved."),
            (self.max_keys.is_some(), "With more keys than its max_keys, a drained key may come back full."),
        ];
        ways.into_iter().filter_map(|(declared, sentence)| declared.then_some(sentence)).collect()
    }

    /// The traits that differ from the default, as a hello would give them.
    pub fn declared(&self) -> serde_json::Map<String, serde_json::Value> {
        let default = serde_json::json!(Self::default());
        let serde_json::Value::Object(all) = serde_json::json!(self) else { unreachable!("a struct is an object") };
        all.into_iter().filter(|(name, value)| default[name] != *value).collect()
    }
}
