//! Correct limiters in the styles that people write. They share nothing with the kit's own model.

use std::time::Duration;

use bucketproof::{Answer, Input, Limiter, Refill, Remaining, Setup, Suite, Traits};

/// `wait` is `None` when the request can never pass.
fn answer(allowed: bool, remaining: f64, wait: Option<f64>) -> Answer {
    let wait = if allowed { Some(0.0) } else { wait };
    Answer {
        tokens_remaining: Some(remaining),
        wait_seconds: wait,
        can_satisfy: Some(wait.is_some()),
        ..allowed.into()
    }
}

/// Doubles on a float clock of seconds since 1970, read in ticks of `TICK_NS` if that is not 0.
pub struct Doubles<const FUSED: bool, const TICK_NS: u64> {
    setup: Setup,
    tokens: f64,
    updated: f64,
}

impl<const FUSED: bool, const TICK_NS: u64> Doubles<FUSED, TICK_NS> {
    fn clock(epoch: Duration, now: Duration) -> f64 {
        let (seconds, ticks_a_second) = (epoch.as_secs_f64() + now.as_secs_f64(), 1e9 / TICK_NS as f64);
        if TICK_NS == 0 { seconds } else { (seconds * ticks_a_second).floor() / ticks_a_second }
    }

    fn refill(&mut self, now: Duration) {
        let now = Self::clock(self.setup.epoch, now).max(self.updated);
        let (elapsed, rate) = (now - self.updated, self.setup.refill_rate);
        let tokens = if FUSED { elapsed.mul_add(rate, self.tokens) } else { self.tokens + elapsed * rate };
        (self.tokens, self.updated) = (tokens.min(self.setup.capacity), now);
    }
}

impl<const FUSED: bool, const TICK_NS: u64> Limiter for Doubles<FUSED, TICK_NS> {
    const SUITES: &[Suite] = &[Suite::Step, Suite::Trace, Suite::Rewind, Suite::Retune];

    fn traits() -> Traits {
        let tick = Some(TICK_NS).filter(|&tick| tick > 0);
        Traits { clock_resolution_ns: tick, wait_resolution_ns: tick, ..Traits::default() }
    }

    fn new(setup: Setup) -> Result<Self, String> {
        Ok(Self { setup, tokens: setup.capacity, updated: Self::clock(setup.epoch, Duration::ZERO) })
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        self.refill(now);
        let (available, allowed) = (self.tokens, self.tokens >= cost);
        self.tokens -= if allowed { cost } else { 0.0 };
        let (wait, tick) = ((cost - available) / self.setup.refill_rate, TICK_NS as f64 / 1e9);
        let wait = if TICK_NS == 0 { wait } else { (wait / tick).ceil() * tick };
        Answer {
            tokens_available: Some(available),
            tokens_consumed: Some(if allowed { cost } else { 0.0 }),
            deficit: Some((cost - available).max(0.0)),
            ..answer(allowed, self.tokens, (wait.is_finite() && cost <= self.setup.capacity).then_some(wait))
        }
    }

    fn retune(&mut self, now: Duration, setup: Setup) -> Result<(), String> {
        self.refill(now);
        (self.setup, self.tokens) = (setup, self.tokens.min(setup.capacity));
        Ok(())
    }

    fn step(input: Input) -> Result<Answer, String> {
        let [capacity, refill_rate, tokens, elapsed, cost] = input.values();
        let epoch = Duration::from_secs(1_800_000_000);
        let setup = Setup { capacity, refill_rate, refill_tokens: 0, refill_period: Duration::ZERO, epoch };
        Ok(Self { tokens, ..Self::new(setup)? }.take(Duration::from_secs_f64(elapsed), cost))
    }
}

/// Whole nanotokens, with the remainder of each division carried on.
pub struct Nanotokens {
    setup: Setup,
    held: u128,
    carry: u128,
    updated: Duration,
}

