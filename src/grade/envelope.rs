//! The range that a correct limiter's balance can lie in, as a trace goes on.
//!
//! A bucket's balance is the least, over all earlier instants, of capacity + rate * time since - spent since. A noisy
//! or coarse clock gets each such time wrong by at most one error, however many calls lie between. So two plain buckets,
//! one slow and one fast, are followed with no slack at all, and the slack is added only where they are read.

use super::bounds::{Bounds, Span};
use super::slack::{LONGEST_WAIT, Pace, REPORTED_TOKENS, clock_noise, token_noise};
use crate::core::Input;
use crate::corpus::{Quota, Rate, Trace};
use crate::protocol::{Refill, Traits};

pub(super) struct Envelope<'a> {
    traits: &'a Traits,
    capacity: f64,
    pace: Pace,
    /// The slow and the fast bucket. They are capped only when spent from, so that a long rest shows as an excess.
    plain: Span,
    /// What the limiter's balance can be at this instant.
    balance: Span,
    /// Whether all that was spent since the bucket was surely full is whole, so that `balance` needs no margin.
    whole: bool,
    on_grid: bool,
    epoch_s: f64,
    latest_ns: u64,
    /// How far the clock is behind the latest time seen, in seconds.
    behind: f64,
    /// Whether it is a trace, whose limiter may keep more than it reports.
    is_trace: bool,
    /// How far a float timestamp that is moved on by sums may have strayed, in seconds. It touches waits alone.
    drift: f64,
}

impl<'a> Envelope<'a> {
    pub fn full(trace: &Trace, traits: &'a Traits) -> Self {
        let Quota { capacity, refill_rate } = trace.quota;
        let pace = Pace::new(refill_rate.per_second(), Some(refill_rate), traits);
        Self { epoch_s: trace.epoch_s as f64, is_trace: true, ..Self::new(capacity.get(), f64::INFINITY, pace, traits) }
    }

    /// The envelope of a step case, just before its request.
    pub fn after_interval(input: &Input, traits: &'a Traits) -> Self {
        let batch = (traits.refill != Refill::Continuous).then(|| Rate::from_per_second(input.refill_rate)).flatten();
        let pace = Pace::new(input.refill_rate.get(), batch, traits);
        let mut envelope = Self::new(input.capacity.get(), input.tokens.get(), pace, traits);
        let elapsed = input.elapsed.get();
        if elapsed > 0.0 {
            envelope.refill(elapsed, elapsed * 1e9);
        }
        envelope
    }

    fn new(capacity: f64, tokens: f64, pace: Pace, traits: &'a Traits) -> Self {
        Self {
            traits,
            capacity,
            pace,
            plain: Span::point(tokens),
            balance: Span::point(tokens.min(capacity)),
            whole: is_held_exactly(tokens.min(capacity)),
            on_grid: true,
            // An adapter may play a step case on today's clock.
            epoch_s: 2e9,
            latest_ns: 0,
            behind: 0.0,
            is_trace: false,
            drift: 0.0,
        }
    }

    pub fn advance_to(&mut self, at_ns: u64) {
        self.behind = self.latest_ns.saturating_sub(at_ns) as f64 / 1e9;
        if at_ns > self.latest_ns {
            let elapsed = (at_ns - self.latest_ns) as f64 / 1e9;
            self.drift += if self.latest_ns > 0 { self.epoch_s * f64::EPSILON / 2.0 } else { 0.0 };
            self.latest_ns = at_ns;
            self.refill(elapsed, at_ns as f64);
        }
    }

    fn refill(&mut self, elapsed: f64, now_ns: f64) {
        self.on_grid = self.on_grid && self.pace.is_on_grid(now_ns);
        if self.pace.rate == 0.0 {
            return;
        }
        self.plain = Span {
            low: self.plain.low + elapsed * self.pace.slowest,
            high: self.plain.high + elapsed * self.pace.fastest,
        };
        let slack = self.clock_error() * self.pace.fastest + token_noise(self.capacity);
        let low = (self.plain.low - slack).max(self.balance.low);
        self.balance = Span { low, high: (self.plain.high + slack).max(low) }.capped(self.capacity);
        if self.plain.low - slack >= self.capacity {
            self.whole = is_held_exactly(self.capacity);
        }
    }

    /// How wrong the limiter may be about the time between an earlier step and this one.
    fn clock_error(&self) -> f64 {
        clock_noise(self.epoch_s + self.latest_ns as f64 / 1e9) + if self.on_grid { 0.0 } else { self.pace.tick }
    }

    /// The balance as the limiter may see it when it weighs `cost`.
    fn balance_for(&self, cost: f64) -> Span {
        self.balance.widened(if self.whole && is_whole(cost) { 0.0 } else { token_noise(self.capacity) })
    }

    fn spend(&mut self, cost: f64) {
        self.plain = self.plain.capped(self.capacity).shifted(-cost);
        self.balance = self.balance.shifted(-cost);
        self.balance.low = self.balance.low.max(0.0).min(self.balance.high);
        self.whole &= is_whole(cost);
    }

