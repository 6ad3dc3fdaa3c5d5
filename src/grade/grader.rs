//! The one grader.

use super::bounds::Bounds;
use super::envelope::Envelope;
use super::span::Span;
use super::terms::{Start, Terms};
use crate::core::{Action, Answer, Bucket, Input, Nanos, Quota, Traits, decide};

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
    /// Only for a clock that the kit sets.
    Exact(Bucket, &'a Traits),
}

impl<'a> Grader<'a> {
    pub fn new(quota: Quota, terms: Terms<'a>) -> Self {
        let is_the_cores_design = terms.start == Start::Full && !terms.lends;
        Self(if is_the_cores_design && terms.strictness.is_exact_for(terms.traits) {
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
                envelope.advance_to(at);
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

    /// What is acceptable for one decision from a given balance.
    pub fn step(input: &Input, answer: &Answer, terms: Terms<'_>) -> Bounds {
        if terms.strictness.is_exact_for(terms.traits) {
            return Bounds::around(&decide(*input).outcome.into(), 0.0, terms.traits);
        }
        Envelope::after_interval(input, terms).act(Action::Take(input.request_count), answer)
    }
}
