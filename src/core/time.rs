//! Time: as a clock reads it, and as people type it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::exact::Exact;
use super::input::{NonNegative, Positive};
use super::number::Number;
use super::units::Seconds;
use crate::text::excerpt;

/// A time or a span in whole nanoseconds, written in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "NonNegative", into = "Number")]
pub struct Nanos(pub u64);

impl Nanos {
    /// The time since `earlier`, or none if that is later.
    pub fn since(self, earlier: Self) -> Seconds {
        Seconds(self.0.saturating_sub(earlier.0) as f64 / 1e9)
    }
}

impl TryFrom<NonNegative> for Nanos {
    type Error = String;

    fn try_from(seconds: NonNegative) -> Result<Self, String> {
        let nanos = Exact::decimal(seconds).to_nanos();
        nanos.map(Self).ok_or_else(|| format!("{seconds} s is not a whole number of nanoseconds under 2^64"))
    }
}

impl From<Nanos> for Number {
    fn from(nanos: Nanos) -> Self {
        Self(format!("{}e-9", nanos.0).parse().expect("digits and an exponent are a number"))
    }
}

impl fmt::Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{}.{:09}", self.0 / 1_000_000_000, self.0 % 1_000_000_000);
        f.pad(&format!("{} s", text.trim_end_matches('0').trim_end_matches('.')))
    }
}

/// Each unit's spellings, the one that is printed first, and its milliseconds.
const UNITS: [(&[&str], u32); 6] = [
    (&["s", "", "sec", "secs", "second", "seconds"], 1000),
    (&["ms", "msec", "millisecond", "milliseconds"], 1),
    (&["min", "m", "mins", "minute", "minutes"], 60_000),
    (&["h", "hr", "hrs", "hour", "hours"], 3_600_000),
    (&["day", "d", "days"], 86_400_000),
    (&["week", "w", "weeks"], 604_800_000),
];

/// A length of time above zero, as it is typed: `90`, `250ms`, `5min`, `1.5h`, `1d`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    amount: Positive,
    /// Its place in `UNITS`.
    unit: usize,
}

impl Period {
    /// # Panics
    /// If `seconds` is 0.
    pub fn whole(seconds: u64) -> Self {
        Self { amount: Positive::new(seconds as f64).expect("a period is above 0"), unit: 0 }
    }

    pub fn exact(self) -> Exact {
        &Exact::from(self.amount) * &Exact::ratio(UNITS[self.unit].1.into(), 1000)
    }

    pub fn seconds(self) -> f64 {
        if self.unit == 0 { self.amount.get() } else { self.exact().down() }
    }

    /// As it stands after the slash of a rate: `min`, `5s`.
    pub(super) fn as_divisor(self) -> String {
        if self.amount.get() == 1.0 { UNITS[self.unit].0[0].to_owned() } else { self.to_string() }
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let (amount, unit) = lower.split_at(lower.trim_end_matches(char::is_alphabetic).len());
        let amount = if amount.is_empty() && !unit.is_empty() { Some(1.0) } else { amount.trim().parse().ok() };
        let unit = UNITS.iter().position(|(names, _)| names.contains(&unit));
        amount.and_then(Positive::new).zip(unit).map(|(amount, unit)| Self { amount, unit }).ok_or_else(|| {
            format!("\"{}\" is no length of time above 0, such as 90, 250ms, 5min, 1.5h or 1d", excerpt(text))
        })
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{}", self.amount, UNITS[self.unit].0[0]))
    }
}
