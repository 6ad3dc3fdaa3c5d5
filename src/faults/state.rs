//! What the model of a bucket holds, and the stages after which a fault may change it.

use crate::core::{Quota, Tokens, TokensPerSecond};
use crate::grade::balance_noise;

/// Times are in nanoseconds, which the protocol keeps exact as doubles.
pub(super) const SECOND: f64 = 1e9;
pub(super) const MILLISECOND: f64 = 1e6;
pub(super) const MICROSECOND: f64 = 1e3;

/// The stages in order, each with what it sets.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stage {
    /// `capacity`, `rate`, `tokens`, and the flags about the whole limiter. Once for each bucket.
    Setup,
    /// `now`, `cost`.
    Request,
    /// `elapsed`, `next_stamp`.
    Elapse,
    /// `earned`.
    Earn,
    /// `available`.
    Cap,
    /// `allowed`.
    Decide,
    /// `left`, which is then stored with `next_stamp`.
    Charge,
    /// `remaining`, `wait`, `reset`, `can_satisfy`.
    Report,
    /// The same, rounded as the traits say; `consumed`, `deficit`.
    Round,
    /// In place of `Decide` and what follows: `capacity`, `rate`, `left`.
    Retune,
    /// For a caller that waits, after a denial: `wait`, which is then slept.
    Sleep,
    /// Once it has slept and been charged: `left` and `next_stamp`.
    Wake,
    /// In place of `Wake`, for one that is cancelled: `left`.
    Cancel,
}

/// How it treats a caller that arrives while another waits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Queue {
    #[default]
    InOrder,
    SmallestFirst,
    WakesTogether,
    NeverWakes,
    IgnoresCancel,
}

pub(super) type Tweak = (Stage, fn(&mut State));

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct State {
    pub capacity: f64,
    pub rate: f64,
    /// The rate as it was given: this many tokens every `period` seconds.
    pub batch: f64,
    pub period: f64,
    pub old_rate: f64,
    pub old_capacity: f64,
    pub epoch: f64,
    /// The declared wait resolution in seconds, or 0.
    pub wait_unit: f64,
    pub shares_keys: bool,
    pub loses_updates: bool,
    pub accepts_invalid: bool,
    pub throws: bool,
    /// Whether it declares that it lends.
    pub lends: bool,
    /// How many keys it holds before it forgets them all, or 0 for no limit.
    pub most_keys: usize,
    pub queue: Queue,
    // Kept between requests.
    pub tokens: f64,
    pub stamp: f64,
    /// When it was first and last written to. `None` for a new bucket.
    pub written: Option<(f64, f64)>,
    pub expires_at: Option<f64>,
    /// What it holds after that, if a fault makes a new bucket hold other than its capacity.
    pub wrong_start: Option<f64>,
    // Worked out for each request.
    pub now: f64,
    pub cost: f64,
    pub elapsed: f64,
    pub next_stamp: f64,
    pub earned: f64,
    pub available: f64,
    pub allowed: bool,
    pub left: f64,
    pub writes: bool,
    pub remaining: f64,
    pub wait: f64,
    /// How much shorter the wait comes out in a limiter whose doubles land a hair under it.
    pub wait_slip: f64,
    pub can_satisfy: bool,
    pub reset: f64,
    pub consumed: f64,
    pub deficit: f64,
}

impl State {
    pub fn fill_time(&self) -> f64 {
        self.capacity / self.rate
    }

    /// How far a correct limiter's balance may be from this one.
    pub fn noise(&self) -> f64 {
        balance_noise(Tokens(self.capacity), TokensPerSecond(self.rate)).0
    }

    /// The least balance at which the request passes.
    pub fn needed(&self) -> f64 {
        if self.lends { 0.0 } else { self.cost }
    }

    /// Whether this moment, in seconds since 1970, has come since the timestamp.
    pub fn crosses(&self, moment: f64) -> bool {
        (self.stamp..self.now).contains(&((moment - (self.epoch / SECOND).round()) * SECOND - 1.0))
    }

    /// Stores nothing for this request.
    pub fn discard(&mut self) {
        (self.left, self.next_stamp, self.writes) = (self.tokens, self.stamp, false);
    }

    /// Starts afresh if nothing was written for `lifetime` seconds.
    pub fn expire_after(&mut self, lifetime: f64) {
        if self.written.is_some_and(|(_, last)| lifetime <= 0.0 || self.now - last > lifetime * SECOND) {
            (self.tokens, self.stamp, self.written) = (self.capacity, self.now, None);
        }
    }

    /// Gives what was just written a lifetime, in whole milliseconds as stores do.
    pub fn live_for(&mut self, seconds: f64) {
        // A lifetime of 0 is over at once.
        let lifetime = if seconds > 0.0 { ceil_to(seconds * 1e3, 1.0) * MILLISECOND } else { f64::NEG_INFINITY };
        if self.writes {
            self.expires_at = Some(self.now + lifetime);
        }
    }

    /// The same, unless it has one.
    pub fn live_once_for(&mut self, seconds: f64) {
        if self.expires_at.is_none() {
            self.live_for(seconds);
        }
    }

    /// The time until it is full, after this request.
    pub fn time_to_full(&self) -> f64 {
        if self.rate > 0.0 { (self.capacity - self.left) / self.rate } else { f64::INFINITY }
    }

    pub fn cap_at(&mut self, most: f64) {
        self.available = most.min(self.tokens + self.earned);
    }

    /// Stores this balance, and reports it.
    pub fn leave(&mut self, tokens: f64) {
        (self.left, self.remaining) = (tokens, tokens);
    }

    /// Rounds the wait down to a multiple of `unit`.
    pub fn cut_wait_to(&mut self, unit: f64) {
        let cut = floor_to(self.wait, unit);
        (self.wait, self.wait_slip) = (cut, if cut > 0.0 && self.wait - cut < 1e-5 { unit } else { 0.0 });
    }

    pub fn set_quota(&mut self, quota: Quota) {
        (self.capacity, self.rate) = (quota.capacity.get(), quota.refill_rate.per_second());
        (self.batch, self.period) = (quota.refill_rate.tokens() as f64, quota.refill_rate.period_s() as f64);
    }
}

/// Rounds down to a multiple of `unit`, as exact arithmetic would have.
pub(super) fn floor_to(value: f64, unit: f64) -> f64 {
    let units = value / unit;
    (if (units - units.round()).abs() < 1e-9 { units.round() } else { units.floor() }) * unit
}

pub(super) fn ceil_to(value: f64, unit: f64) -> f64 {
    -floor_to(-value, unit)
}
