//! What is accepted at one step.

use super::mismatch::Mismatch;
use super::span::Span;
use crate::core::{Answer, Output, Remaining, Seconds, Tokens, Traits};

/// What is accepted for each output of one step. All but the first two assume the verdict that the limiter gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// From false to true on a tie that may go either way.
    pub allowed: Span<bool>,
    pub admitted: Span<u32>,
    pub tokens_available: Span<Tokens>,
    pub tokens_remaining: Span<Tokens>,
    pub tokens_consumed: Span<Tokens>,
    pub deficit: Span<Tokens>,
    pub can_satisfy: Span<bool>,
    pub wait_seconds: Span<Seconds>,
    pub reset_seconds: Span<Seconds>,
    /// When a call that waits may be served, since the start. One that is never served counts as at infinity.
    pub granted: Span<Seconds>,
}

const EITHER: Span<bool> = Span { low: false, high: true };
const ANY_TOKENS: Span<Tokens> = Span { low: Tokens(f64::NEG_INFINITY), high: Tokens(f64::INFINITY) };
const ANY_TIME: Span<Seconds> = Span { low: Seconds(f64::NEG_INFINITY), high: Seconds(f64::INFINITY) };

impl Bounds {
    pub const ANY: Self = Self {
        allowed: EITHER,
        admitted: Span { low: 0, high: u32::MAX },
        tokens_available: ANY_TOKENS,
        tokens_remaining: ANY_TOKENS,
        tokens_consumed: ANY_TOKENS,
        deficit: ANY_TOKENS,
        can_satisfy: EITHER,
        wait_seconds: ANY_TIME,
        reset_seconds: ANY_TIME,
        granted: ANY_TIME,
    };

    /// The span for one output, as [`Answer::get`] gives its value.
    #[inline]
    pub fn get(&self, output: Output) -> Span {
        match output {
            Output::Allowed => self.allowed.map(f64::from),
            Output::Admitted => self.admitted.map(f64::from),
            Output::TokensAvailable => self.tokens_available.map(f64::from),
            Output::TokensRemaining => self.tokens_remaining.map(f64::from),
            Output::TokensConsumed => self.tokens_consumed.map(f64::from),
            Output::Deficit => self.deficit.map(f64::from),
            Output::CanSatisfy => self.can_satisfy.map(f64::from),
            Output::WaitSeconds => self.wait_seconds.map(f64::from),
            Output::ResetSeconds => self.reset_seconds.map(f64::from),
            Output::GrantedNs => self.granted.map(|at| at.0 * 1e9),
        }
    }

    /// Finds the output of `answer` that is out of bounds and matters most.
    #[inline]
    pub fn judge(&self, step: usize, answer: &Answer) -> Result<(), Mismatch> {
        let check = |output| match answer.get(output).or((output == Output::GrantedNs).then_some(f64::INFINITY)) {
            Some(got) if !self.get(output).contains(got) => {
                Err(Mismatch { step, output, accepted: self.get(output), got })
            }
            _ => Ok(()),
        };
        check(Output::Allowed)?;
        check(Output::Admitted)?;
        check(Output::GrantedNs)?;
        let (numbers, advice) = Output::OPTIONAL.split_at(4);
        advice.iter().chain(numbers).copied().try_for_each(check)
    }

    /// The core's own answer, with its numbers off by at most the fraction `relative`, and by traits about reporting.
    pub(super) fn around(exact: &Answer, relative: f64, traits: &Traits) -> Self {
        let Some(allowed) = exact.allowed else {
            return Self { admitted: exact.admitted.map_or(Self::ANY.admitted, Span::point), ..Self::ANY };
        };
        let value = |output| exact.get(output).unwrap_or_default();
        let near = |output| Span::point(value(output)).widened(value(output) * relative);
        let balance =
            |output| as_reported(Span::point(Tokens(value(output))), Tokens(value(output) * relative), traits);
        let mut deficit = near(Output::Deficit);
        if !allowed && traits.remaining == Remaining::Floor {
            deficit.high += value(Output::TokensAvailable).fract() + deficit.high * f64::EPSILON;
        }
        let resolution = traits.wait_resolution_ns.unwrap_or(0) as f64 / 1e9;
        let rounded_up = |output| {
            let longest = if value(output) > 0.0 { (value(output) + resolution) * (1.0 - 1e-12) } else { 0.0 };
            Span { high: near(output).high.max(longest), ..near(output) }.map(Seconds)
        };
        Self {
            allowed: Span::point(allowed),
            tokens_available: balance(Output::TokensAvailable),
            tokens_remaining: balance(Output::TokensRemaining),
            tokens_consumed: near(Output::TokensConsumed).map(Tokens),
            deficit: deficit.map(Tokens),
            can_satisfy: exact.can_satisfy.map_or(EITHER, Span::point),
            wait_seconds: rounded_up(Output::WaitSeconds),
            reset_seconds: if exact.reset_seconds.is_some() { rounded_up(Output::ResetSeconds) } else { ANY_TIME },
            ..Self::ANY
        }
    }
}

/// How a balance in this span may be reported.
pub(super) fn as_reported(balance: Span<Tokens>, noise: Tokens, traits: &Traits) -> Span<Tokens> {
    let low = if traits.remaining == Remaining::Floor { Tokens(balance.low.0.floor()) } else { balance.low };
    // A debt may be reported as a balance of 0.
    let (low, high) =
        if traits.lends { (low, balance.high.max(Tokens::ZERO)) } else { (low.max(Tokens::ZERO), balance.high) };
    Span { low, high }.widened(noise)
}
