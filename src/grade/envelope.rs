//! The range that a correct limiter's balance can lie in, as a trace goes on.
//!
//! A bucket's balance is the least, over all earlier instants, of capacity + rate * time since - spent since. A noisy
//! or coarse clock gets each such time wrong by at most one error, however many calls lie between. So two plain buckets,
//! one slow and one fast, are followed with no slack at all, and the slack is added only where they are read.
//!
//! Where a time is known only to lie in a span, the fast bucket is kept at its start and read at its end, and the slow
//! one the other way round.

use super::slack::{Pace, REPORTED_TOKENS, clock_noise, timestamp_rounding, token_noise};
use super::span::Span;
use super::terms::{Start, Terms};
use crate::core::{Input, Nanos, Quota, Rate, Refill, Seconds, Tokens};

#[derive(Clone, Debug)]
pub(super) struct Envelope<'a> {
    pub terms: Terms<'a>,
    pub capacity: Tokens,
    pub pace: Pace,
    /// The slow and the fast bucket. They are capped only when spent from, so that a long rest shows as an excess.
    pub plain: Span<Tokens>,
    /// What the limiter's balance can be at this instant.
    pub balance: Span<Tokens>,
    /// Whether all that was spent since the bucket was surely full is whole, so that `balance` needs no margin.
    whole: bool,
    pub on_grid: bool,
    pub latest: Span<Nanos>,
    /// How far the clock is behind the latest time seen.
    pub behind: Seconds,
    /// The noise in a reading of the clock, at the latest time.
    pub clock_noise: Seconds,
    /// Whether it is a trace, whose limiter may keep more than it reports.
    pub is_trace: bool,
    /// Whether it has had a step. Until then, a bucket that starts empty may not exist.
    used: bool,
    /// How far a float timestamp has strayed upwards at this instant.
    strayed: Tokens,
}

impl<'a> Envelope<'a> {
    pub fn of_quota(Quota { capacity, refill_rate }: Quota, terms: Terms<'a>) -> Self {
        let tokens = match terms.start {
            Start::Full => Span::point(f64::INFINITY),
            Start::Empty => Span::point(0.0),
            Start::Unknown => Span { low: 0.0, high: f64::INFINITY },
        };
        let pace = Pace::new(refill_rate.per_second(), Some(refill_rate), terms.traits);
        Self { is_trace: true, ..Self::new(Tokens(capacity.get()), tokens.map(Tokens), pace, terms) }
    }

    /// The envelope of a step case, just before its request.
    pub fn after_interval(input: &Input, terms: Terms<'a>) -> Self {
        let ticks = terms.traits.refill != Refill::Continuous;
        let batch = ticks.then(|| Rate::from_per_second(input.refill_rate)).flatten();
        let pace = Pace::new(input.refill_rate.get(), batch, terms.traits);
        let mut envelope =
            Self::new(Tokens(input.capacity.get()), Span::point(Tokens(input.tokens.get())), pace, terms);
        let elapsed = input.elapsed.get();
        if elapsed > 0.0 {
            envelope.refill(Seconds(elapsed), Seconds(elapsed), elapsed * 1e9);
        }
        envelope
    }

    fn new(capacity: Tokens, tokens: Span<Tokens>, pace: Pace, terms: Terms<'a>) -> Self {
        let balance = tokens.capped(capacity);
        Self {
            terms,
            capacity,
            pace,
            plain: tokens,
            balance,
            whole: balance.only().is_some_and(is_held_exactly),
            on_grid: terms.start != Start::Unknown,
            latest: Span::default(),
            behind: Seconds::ZERO,
            clock_noise: clock_noise(terms.epoch),
            is_trace: false,
            used: false,
            strayed: Tokens::ZERO,
        }
    }

    #[inline]
    pub fn advance_to(&mut self, at: Span<Nanos>) {
        let before = self.latest;
        self.latest = Span { low: at.low.max(before.low), high: at.high.max(before.high) };
        self.behind = if at.high < before.low { before.low.since(at.high) } else { Seconds::ZERO };
        let is_exact = self.latest.only().is_some();
        if self.latest != before || !is_exact {
            self.on_grid &= is_exact;
            self.clock_noise = clock_noise(self.terms.epoch + Seconds(self.latest.high.0 as f64 * 1e-9));
            let may_be_new = !self.used && self.terms.start == Start::Empty;
            let slow_elapsed = if may_be_new { Seconds::ZERO } else { at.high.since(before.high) };
            self.refill(slow_elapsed, at.low.since(before.low), self.latest.high.0 as f64);
        }
        self.used = true;
    }

