//! Rates and lengths of time, as people type them.

use std::fmt;
use std::str::FromStr;

use super::Error;
use crate::core::{Exact, NonNegative};
use crate::text::excerpt;

/// A length of time above zero: `90`, `250ms`, `5min`, `1.5h`, `1d`.
#[derive(Clone, Debug, PartialEq)]
pub struct Seconds {
    exact: Exact,
    text: String,
}

impl Seconds {
    pub(super) fn whole(seconds: u64) -> Self {
        Self { exact: Exact::ratio(seconds, 1), text: format!("{seconds}s") }
    }

    pub(super) fn exact(&self) -> &Exact {
        &self.exact
    }

    fn parse(text: &str) -> Option<Self> {
        let amount = text.trim_end_matches(char::is_alphabetic);
        let (amount, unit) = (amount.trim(), &text[amount.len()..]);
        let (numerator, denominator) = match unit {
            "ms" | "msec" | "millisecond" | "milliseconds" => (1, 1000),
            "" if amount.is_empty() => return None,
            "" | "s" | "sec" | "secs" | "second" | "seconds" => (1, 1),
            "m" | "min" | "mins" | "minute" | "minutes" => (60, 1),
            "h" | "hr" | "hrs" | "hour" | "hours" => (3600, 1),
            "d" | "day" | "days" => (86_400, 1),
            "w" | "week" | "weeks" => (604_800, 1),
            _ => return None,
        };
        let count = amount_of(if amount.is_empty() { "1" } else { amount })?;
        let exact = &Exact::from(count) * &Exact::ratio(numerator, denominator);
        (!exact.is_zero())
            .then(|| Self { exact, text: format!("{amount}{}", if unit.is_empty() { "s" } else { unit }) })
    }
}

impl FromStr for Seconds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(&text.trim().to_lowercase()).ok_or_else(|| {
            Error(format!("\"{}\" is no length of time above 0, such as 90, 250ms, 5min, 1.5h or 1d", excerpt(text)))
        })
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// So many in a length of time: `100/min`, `10/5s`, or a plain number a second.
#[derive(Clone, Debug, PartialEq)]
pub struct Rate {
    count: NonNegative,
    period: Seconds,
}

impl Rate {
    /// How many a second, rounded down.
    pub fn per_second(&self) -> f64 {
        self.exact().down()
    }

    /// `steps` rates from a quarter of this one to four times it.
    pub fn around(&self, steps: usize) -> Vec<Self> {
        Self::range(&self.with_count(self.count.get() / 4.0), &self.with_count(self.count.get() * 4.0), steps)
    }

    /// Up to `steps` rates from `low` to `high`, each about the same multiple of the one before; from 0, the same step
    /// above it.
    pub fn range(low: &Self, high: &Self, steps: usize) -> Vec<Self> {
        let (from, to) = ((&low.exact() * high.period.exact()).down(), high.count.get());
        let between = (1..steps.saturating_sub(1)).map(|step| {
            let part = step as f64 / (steps - 1) as f64;
            let count = if from == 0.0 { to * part } else { from.powf(1.0 - part) * to.powf(part) };
            // Short enough to type, so that the rate shown is the very rate that was tried.
            high.with_count(format!("{count:.3e}").parse().unwrap_or(count))
        });
        let mut rates: Vec<_> = [low.clone()].into_iter().chain(between).chain([high.clone()]).collect();
        rates.sort_by_key(Self::exact);
        rates.dedup_by_key(|rate| rate.exact());
        rates
    }

    pub(super) fn exact(&self) -> Exact {
        &Exact::from(self.count) / self.period.exact()
    }

    fn with_count(&self, count: f64) -> Self {
        Self { count: NonNegative::new(count).unwrap_or(self.count), period: self.period.clone() }
    }
}

impl FromStr for Rate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_lowercase();
        let (count, period) = lower.split_once('/').or_else(|| lower.split_once(" per ")).unwrap_or((&lower, "s"));
        let rate = amount_of(count).zip(Seconds::parse(period.trim())).map(|(count, period)| Self { count, period });
        rate.ok_or_else(|| {
            Error(format!("\"{}\" is no rate of 0 or more, such as 2.5, 5/s, 100/min, 1000/h or 10/5s", excerpt(text)))
        })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}/{}", self.count, self.period))
    }
}

fn amount_of(text: &str) -> Option<NonNegative> {
    NonNegative::new(text.trim().parse().ok()?)
}
