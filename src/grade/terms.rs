//! What a limiter is held to, besides its quota.

use crate::core::{Refill, Seconds, Starts, Traits};

/// How closely to grade.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// Within rounding noise and the declared traits.
    #[default]
    Tolerant,
    /// The core's own verdict on every tie, and its very doubles in the step suite.
    Exact,
}

impl Strictness {
    /// Exact grading means nothing for a limiter whose traits let it decide otherwise than the core.
    pub fn is_exact_for(self, traits: &Traits) -> bool {
        let is_rounded =
            traits.clock_resolution_ns > Some(1) || traits.float_timestamp || traits.balance_resolution.is_some();
        let is_other_design = traits.refill != Refill::Continuous || traits.starts != Starts::Full || traits.lends;
        self == Self::Exact && !is_rounded && !is_other_design && traits.rate_tolerance == 0.0
    }
}

/// What a bucket holds at time 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Full,
    /// Made at time 0, or at its first use.
    Empty,
    /// Anything from empty to full, as where a log begins.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Terms<'a> {
    pub traits: &'a Traits,
    pub strictness: Strictness,
    pub start: Start,
    /// Time 0, since 1970. A float clock is noisier at a later date.
    pub epoch: Seconds,
}

impl<'a> Terms<'a> {
    /// A new bucket, at about today's date.
    pub fn new(traits: &'a Traits, strictness: Strictness) -> Self {
        let start = if traits.starts == Starts::Empty { Start::Empty } else { Start::Full };
        Self { traits, strictness, start, epoch: Seconds(2e9) }
    }
}
