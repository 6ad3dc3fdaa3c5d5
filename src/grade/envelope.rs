//! The range that a correct limiter's balance can lie in, as a trace goes on.
//!
//! A bucket's balance is the least, over all earlier instants, of capacity + rate * time since - spent since. A noisy
//! or coarse clock gets each such time wrong by at most one error, however many calls lie between. So two plain buckets,
//! one slow and one fast, are followed with no slack at all, and the slack is added only where they are read.
//!
//! Where a time is known only to lie in a span, the fast bucket is kept at its start and read at its end, and the slow
//! one the other way round.

use super::bounds::{Bounds, as_reported};
use super::slack::{LONGEST_WAIT, Pace, REPORTED_TOKENS, clock_noise, token_noise};
use super::span::Span;
use super::terms::{Start, Terms};
use crate::core::{Action, Answer, Input, Nanos, Quota, Rate, Refill, Seconds, Tokens};

#[derive(Clone, Debug)]
pub(super) struct Envelope<'a> {
    terms: Terms<'a>,
    capacity: Tokens,
    pace: Pace,
    /// The slow and the fast bucket. They are capped only when spent from, so that a long rest shows as an excess.
    plain: Span<Tokens>,
    /// What the limiter's balance can be at this instant.
    balance: Span<Tokens>,
    /// Whether all that was spent since the bucket was surely full is whole, so that `balance` needs no margin.
    whole: bool,
    on_grid: bool,
    latest: Span<Nanos>,
    /// How far the clock is behind the latest time seen.
    behind: Seconds,
    /// Whether it is a trace, whose limiter may keep more than it reports.
    is_trace: bool,
    /// How far a float timestamp that is moved on by sums may have strayed. It touches waits alone.
    drift: Seconds,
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
            is_trace: false,
            drift: Seconds::ZERO,
        }
    }

    pub fn advance_to(&mut self, at: Span<Nanos>) {
        let before = self.latest;
        self.latest = Span { low: at.low.max(before.low), high: at.high.max(before.high) };
        self.behind = before.low.since(at.high);
        let is_exact = self.latest.only().is_some();
        if self.latest != before || !is_exact {
            if before.high > Nanos(0) {
                self.drift = self.drift + self.terms.epoch * (f64::EPSILON / 2.0);
            }
            self.on_grid &= is_exact;
            self.refill(at.high.since(before.high), at.low.since(before.low), self.latest.high.0 as f64);
        }
    }

    fn refill(&mut self, slow_elapsed: Seconds, fast_elapsed: Seconds, now_ns: f64) {
        self.on_grid = self.on_grid && self.pace.is_on_grid(now_ns);
        if self.pace.rate.0 == 0.0 {
            return;
        }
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
    fn clock_error(&self) -> Seconds {
        let tick = if self.on_grid { Seconds::ZERO } else { self.pace.tick };
        clock_noise(self.terms.epoch + self.latest.high.since(Nanos(0))) + tick
    }

    /// How far its balance may be from a plain bucket's.
    fn slack(&self) -> Tokens {
        self.clock_error() * self.pace.fastest + token_noise(self.capacity)
    }

    /// The balance as the limiter may see it when it weighs `cost`.
    fn balance_for(&self, cost: Tokens) -> Span<Tokens> {
        self.balance.widened(if self.whole && is_whole(cost) { Tokens::ZERO } else { token_noise(self.capacity) })
    }

    /// The least balance at which a request passes.
    fn needed_for(&self, cost: Tokens) -> Tokens {
        if self.terms.lends { Tokens::ZERO } else { cost }
    }

    /// The bounds on the answer to one step. Carries on from the verdict in `answer`.
    pub fn act(&mut self, action: Action, answer: &Answer) -> Bounds {
        match action {
            Action::Take(cost) => self.take(Tokens(cost.get()), answer.allowed == Some(true)),
            Action::Race { cost, callers } => self.race(Tokens(cost.get()), callers, answer.admitted.unwrap_or(0)),
            Action::Retune(quota) => {
                self.retune(quota);
                Bounds::ANY
            }
        }
    }

    /// Takes `count` requests of `cost` off the balance. `rightly` is whether it could cover them.
    fn spend(&mut self, cost: Tokens, count: u32, rightly: bool) {
        let (spent, least_left) = (cost * f64::from(count), self.needed_for(cost) - cost);
        let written_off = if rightly { Tokens::ZERO } else { least_left - (self.balance.high - spent) };
        self.plain = self.plain.capped(self.capacity).less(spent - written_off);
        self.balance = self.balance.less(spent - written_off);
        // That it was admitted shows that the tokens were there, which is all that is known of a log's first balance.
        self.plain.low = self.plain.low.max(least_left - self.slack()).min(self.plain.high);
        self.balance.low = self.balance.low.max(least_left).min(self.balance.high);
        self.whole &= is_whole(cost);
    }

    fn take(&mut self, cost: Tokens, allowed: bool) -> Bounds {
        let (balance, needed) = (self.balance_for(cost), self.needed_for(cost));
        let noise = token_noise(self.capacity) + if self.is_trace { REPORTED_TOKENS } else { Tokens::ZERO };
        let mut bounds = Bounds { allowed: balance.map(|balance| balance >= needed), ..Bounds::ANY };
        let reported = |balance| as_reported(self.in_millitokens(balance), noise, self.terms.traits);
        if allowed {
            let available = Span { low: balance.low.max(needed), ..balance };
            bounds.tokens_available = reported(available);
            bounds.tokens_remaining = reported(available.less(cost));
            bounds.tokens_consumed = Span::point(cost).widened(noise);
            bounds.deficit = Span::point(Tokens::ZERO).widened(noise);
            bounds.can_satisfy = Span::point(true);
            bounds.wait_seconds = Span::point(Seconds::ZERO);
            self.spend(cost, 1, bounds.allowed.high);
            return bounds;
        }
        let available = balance.capped(needed);
        bounds.tokens_available = reported(available);
        bounds.tokens_remaining = bounds.tokens_available;
        bounds.tokens_consumed = Span::point(Tokens::ZERO);
        bounds.deficit = bounds.tokens_available.short_of(needed);
        let margin =
            if needed == self.capacity || is_whole(needed) { Tokens::ZERO } else { token_noise(self.capacity) };
        bounds.can_satisfy =
            Span::point(self.capacity).widened(margin).map(|most| self.pace.rate.0 > 0.0 && needed <= most);
        bounds.wait_seconds = match bounds.can_satisfy.only() {
            Some(false) => Span::point(Seconds::ZERO),
            Some(true) => self.wait(needed, available, noise),
            None => Span { low: Seconds::ZERO, ..self.wait(needed, available, noise) },
        };
        bounds
    }

    /// A store of millitokens that carries the rest decides rightly, and reports less than it holds.
    fn in_millitokens(&self, balance: Span<Tokens>) -> Span<Tokens> {
        let cut = Tokens((balance.low.0 * 1e3).floor() / 1e3);
        if self.is_trace { Span { low: balance.low.min(cut), ..balance } } else { balance }
    }

    fn wait(&self, needed: Tokens, available: Span<Tokens>, noise: Tokens) -> Span<Seconds> {
        let deficit = self.in_millitokens(available).widened(noise).short_of(needed);
        let error = self.clock_error() + self.drift;
        let resolution = Nanos(self.terms.traits.wait_resolution_ns.unwrap_or(0)).since(Nanos(0));
        // Ticks counted from 1970 come early for a bucket that was made between two of them.
        let is_between_ticks = self.on_grid && !self.pace.is_on_grid(self.terms.epoch.0 * 1e9);
        let early = if is_between_ticks { self.pace.tick } else { Seconds::ZERO };
        let low = (deficit.low / self.pace.fastest - error - early).max(Seconds::ZERO).min(LONGEST_WAIT);
        let longest = deficit.high / self.pace.slowest;
        let high = match self.indisputable_wait(needed, available) {
            Some(wait) => wait + (resolution - error).max(error + noise / self.pace.rate),
            None if self.on_grid => self.pace.next_tick(longest) + error + resolution,
            None => longest + error + resolution,
        };
        // After the clock steps back, a limiter may count the wait from either time.
        Span { low, high: high + self.behind }
    }

    /// A wait that every number system gets exactly, and that needs no rounding up: one more unit is then a fault.
    fn indisputable_wait(&self, needed: Tokens, available: Span<Tokens>) -> Option<Seconds> {
        let is_power_of_two = |value: f64| value > 0.0 && value.to_bits() << 12 == 0;
        let (deficit, rate) = (needed - available.only()?, self.pace.rate);
        let (wait, resolution_ns) = (deficit / rate, self.terms.traits.wait_resolution_ns?);
        // Above 512 a second, a token no longer takes whole nanoseconds.
        let exact = self.on_grid && is_power_of_two(deficit.0) && is_power_of_two(rate.0) && rate.0 <= 512.0;
        (exact && (wait.0 * 1e9) % resolution_ns as f64 == 0.0 && self.pace.next_tick(wait) == wait).then_some(wait)
    }

    fn race(&mut self, cost: Tokens, callers: u32, admitted: u32) -> Bounds {
        let lent = cost - self.needed_for(cost);
        let covered = self.balance_for(cost).map(|balance| (((balance + lent).0 / cost.0) as u32).min(callers));
        if admitted > 0 {
            self.spend(cost, admitted, admitted <= covered.high);
        }
        Bounds { admitted: covered, ..Bounds::ANY }
    }

    fn retune(&mut self, quota: Quota) {
        self.capacity = Tokens(quota.capacity.get());
        self.pace = Pace::new(quota.refill_rate.per_second(), Some(quota.refill_rate), self.terms.traits);
        self.on_grid = self.on_grid && self.pace.is_on_grid(self.latest.high.0 as f64);
        self.balance = self.balance.capped(self.capacity);
        self.plain = self.balance;
        self.whole &= is_held_exactly(self.capacity);
    }
}

fn is_whole(tokens: Tokens) -> bool {
    tokens.0 as i64 as f64 == tokens.0
}

/// Lua turns a number into text with 14 digits.
fn is_held_exactly(balance: Tokens) -> bool {
    is_whole(balance) && balance.0 < 1e14
}