impl Limiter for Nanotokens {
    fn new(setup: Setup) -> Result<Self, String> {
        Ok(Self { setup, held: u128::MAX >> 1, carry: 0, updated: Duration::ZERO })
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        let [capacity, cost] = [self.setup.capacity, cost]
            .map(|tokens| tokens as u128 * 1_000_000_000 + (tokens.fract() * 1e9).round() as u128);
        let period = u128::from(self.setup.refill_period.as_secs());
        let earned = (now - self.updated).as_nanos() * u128::from(self.setup.refill_tokens) + self.carry;
        (self.held, self.carry, self.updated) = (self.held + earned / period, earned % period, now);
        if self.held >= capacity {
            (self.held, self.carry) = (capacity, 0);
        }
        let allowed = self.held >= cost;
        let wait_ns = (cost.saturating_sub(self.held) * period).checked_div(self.setup.refill_tokens.into());
        self.held -= if allowed { cost } else { 0 };
        answer(allowed, self.held as f64 / 1e9, wait_ns.filter(|_| cost <= capacity).map(|ns| ns as f64 / 1e9))
    }
}

/// GCRA in whole nanoseconds, with the time per token rounded down or up.
pub struct Gcra<const ROUND_UP: bool> {
    capacity: u128,
    per_token: u128,
    full_at: u128,
}

impl<const ROUND_UP: bool> Limiter for Gcra<ROUND_UP> {
    fn traits() -> Traits {
        Traits { whole_tokens: true, zero_rate: false, remaining: Remaining::Floor, ..Traits::default() }
    }

    fn new(setup: Setup) -> Result<Self, String> {
        let (period, tokens) = (setup.refill_period.as_nanos(), u128::from(setup.refill_tokens));
        Ok(Self {
            capacity: setup.capacity as u128,
            per_token: if ROUND_UP { period.div_ceil(tokens) } else { period / tokens },
            full_at: 0,
        })
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        let (now, cost) = (now.as_nanos(), cost as u128);
        let (limit, after) = (now + self.capacity * self.per_token, self.full_at.max(now) + cost * self.per_token);
        if after <= limit {
            self.full_at = after;
        }
        let remaining = (limit - self.full_at.max(now)) / self.per_token;
        answer(
            after <= limit,
            remaining as f64,
            (cost <= self.capacity).then(|| after.saturating_sub(limit) as f64 / 1e9),
        )
    }
}

pub const FROM_START: u8 = 0;
pub const FROM_1970: u8 = 1;
pub const AFRESH_WHEN_FULL: u8 = 2;

/// Tokens in batches, or one at a time on a tick, with the ticks placed as `PHASE` says.
pub struct Batches<const PHASE: u8, const ONE_AT_A_TIME: bool> {
    setup: Setup,
    batch: f64,
    tick: u128,
    tokens: f64,
    last_tick: u128,
}

impl<const PHASE: u8, const ONE_AT_A_TIME: bool> Limiter for Batches<PHASE, ONE_AT_A_TIME> {
    fn traits() -> Traits {
        let refill = if ONE_AT_A_TIME { Refill::Ticked } else { Refill::Interval };
        Traits { whole_tokens: true, zero_rate: false, refill, ..Traits::default() }
    }

    fn new(setup: Setup) -> Result<Self, String> {
        let batch = if ONE_AT_A_TIME { 1 } else { setup.refill_tokens };
        let tick = setup.refill_period.as_nanos() / u128::from(setup.refill_tokens / batch);
        let start = setup.epoch.as_nanos();
        let last_tick = if PHASE == FROM_1970 { start / tick * tick } else { start };
        Ok(Self { setup, batch: batch as f64, tick, tokens: setup.capacity, last_tick })
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        let now = (self.setup.epoch + now).as_nanos();
        let ticks = (now - self.last_tick) / self.tick;
        self.tokens = self.setup.capacity.min(self.tokens + ticks as f64 * self.batch);
        let afresh = PHASE == AFRESH_WHEN_FULL && self.tokens == self.setup.capacity;
        self.last_tick = if afresh { now } else { self.last_tick + ticks * self.tick };
        let allowed = self.tokens >= cost;
        let wait_ns = ((cost - self.tokens) / self.batch).ceil() * self.tick as f64 - (now - self.last_tick) as f64;
        self.tokens -= if allowed { cost } else { 0.0 };
        answer(allowed, self.tokens, (cost <= self.setup.capacity).then_some(wait_ns / 1e9))
    }
}
