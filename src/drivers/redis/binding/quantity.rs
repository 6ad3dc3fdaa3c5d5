//! The numbers that a placeholder can name.

use super::call::{Call, Purpose};
use crate::text::excerpt;
use crate::text::toml_file::nearest;

/// A number in it is the units in a second, or for a rate the seconds in its unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Constant(f64),
    Capacity,
    Cost,
    Rate(f64),
    RefillTokens,
    RefillPeriod(f64),
    TokenInterval(f64),
    FillTime(f64),
    /// How long the caller is ready to sleep.
    MaxWait(f64),
    Unique,
    /// Seconds, with their fraction.
    Now,
    /// Whole ticks of this many nanoseconds.
    NowTicks(u64),
}

const NAMES: [(&str, Quantity); 31] = [
    ("capacity", Quantity::Capacity),
    ("request_count", Quantity::Cost),
    ("cost", Quantity::Cost),
    ("refill_rate", Quantity::Rate(1.0)),
    ("refill_per_ms", Quantity::Rate(1e-3)),
    ("refill_per_minute", Quantity::Rate(60.0)),
    ("refill_per_hour", Quantity::Rate(3600.0)),
    ("refill_per_day", Quantity::Rate(86_400.0)),
    ("refill_tokens", Quantity::RefillTokens),
    ("refill_period_s", Quantity::RefillPeriod(1.0)),
    ("refill_period_ms", Quantity::RefillPeriod(1e3)),
    ("refill_period_us", Quantity::RefillPeriod(1e6)),
    ("refill_period_ns", Quantity::RefillPeriod(1e9)),
    ("token_interval_s", Quantity::TokenInterval(1.0)),
    ("token_interval_ms", Quantity::TokenInterval(1e3)),
    ("token_interval_us", Quantity::TokenInterval(1e6)),
    ("token_interval_ns", Quantity::TokenInterval(1e9)),
    ("fill_time_s", Quantity::FillTime(1.0)),
    ("fill_time_ms", Quantity::FillTime(1e3)),
    ("fill_time_us", Quantity::FillTime(1e6)),
    ("fill_time_ns", Quantity::FillTime(1e9)),
    ("max_wait_s", Quantity::MaxWait(1.0)),
    ("max_wait_ms", Quantity::MaxWait(1e3)),
    ("max_wait_us", Quantity::MaxWait(1e6)),
    ("max_wait_ns", Quantity::MaxWait(1e9)),
    ("unique", Quantity::Unique),
    ("now", Quantity::Now),
    ("now_s", Quantity::NowTicks(1_000_000_000)),
    ("now_ms", Quantity::NowTicks(1_000_000)),
    ("now_us", Quantity::NowTicks(1_000)),
    ("now_ns", Quantity::NowTicks(1)),
];

impl Quantity {
    pub fn parse(word: &str) -> Result<Self, String> {
        let named = NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, quantity)| quantity);
        let constant = || word.parse().ok().filter(|number: &f64| number.is_finite()).map(Self::Constant);
        named.or_else(constant).ok_or_else(|| {
            let names = || ["key"].into_iter().chain(NAMES.map(|(name, _)| name));
            let guess = nearest(word, names()).map_or(".".to_owned(), |guess| format!("; did you mean `{guess}`?"));
            let valid = names().collect::<Vec<_>>().join(", ");
            format!(
                "unknown placeholder `{}`{guess} Double the braces to send it as text. Valid: {valid}",
                excerpt(word)
            )
        })
    }

    pub fn of(self, call: &Call<'_>) -> f64 {
        let (capacity, rate) = (call.quota.capacity.get(), call.quota.refill_rate);
        let (tokens, period_s) = (rate.tokens() as f64, rate.period_s() as f64);
        match self {
            Self::Constant(number) => number,
            Self::Capacity => capacity,
            Self::Cost => call.cost,
            Self::Rate(seconds) if seconds < 1.0 => tokens / (period_s / seconds),
            Self::Rate(seconds) => tokens * seconds / period_s,
            Self::RefillTokens => tokens,
            Self::RefillPeriod(units) => period_s * units,
            Self::TokenInterval(units) => period_s * units / tokens,
            Self::FillTime(units) => capacity * period_s * units / tokens,
            // No right wait is longer than the time to fill.
            Self::MaxWait(units) if call.purpose == Purpose::Acquire => {
                (2.0 * Self::FillTime(1.0).of(call) + 2.0).ceil() * units
            }
            Self::MaxWait(_) => 0.0,
            Self::Unique => call.number as f64,
            Self::Now => (call.now_ns / 1_000_000_000) as f64 + (call.now_ns % 1_000_000_000) as f64 / 1e9,
            Self::NowTicks(tick_ns) => (call.now_ns / tick_ns) as f64,
        }
    }
}
