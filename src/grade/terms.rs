//! What a limiter is held to, besides its quota.

use crate::core::{Refill, Seconds, Traits};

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
    /// Exact grading means nothing for a limiter that declares a coarse clock, refill or rate.
    pub fn is_exact_for(self, traits: &Traits) -> bool {
        let fine_clock = traits.clock_resolution_ns.unwrap_or(0) <= 1;
        self == Self::Exact && fine_clock && traits.refill == Refill::Continuous && traits.rate_tolerance == 0.0
    }
}

/// What a bucket holds at time 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Full,
    #[allow(dead_code, reason = "no trait declares it yet")]
    Empty,
    /// Anything from empty to full, as where a log begins.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Terms<'a> {
    pub traits: &'a Traits,
    pub strictness: Strictness,
    pub start: Start,
    /// Whether any request passes while the balance is not negative, and leaves a debt.
    pub lends: bool,
    /// Time 0, since 1970. A float clock is noisier at a later date.
    pub epoch: Seconds,
}

impl<'a> Terms<'a> {
    /// A bucket that starts full, at about today's date.
    pub fn new(traits: &'a Traits, strictness: Strictness) -> Self {
        Self { traits, strictness, start: Start::Full, lends: false, epoch: Seconds(2e9) }
    }
}