    #[inline]
    fn refill(&mut self, slow_elapsed: Seconds, fast_elapsed: Seconds, now_ns: f64) {
        self.on_grid = self.on_grid && self.pace.is_on_grid(now_ns);
        if self.pace.rate.0 == 0.0 {
            return;
        }
        self.strayed = Tokens::ZERO;
        self.plain = Span {
            low: self.plain.low + slow_elapsed * self.pace.slowest,
            high: self.plain.high + fast_elapsed * self.pace.fastest,
        };
        let slack = self.slack() + self.latest.high.since(self.latest.low) * self.pace.fastest;
        let low = (self.plain.low - slack).max(self.balance.low);
        self.balance = Span { low, high: (self.plain.high + slack).max(low) }.capped(self.capacity);
        if self.plain.low - slack >= self.capacity {
            self.whole = is_held_exactly(self.capacity);
        }
    }

    /// How wrong the limiter may be about the time between an earlier step and this one.
    pub fn clock_error(&self) -> Seconds {
        let tick = if self.on_grid { Seconds::ZERO } else { self.pace.tick };
        self.clock_noise + tick
    }

    /// How far its balance may be from a plain bucket's.
    pub fn slack(&self) -> Tokens {
        self.clock_error() * self.pace.fastest + token_noise(self.capacity)
    }

    /// The balance as the limiter may see it when it weighs `cost`.
    #[inline]
    pub fn balance_for(&self, cost: Tokens) -> Span<Tokens> {
        let noise = token_noise(self.capacity);
        self.balance.widened(match self.timestamp_rounding(Tokens(1.0)) {
            Some(rounding) => noise + rounding * 4.0,
            None if self.whole && is_whole(cost) => Tokens::ZERO,
            None => noise,
        })
    }

    fn timestamp_rounding(&self, cost: Tokens) -> Option<Tokens> {
        let rate = self.pace.rate;
        let full_at = || self.terms.epoch + self.latest.high.since(Nanos(0)) + self.capacity / rate;
        (self.terms.traits.float_timestamp && rate.0 > 0.0).then(|| timestamp_rounding(full_at(), rate, cost))
    }

    /// The least balance at which a request passes.
    pub fn needed_for(&self, cost: Tokens) -> Tokens {
        if self.terms.traits.lends { Tokens::ZERO } else { cost }
    }

    /// Takes `count` requests of `cost` off the balance. `rightly` is whether it could cover them.
    #[inline]
    pub fn spend(&mut self, cost: Tokens, count: u32, rightly: bool) {
        let (spent, least_left) = (cost * f64::from(count), self.needed_for(cost) - cost);
        let written_off = if rightly { Tokens::ZERO } else { least_left - (self.balance.high - spent) };
        self.plain = self.plain.capped(self.capacity).less(spent - written_off);
        self.balance = self.balance.less(spent - written_off);
        // That it was admitted shows that the tokens were there, which is all that is known of a log's first balance.
        // The slow bucket stands at the end of the span, so it may rightly hold more than the fast one does at its start.
        let fast_at_end = self.plain.high + self.latest.high.since(self.latest.low) * self.pace.fastest;
        self.plain.low = self.plain.low.max(least_left - self.slack()).min(fast_at_end);
        self.balance.low = self.balance.low.max(least_left).min(self.balance.high);
        self.whole &= is_whole(cost);
        if let Some(rounding) = self.timestamp_rounding(cost).map(|rounding| rounding * f64::from(count)) {
            // However it rounds, no more than the capacity may pass at one instant.
            let upwards = rounding.min(Tokens(0.5) - self.strayed);
            self.plain = self.plain.widened(rounding);
            self.balance = Span { low: self.balance.low - rounding, high: self.balance.high + upwards };
            self.strayed = self.strayed + upwards;
        }
    }

    pub fn may_have_kept(&mut self, tokens: Tokens) {
        self.plain.low = self.plain.low.min(self.capacity) - tokens;
        self.balance.low = self.balance.low - tokens;
    }

    pub fn reported_noise(&self) -> Tokens {
        token_noise(self.capacity) + if self.is_trace { REPORTED_TOKENS } else { Tokens::ZERO }
    }

    /// A store of millitokens that carries the rest decides rightly, and reports less than it holds.
    pub fn cut_for_report(&self, balance: Span<Tokens>) -> Span<Tokens> {
        let Some(unit) = self.terms.traits.balance_resolution else { return balance };
        Span { low: balance.low.min(Tokens((balance.low.0 / unit.get()).floor() * unit.get())), ..balance }
    }

    pub fn retune(&mut self, quota: Quota) {
        self.capacity = Tokens(quota.capacity.get());
        self.pace = Pace::new(quota.refill_rate.per_second(), Some(quota.refill_rate), self.terms.traits);
        self.on_grid = self.on_grid && self.pace.is_on_grid(self.latest.high.0 as f64);
        self.balance = self.balance.capped(self.capacity);
        self.plain = self.balance;
        self.whole &= is_held_exactly(self.capacity);
    }
}

pub(super) fn is_whole(tokens: Tokens) -> bool {
    tokens.0 as i64 as f64 == tokens.0
}

/// Lua turns a number into text with 14 digits.
fn is_held_exactly(balance: Tokens) -> bool {
    is_whole(balance) && balance.0 < 1e14
}
