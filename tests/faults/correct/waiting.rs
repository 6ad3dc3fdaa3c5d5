//! Correct limiters that wait, lend or start empty. They share nothing with the kit's own model.

use std::time::Duration;

use bucketproof::{Answer, Limiter, Positive, Setup, Starts, Suite, Traits};

/// Takes the tokens at once and sleeps off the debt, rounded up to `TIMER_NS`. With `LENDS` it starts empty, and each
/// caller sleeps off the debt of the one before.
pub struct Reserves<const TIMER_NS: u64, const LENDS: bool> {
    setup: Setup,
    tokens: f64,
    updated: Duration,
}

impl<const TIMER_NS: u64, const LENDS: bool> Reserves<TIMER_NS, LENDS> {
    /// The tokens that `cost` lacks now.
    fn lacking(&mut self, now: Duration, cost: f64) -> f64 {
        let earned = (now - self.updated).as_secs_f64() * self.setup.refill_rate;
        (self.tokens, self.updated) = (self.setup.capacity.min(self.tokens + earned), now);
        (if LENDS { 0.0 } else { cost }) - self.tokens
    }
}

impl<const TIMER_NS: u64, const LENDS: bool> Limiter for Reserves<TIMER_NS, LENDS> {
    const SUITES: &[Suite] = &[Suite::Trace, Suite::Acquire];

    fn traits() -> Traits {
        let starts = if LENDS { Starts::Empty } else { Starts::Full };
        Traits { lends: LENDS, starts, wait_resolution_ns: (TIMER_NS > 0).then_some(TIMER_NS), ..Traits::default() }
    }

    fn new(setup: Setup) -> Result<Self, String> {
        Ok(Self { setup, tokens: if LENDS { 0.0 } else { setup.capacity }, updated: Duration::ZERO })
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        let allowed = self.lacking(now, cost) <= 0.0;
        self.tokens -= if allowed { cost } else { 0.0 };
        let reset_seconds =
            Some((self.setup.capacity - self.tokens) / self.setup.refill_rate).filter(|reset| reset.is_finite());
        Answer { tokens_remaining: Some(self.tokens), reset_seconds, ..allowed.into() }
    }

    fn acquire(&mut self, now: Duration, cost: f64) -> Result<Duration, String> {
        let sleep_ns = (self.lacking(now, cost).max(0.0) / self.setup.refill_rate * 1e9).round() as u64;
        self.tokens -= cost;
        Ok(now + Duration::from_nanos(sleep_ns.next_multiple_of(TIMER_NS.max(1))))
    }
}

/// Sleeps for whole milliseconds, and asks again.
pub struct Polls(Reserves<0, false>);

impl Limiter for Polls {
    const SUITES: &[Suite] = &[Suite::Acquire];

    fn traits() -> Traits {
        Traits { wait_resolution_ns: Some(1_000_000), ..Traits::default() }
    }

    fn new(setup: Setup) -> Result<Self, String> {
        Reserves::new(setup).map(Self)
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        self.0.take(now, cost)
    }

    fn acquire(&mut self, mut now: Duration, cost: f64) -> Result<Duration, String> {
        while self.take(now, cost).allowed == Some(false) {
            now += Duration::from_millis((self.0.lacking(now, cost) / self.0.setup.refill_rate * 1e3).ceil() as u64);
        }
        Ok(now)
    }
}

/// GCRA on a double of seconds since 1970.
pub struct FloatTimestamp {
    setup: Setup,
    full_at: f64,
}

impl Limiter for FloatTimestamp {
    fn traits() -> Traits {
        let max_rate = Positive::new(2000.0);
        Traits { float_timestamp: true, whole_tokens: true, zero_rate: false, max_rate, ..Traits::default() }
    }

    fn new(setup: Setup) -> Result<Self, String> {
        Ok(Self { setup, full_at: 0.0 })
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        let (now, Setup { capacity, refill_rate, .. }) = ((self.setup.epoch + now).as_secs_f64(), self.setup);
        let after = self.full_at.max(now) + cost / refill_rate;
        let early_by = after - capacity / refill_rate - now;
        if early_by <= 0.0 {
            self.full_at = after;
        }
        let wait_seconds = (cost <= capacity).then_some(early_by.max(0.0));
        Answer { wait_seconds, reset_seconds: Some((self.full_at - now).max(0.0)), ..(early_by <= 0.0).into() }
    }
}
