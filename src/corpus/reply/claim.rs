//! What a response's header says of the bucket, and what it may say.

use crate::core::{Number, Output, Quota};
use crate::grade::{Bounds, Mismatch, Span};

/// A balance that is whole may be kept as 18.9999, and then be rounded down.
const FLOAT_SHORTFALL: f64 = 1e-3;
/// The windows that a limit is commonly stated for, in seconds.
const WINDOWS: [f64; 4] = [1.0, 60.0, 3600.0, 86_400.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    pub header: &'static str,
    pub subject: Subject,
    /// Its number, with a date as seconds from now. NaN if it cannot be read.
    pub value: f64,
    /// How much less and more it may mean, since it is rounded.
    pub rounding: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// The time until a denied request would pass.
    Wait,
    Remaining,
    /// The time until the bucket is full, or until its next token.
    Reset,
    /// The capacity, or the tokens that a window earns.
    Limit {
        window_s: Option<f64>,
    },
}

impl Claim {
    /// How it is wrong, if no usual meaning makes it right.
    pub(super) fn judge(&self, step: usize, allowed: bool, bounds: &Bounds, quota: Quota) -> Option<Mismatch> {
        let (rate, wait) = (quota.refill_rate.per_second(), bounds.get(Output::WaitSeconds));
        let (output, meanings) = match self.subject {
            Subject::Wait if allowed => return None,
            Subject::Wait => (Output::WaitSeconds, vec![wait]),
            Subject::Remaining => {
                let left = bounds.get(Output::TokensRemaining);
                // Some count on below zero while they deny.
                let low = if allowed { (left.low - FLOAT_SHORTFALL).floor().max(0.0) } else { f64::NEG_INFINITY };
                (Output::TokensRemaining, vec![Span { low, ..left }])
            }
            Subject::Reset => {
                let next_token = if allowed { Span { low: 0.0, high: 1.0 / rate + 1.0 } } else { wait };
                (Output::ResetSeconds, vec![bounds.get(Output::ResetSeconds), next_token])
            }
            Subject::Limit { window_s } => {
                let usual = || [&WINDOWS[..], &[quota.refill_rate.period_s() as f64]].concat();
                let earned = window_s.map_or_else(usual, |window| vec![window]).into_iter().map(|window| window * rate);
                let limits = [quota.capacity.get()].into_iter().chain(earned);
                (Output::TokensAvailable, limits.map(|limit| Span { low: limit.floor(), high: limit.ceil() }).collect())
            }
        };
        let meant = self.rounding.map(|error| self.value + error);
        let fits = meanings.iter().any(|accepted| meant.low <= accepted.high && accepted.low <= meant.high);
        (!fits).then(|| Mismatch { step, output, accepted: meanings[0], got: self.value })
    }

    /// A sentence on what is wrong with it.
    pub(super) fn complaint(&self, Mismatch { accepted, got, .. }: Mismatch) -> String {
        let (header, said) = (self.header, Number((got * 1e3).round() / 1e3));
        let [low, high] = [accepted.low, accepted.high].map(|end| Number((end.max(0.0) * 1e3).round() / 1e3));
        match self.subject {
            _ if got.is_nan() => format!("{header} is neither a number of seconds nor a date."),
            Subject::Wait if got < accepted.low => {
                format!("{header} says {said} s, but the next token is at least {low} s away.")
            }
            Subject::Wait => format!("{header} says {said} s, but the wait is at most {high} s, rounded up."),
            Subject::Remaining if got > accepted.high => format!("{header} says {said}, but at most {high} are left."),
            Subject::Remaining => format!("{header} says {said}, but at least {low} are left."),
            Subject::Reset => format!(
                "{header} says {said} s from now, which is neither when the bucket is full (in {low} to {high} s) nor \
                 when its next token comes."
            ),
            Subject::Limit { .. } => format!("{header} says {said}, which is neither the capacity nor the rate."),
        }
    }
}