    /// The bounds on the answer to one request. Carries on from `allowed`, the limiter's own verdict.
    pub fn take(&mut self, cost: f64, allowed: bool) -> Bounds {
        let balance = self.balance_for(cost);
        let noise = token_noise(self.capacity) + if self.is_trace { REPORTED_TOKENS } else { 0.0 };
        let mut bounds = Bounds {
            allowed: Span { low: (balance.low >= cost).into(), high: (balance.high >= cost).into() },
            ..Bounds::ANY
        };
        let reported = |balance: Span| self.in_millitokens(balance).as_reported(noise, self.traits);
        if allowed {
            let available = Span { low: balance.low.max(cost), ..balance };
            bounds.tokens_available = reported(available);
            bounds.tokens_remaining = reported(available.shifted(-cost));
            bounds.tokens_consumed = Span::point(cost).widened(noise);
            bounds.deficit = Span::point(0.0).widened(noise);
            bounds.can_satisfy = Span::point(1.0);
            bounds.wait_seconds = Span::point(0.0);
            self.spend(cost);
            return bounds;
        }
        let available = balance.capped(cost);
        bounds.tokens_available = reported(available);
        bounds.tokens_remaining = bounds.tokens_available;
        bounds.tokens_consumed = Span::point(0.0);
        bounds.deficit = bounds.tokens_available.short_of(cost);
        let fits = Span::point(self.capacity).widened(if cost == self.capacity || is_whole(cost) {
            0.0
        } else {
            token_noise(self.capacity)
        });
        let refills = self.pace.rate > 0.0;
        bounds.can_satisfy =
            Span { low: (refills && cost <= fits.low).into(), high: (refills && cost <= fits.high).into() };
        bounds.wait_seconds =
            if bounds.can_satisfy.high == 0.0 { Span::point(0.0) } else { self.wait(cost, available, noise) };
        bounds.wait_seconds.low *= bounds.can_satisfy.low;
        bounds
    }

    /// A store of millitokens that carries the rest decides rightly, and reports less than it holds.
    fn in_millitokens(&self, balance: Span) -> Span {
        if self.is_trace {
            Span { low: balance.low.min((balance.low * 1e3).floor() / 1e3), ..balance }
        } else {
            balance
        }
    }

    fn wait(&self, cost: f64, available: Span, noise: f64) -> Span {
        let deficit = self.in_millitokens(available).widened(noise).short_of(cost);
        let error = self.clock_error() + self.drift;
        let resolution = self.traits.wait_resolution_ns.unwrap_or(0) as f64 / 1e9;
        // Ticks counted from 1970 come early for a bucket that was made between two of them.
        let early = if self.on_grid && !self.pace.is_on_grid(self.epoch_s * 1e9) { self.pace.tick } else { 0.0 };
        let low = (deficit.low / self.pace.fastest - error - early).clamp(0.0, LONGEST_WAIT);
        let longest = deficit.high / self.pace.slowest;
        let high = match self.indisputable_wait(cost, available) {
            Some(wait) => wait + (resolution - error).max(error + noise / self.pace.rate),
            None if self.on_grid => self.pace.next_tick(longest) + error + resolution,
            None => longest + error + resolution,
        };
        // After the clock steps back, a limiter may count the wait from either time.
        Span { low, high: high + self.behind }
    }

    /// A wait that every number system gets exactly, and that needs no rounding up: one more unit is then a fault.
    fn indisputable_wait(&self, cost: f64, available: Span) -> Option<f64> {
        let is_power_of_two = |value: f64| value > 0.0 && value.to_bits() << 12 == 0;
        let (deficit, rate, resolution_ns) = (cost - available.low, self.pace.rate, self.traits.wait_resolution_ns?);
        let wait = deficit / rate;
        // Above 512 a second, a token no longer takes whole nanoseconds.
        let exact = self.on_grid
            && available.low == available.high
            && is_power_of_two(deficit)
            && is_power_of_two(rate)
            && rate <= 512.0;
        (exact && (wait * 1e9) % resolution_ns as f64 == 0.0 && self.pace.next_tick(wait) == wait).then_some(wait)
    }

    /// The bounds on how many of `callers` get through. Carries on from `admitted`.
    pub fn race(&mut self, cost: f64, callers: u32, admitted: u32) -> Bounds {
        let balance = self.balance_for(cost);
        let covered = |tokens: f64| (tokens / cost).floor().clamp(0.0, callers.into());
        if admitted > 0 {
            self.spend(cost * f64::from(admitted));
            self.whole &= is_whole(cost);
        }
        Bounds { admitted: Span { low: covered(balance.low), high: covered(balance.high) }, ..Bounds::ANY }
    }

    pub fn retune(&mut self, quota: Quota) {
        self.capacity = quota.capacity.get();
        self.pace = Pace::new(quota.refill_rate.per_second(), Some(quota.refill_rate), self.traits);
        self.on_grid = self.on_grid && self.pace.is_on_grid(self.latest_ns as f64);
        self.balance = self.balance.capped(self.capacity);
        self.plain = self.balance;
        self.whole &= is_held_exactly(self.capacity);
    }
}

fn is_whole(tokens: f64) -> bool {
    tokens as i64 as f64 == tokens
}

/// Lua turns a number into text with 14 digits.
fn is_held_exactly(balance: f64) -> bool {
    is_whole(balance) && balance < 1e14
}
