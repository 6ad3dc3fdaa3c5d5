//! What is accepted at one step.

use serde::Serialize;

use super::Mismatch;
use crate::core::{Number, Outcome};
use crate::corpus::{Action, Played};
use crate::protocol::{Answer, Output, Remaining, Traits};

/// The numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Span {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl Span {
    const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// Whether `value` is in it. NaN is in none.
    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub(super) const fn point(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub(super) fn widened(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub(super) fn shifted(self, by: f64) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    pub(super) fn capped(self, most: f64) -> Self {
        Self { low: self.low.min(most), high: self.high.min(most) }
    }

    /// What a balance in this span lacks for `cost`.
    pub(super) fn short_of(self, cost: f64) -> Self {
        Self { low: cost - self.high, high: cost - self.low }
    }

    /// How a balance in this span may be reported.
    pub(super) fn as_reported(self, noise: f64, traits: &Traits) -> Self {
        let low = if traits.remaining == Remaining::Floor { self.low.max(0.0).floor() } else { self.low };
        Self { low, ..self }.widened(noise)
    }

    /// For people: the roundest number in it if it is narrow beside the miss, else both ends.
    pub(crate) fn describe(self, got: f64) -> String {
        let low = self.low.max(0.0);
        let rounded = |value: f64, digits: usize| format!("{value:.digits$e}").parse().unwrap_or(value);
        let miss = (got - self.high).max(low - got);
        let narrow = (self.high - low) * 100.0 <= miss || miss.is_nan();
        let inside = |value: f64| {
            (0..17).map(|digits| rounded(value, digits)).find(|&round| self.contains(round)).unwrap_or(value)
        };
        if narrow {
            // The noise around a large number spans many round ones.
            let middle = low.midpoint(self.high);
            return Number(if low == 0.0 {
                0.0
            } else if low > 1e9 {
                middle.round()
            } else {
                inside(middle)
            })
            .to_string();
        }
        let close = miss.min(self.high - low) / 100.0;
        let end = |value: f64| {
            Number(
                (0..17)
                    .map(|digits| rounded(value, digits))
                    .find(|round: &f64| (round - value).abs() <= close)
                    .unwrap_or(value),
            )
        };
        format!("from {} to {}", end(low), end(self.high))
    }
}

/// What is accepted for each output of one step, with true and false as 1 and 0.
///
/// All but `allowed` and `admitted` assume the verdict that the implementation gave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[expect(missing_docs, reason = "each is described on `Answer`")]
pub struct Bounds {
    pub allowed: Span,
    pub admitted: Span,
    pub tokens_available: Span,
    pub tokens_remaining: Span,
    pub tokens_consumed: Span,
    pub deficit: Span,
    pub can_satisfy: Span,
    pub wait_seconds: Span,
}

impl Bounds {
    pub(super) const ANY: Self = Self {
        allowed: Span::ANY,
        admitted: Span::ANY,
        tokens_available: Span::ANY,
        tokens_remaining: Span::ANY,
        tokens_consumed: Span::ANY,
        deficit: Span::ANY,
        can_satisfy: Span::ANY,
        wait_seconds: Span::ANY,
    };

    /// The verdict that is demanded, or `None` on a tie that may go either way.
    pub fn verdict(&self) -> Option<bool> {
        (self.allowed.low == self.allowed.high).then_some(self.allowed.low == 1.0)
    }

    /// The span for one output.
    #[inline]
    pub fn get(&self, output: Output) -> Span {
        match output {
            Output::Allowed => self.allowed,
            Output::Admitted => self.admitted,
            Output::TokensAvailable => self.tokens_available,
            Output::TokensRemaining => self.tokens_remaining,
            Output::TokensConsumed => self.tokens_consumed,
            Output::Deficit => self.deficit,
            Output::CanSatisfy => self.can_satisfy,
            Output::WaitSeconds => self.wait_seconds,
        }
    }

    #[inline]
    pub(super) fn judge(&self, step: usize, answer: &Answer) -> Result<(), Mismatch> {
        let check = |output| match answer.get(output) {
            Some(got) if !self.get(output).contains(got) => {
                Err(Mismatch { step, output, accepted: self.get(output), got })
            }
            _ => Ok(()),
        };
        check(Output::Allowed)?;
        check(Output::Admitted)?;
        Output::OPTIONAL.into_iter().try_for_each(check)
    }

    /// The core's very doubles, but for traits about reporting.
    pub(super) fn exactly(outcome: &Outcome, traits: &Traits) -> Self {
        Self::around(outcome, 0.0, traits)
    }

    /// The core's verdict, and its numbers rounded either way.
    pub(super) fn nearly(played: &Played<'_>, traits: &Traits) -> Self {
        match (played.step.action, &played.outcome) {
            (Action::Race { .. }, _) => Self { admitted: Span::point(played.admitted.into()), ..Self::ANY },
            (_, Some(outcome)) => Self::around(outcome, 1e-12, traits),
            (_, None) => Self::ANY,
        }
    }

    fn around(outcome: &Outcome, relative: f64, traits: &Traits) -> Self {
        let near = |value: f64| Span::point(value).widened(value * relative);
        let balance = |value: f64| Span::point(value).as_reported(value * relative, traits);
        let (mut deficit, mut wait_seconds) = (near(outcome.deficit), near(outcome.wait_seconds));
        if !outcome.allowed && traits.remaining == Remaining::Floor {
            deficit.high += outcome.tokens_available.fract() + deficit.high * f64::EPSILON;
        }
        if let Some(resolution_ns) = traits.wait_resolution_ns.filter(|_| outcome.wait_seconds > 0.0) {
            wait_seconds.high =
                wait_seconds.high.max((outcome.wait_seconds + resolution_ns as f64 / 1e9) * (1.0 - 1e-12));
        }
        Self {
            allowed: Span::point(outcome.allowed.into()),
            admitted: Span::ANY,
            tokens_available: balance(outcome.tokens_available),
            tokens_remaining: balance(outcome.tokens_remaining),
            tokens_consumed: near(outcome.tokens_consumed),
            deficit,
            can_satisfy: Span::point(outcome.can_satisfy.into()),
            wait_seconds,
        }
    }
}
