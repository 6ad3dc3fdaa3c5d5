//! How fast tokens come. A rate has one grammar, wherever it is typed.

use std::fmt;
use std::str::FromStr;

use super::exact::Exact;
use super::input::NonNegative;
use super::time::Period;
use crate::text::excerpt;

/// Up to here every whole number is exact as a double.
pub const MAX_WHOLE: u64 = 1 << 53;

/// So many in a length of time, not necessarily in lowest terms: `100/min`, `10/5s`, or a plain number a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    pub count: NonNegative,
    pub period: Period,
}

impl Rate {
    /// `tokens` every `period_s`, if both are at most 2^53 and the period is not 0.
    pub fn new(tokens: u64, period_s: u64) -> Option<Self> {
        let count = NonNegative::new(tokens as f64)?;
        (period_s > 0 && tokens.max(period_s) <= MAX_WHOLE).then(|| Self { count, period: Period::whole(period_s) })
    }

    /// What the double means, [in whole terms](Self::in_whole_terms).
    pub fn from_per_second(count: NonNegative) -> Option<Self> {
        Self { count, period: Period::whole(1) }.in_whole_terms()
    }

    /// As whole tokens per whole seconds, which a quota's rate always is: as typed if it is that already, or else in
    /// lowest terms. `None` if those are over 2^53.
    pub fn in_whole_terms(self) -> Option<Self> {
        let (tokens, period_s) = (self.tokens(), self.period_s());
        let is_whole = tokens as f64 == self.count.get() && period_s as f64 == self.period.seconds();
        let (tokens, period_s) = if is_whole { (tokens, period_s) } else { self.exact().to_fraction()? };
        Self::new(tokens, period_s)
    }

    /// The tokens that arrive in one period, of a rate in whole terms.
    pub fn tokens(self) -> u64 {
        self.count.get() as u64
    }

    /// The period, of a rate in whole terms.
    pub fn period_s(self) -> u64 {
        self.period.seconds() as u64
    }

    /// Tokens a second, as a double: for a rate in whole terms, the nearest.
    pub fn per_second(self) -> f64 {
        self.count.get() / self.period.seconds()
    }

    pub fn exact(self) -> Exact {
        match (self.tokens(), self.period_s()) {
            (tokens, period_s) if Self::new(tokens, period_s) == Some(self) => Exact::ratio(tokens, period_s),
            _ => &Exact::from(self.count) / &self.period.exact(),
        }
    }
}

impl FromStr for Rate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let (count, period) = lower.split_once('/').or_else(|| lower.split_once(" per ")).unwrap_or((&lower, "s"));
        let count = count.trim().parse().ok().and_then(NonNegative::new);
        count.zip(period.parse().ok()).map(|(count, period)| Self { count, period }).ok_or_else(|| {
            format!("\"{}\" is no rate of 0 or more, such as 2.5, 5/s, 100/min, 1000/h or 10/5s", excerpt(text))
        })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}/{}", self.count, self.period.as_divisor()))
    }
}
