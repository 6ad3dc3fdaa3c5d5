//! The one grader.

use super::bounds::Bounds;
use super::envelope::Envelope;
use super::span::Span;
use super::terms::{Start, Terms};
use crate::core::{Action, Answer, Bucket, Input, Nanos, Positive, Quota, Tokens, Traits, decide};

/// One thing that a limiter was seen to do.
#[derive(Clone, Copy, Debug)]
pub struct Observation<'a> {
    /// When it decided: one instant on a fake clock, and on a real one some time between sending and receiving.
    pub at: Span<Nanos>,
    pub action: Action,
    pub answer: &'a Answer,
}

/// Follows one bucket, in constant memory.
#[derive(Clone, Debug)]
pub struct Grader<'a>(Method<'a>);

#[derive(Clone, Debug)]
enum Method<'a> {
    Tolerant(Envelope<'a>),
    /// Only for a clock that the kit sets, and for calls that do not wait.
    Exact(Bucket, &'a Traits),
}

impl<'a> Grader<'a> {
    pub fn new(quota: Quota, terms: Terms<'a>) -> Self {
        Self(if terms.start == Start::Full && terms.strictness.is_exact_for(terms.traits) {
            Method::Exact(Bucket::full(quota), terms.traits)
        } else {
            Method::Tolerant(Envelope::of_quota(quota, terms))
        })
    }

    /// What was acceptable at this observation. Grading carries on from the limiter's own verdict, also a wrong one:
    /// tokens that it should not have given are written off, so that each later violation is a new one.
    #[inline]
    pub fn observe(&mut self, Observation { at, action, answer }: Observation<'_>) -> Bounds {
        match &mut self.0 {
            Method::Tolerant(envelope) => {
                // A caller that waits begins once the one before it is served.
                let began = if matches!(action, Action::Acquire { .. }) {
                    Span::point(at.high.max(envelope.latest.high))
                } else {
                    at
                };
                envelope.advance_to(began);
                envelope.act(action, answer)
            }
            Method::Exact(bucket, traits) => {
                bucket.advance_to(at.high.0);
                let exact = bucket.clone().act(action);
                bucket.follow(action, answer);
                Bounds::around(&exact, 1e-12, traits)
            }
        }
    }

    /// [`observe`](Self::observe) for a log, which has verdicts alone. From false to true where either is acceptable.
    #[inline]
    pub fn observe_verdict(&mut self, at: Span<Nanos>, cost: Positive, allowed: bool) -> Span<bool> {
        let Method::Tolerant(envelope) = &mut self.0 else {
            return self.observe(Observation { at, action: Action::Take(cost), answer: &allowed.into() }).allowed;
        };
        envelope.advance_to(at);
        envelope.weigh(Tokens(cost.get()), allowed)
    }

    /// Notes that the bucket held no more than this at the start of the latest observation, as a denial shows.
    pub fn held_at_most(&mut self, tokens: Tokens) {
        if let Method::Tolerant(envelope) = &mut self.0 {
            (envelope.plain, envelope.balance) = (envelope.plain.capped(tokens), envelope.balance.capped(tokens));
        }
    }

    /// Notes that the limiter may, or may not, have kept these tokens of a waiter that was cancelled.
    pub fn may_have_kept(&mut self, tokens: Tokens) {
        if let Method::Tolerant(envelope) = &mut self.0 {
            envelope.may_have_kept(tokens);
        }
    }

    /// What is acceptable for one decision from a given balance.
    pub fn step(input: &Input, answer: &Answer, terms: Terms<'_>) -> Bounds {
        if terms.strictness.is_exact_for(terms.traits) {
            return Bounds::around(&decide(*input).outcome.into(), 0.0, terms.traits);
        }
        Envelope::after_interval(input, terms).act(Action::Take(input.request_count), answer)
    }
}
