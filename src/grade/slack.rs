//! How far a correct limiter may be from the exact one: rounding noise, and what its traits add.
//!
//! None of it grows with the number of calls.

use crate::core::{Rate, Refill, Seconds, Tokens, TokensPerSecond, Traits};

/// A trace reports its balance to no better than this, as a store of microtokens would. It does not touch verdicts.
pub const REPORTED_TOKENS: Tokens = Tokens(1e-6);

/// A wait may saturate where 64-bit nanoseconds end, after 292 years.
pub(super) const LONGEST_WAIT: Seconds = Seconds(9.2e9);

/// Noise in a balance: doubles or 14-digit text over thousands of calls, or a store of nanotokens.
pub(super) fn token_noise(capacity: Tokens) -> Tokens {
    capacity * 1e-10 + Tokens(2e-9)
}

/// Noise in the time between two readings of the clock: a microsecond, and a double's rounding at that date.
pub(super) fn clock_noise(since_1970: Seconds) -> Seconds {
    Seconds(1e-6) + since_1970 * f64::EPSILON
}

/// How far one sum moves a balance that is kept as a double's worth of seconds since 1970. It stays under 0.1% of the
/// cost: a rate so fast that it does not has outgrown the design.
pub(super) fn timestamp_rounding(since_1970: Seconds, rate: TokensPerSecond, cost: Tokens) -> Tokens {
    (since_1970 * (f64::EPSILON / 2.0) * rate).min(cost * 1e-3)
}

/// Both noises as tokens, at any date of this century. The clock's part stays under half a token, so that two whole
/// balances can still be told apart.
pub fn balance_noise(capacity: Tokens, rate: TokensPerSecond) -> Tokens {
    token_noise(capacity) + (clock_noise(Seconds(4.5e9)) * rate).min(Tokens(0.4))
}

/// What follows from one rate and the traits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    pub rate: TokensPerSecond,
    pub slowest: TokensPerSecond,
    pub fastest: TokensPerSecond,
    /// How late or early ticks can make the refill, or 0 without ticks.
    pub tick: Seconds,
    /// Each size of tick, or 0.
    tick_sizes_ns: [f64; 2],
}

impl Pace {
    /// `batch` is the rate as the implementation is given it in whole numbers, if it can be.
    pub fn new(rate: f64, batch: Option<Rate>, traits: &Traits) -> Self {
        let period_ns = batch.map_or(1e9 / rate, |batch| batch.period_s() as f64 * 1e9 / batch.tokens() as f64);
        // Nine decimal places, whether the rate is kept as tokens a second or as seconds a token.
        let noise = (rate.max(1.0 / rate) * 1e-9).min(1e-3);
        let held_exactly = traits.rate_tolerance == 0.0 || period_ns % 1e6 == 0.0;
        let error = noise + if held_exactly { 0.0 } else { traits.rate_tolerance };
        let refill_ns = match traits.refill {
            _ if rate == 0.0 => 0.0,
            Refill::Continuous => 0.0,
            Refill::Interval => batch.map_or(period_ns, |batch| batch.period_s() as f64 * 1e9),
            Refill::Ticked => period_ns.max(1e3),
        };
        let clock_ns = traits.clock_resolution_ns.unwrap_or(0) as f64;
        Self {
            rate: TokensPerSecond(rate),
            slowest: TokensPerSecond(rate / (1.0 + error)),
            fastest: TokensPerSecond(rate / (1.0 - error)),
            tick: Seconds((clock_ns + refill_ns * (1.0 + error - noise)) / 1e9),
            tick_sizes_ns: [clock_ns, refill_ns],
        }
    }

    /// Whether every clock reads this time exactly, and ticks of any phase have come a known number of times by then.
    pub fn is_on_grid(&self, at_ns: f64) -> bool {
        let divides = |size_ns: f64| size_ns == 0.0 || (size_ns.fract() == 0.0 && at_ns % size_ns == 0.0);
        divides(1e9) && self.tick_sizes_ns.into_iter().all(divides)
    }

    /// If tokens come in batches: the longest that enough of them can take, wherever in a tick the clock is.
    pub fn longest_for_batches(&self, tokens: Tokens) -> Option<Seconds> {
        let [clock, batch] = self.tick_sizes_ns.map(|size_ns| size_ns / 1e9);
        let batches = ((tokens / self.rate).0 / batch - 1e-9).ceil();
        (batch > 0.0).then(|| Seconds(batches * batch * self.rate.0 / self.slowest.0 + clock))
    }

    /// The first time at or after `seconds`, from a point on the grid, at which the limiter sees new tokens.
    pub fn next_tick(&self, seconds: Seconds) -> Seconds {
        let up = |seconds: f64, &size_ns: &f64| {
            if size_ns == 0.0 { seconds } else { (seconds * 1e9 / size_ns).ceil() * size_ns / 1e9 }
        };
        Seconds(self.tick_sizes_ns.iter().rev().fold(seconds.0, up))
    }
}
