//! Seeded cases inside an implementation's traits.

use fastrand::Rng;

use super::case::{Case, Content};
use super::scope::outside_traits;
use super::suite::Suite;
use super::trace::{StepRun, Trace};
use crate::core::{Action, Input, Nanos, Positive, Quota, Rate, Starts, Traits};

/// Times are drawn in microseconds, so that a golden's `at_s` holds each exactly.
const SECOND_US: u64 = 1_000_000;
/// Past this, a double holds whole seconds as nanoseconds, but not whole microseconds.
const FINE_TIMES_END: u64 = 60_000_000 * SECOND_US;
/// The stream ends once so many draws in a row lie outside the traits.
const DRAWS: u32 = 10_000;
const LONGEST_DRAIN: u64 = 2000;
const LAST_TIME: u64 = 900_000_000 * SECOND_US;

/// A stream of cases, the same for the same seed, suites and traits. Empty if no suite can be generated.
#[derive(Clone, Debug)]
pub struct Generator {
    rng: Rng,
    seed: u64,
    made: u64,
    traits: Traits,
    /// Each suite, as often as it should be drawn.
    suites: Vec<Suite>,
    /// The quotas to keep to, if any.
    quotas: Vec<Quota>,
}

/// A rough copy of the bucket, to aim requests at its edges.
struct Aim {
    capacity: f64,
    rate: f64,
    balance: f64,
    now: u64,
    /// Times are multiples of this.
    grain: u64,
    whole: bool,
}

impl Generator {
    pub fn new(seed: u64, suites: &[Suite], traits: Traits) -> Self {
        let share = |suite| match suite {
            Suite::Validation => 0,
            Suite::Trace => 24,
            Suite::Step | Suite::Acquire => 4,
            _ => 1,
        };
        let taken = Suite::ALL.into_iter().filter(|suite| suites.contains(suite));
        let suites = taken.flat_map(|suite| std::iter::repeat_n(suite, share(suite))).collect();
        Self { rng: Rng::with_seed(seed), seed, made: 0, traits, suites, quotas: Vec::new() }
    }

    /// Keeps to these quotas, if there are any. No case then retunes.
    #[must_use]
    pub fn at_quotas(mut self, quotas: &[Quota]) -> Self {
        self.suites.retain(|&suite| quotas.is_empty() || suite != Suite::Retune);
        Self { quotas: quotas.to_vec(), ..self }
    }

    /// Draws with `u32`, since `usize` would give other cases on another platform.
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    /// From 1 to 2^`bits`, with each size as likely as the next.
    fn spread(&mut self, bits: u32) -> u64 {
        let bits = self.rng.u32(..=bits);
        self.rng.u64(1..=1 << bits)
    }

    fn amount(&self, tokens: f64, whole: bool) -> Positive {
        let most = self.traits.max_tokens.map_or(1e15, Positive::get);
        let least = self.traits.min_cost.map_or(1e-3, Positive::get);
        let tokens =
            if whole { tokens.min(most).floor().max(1.0) } else { ((tokens * 1e3).round() / 1e3).max(least).min(most) };
        Positive::new(tokens).expect("it is at least the least cost")
    }

    fn quota(&mut self, whole: bool) -> Quota {
        if !self.quotas.is_empty() {
            return self.quotas[self.rng.u32(..self.quotas.len() as u32) as usize];
        }
        let capacity = match self.rng.u32(..10) {
            0..5 => self.rng.u32(1..=10).into(),
            5..7 => self.pick(&[1.0, 20.0, 60.0, 100.0, 1000.0]),
            7..9 => self.spread(12) as f64 + self.pick(&[0.0, 0.0, 0.5, -0.25, 0.1]),
            _ => self.spread(40) as f64,
        };
        let capacity = self.amount(capacity, whole);
        let (tokens, period_s) = match self.rng.u32(..16) {
            0 if self.traits.zero_rate => (0, 1),
            0..5 => (self.rng.u64(1..=10), 1),
            5..7 => (1, self.spread(7)),
            7..11 => (self.spread(10), self.pick(&[10, 60, 60, 3600, 86_400])),
            11..13 => (self.spread(16), 1),
            13..15 => (self.spread(8), self.spread(8)),
            // Rates this fast are whole nanoseconds per token, which is all that many limiters can hold.
            _ => (self.pick(&[125_000, 1_000_000, 2_500_000, 100_000_000, 1_000_000_000]), 1),
        };
        // No bucket takes over a century to fill.
        let least = if tokens == 0 { 0 } else { (capacity.get() * period_s as f64 / 3e9).ceil() as u64 };
        Quota { capacity, refill_rate: Rate::new(tokens.max(least), period_s).expect("both are small") }
    }

    fn cost(&mut self, aim: &Aim) -> Positive {
        let cost = match self.rng.u32(..12) {
            _ if self.traits.unit_cost => 1.0,
            0..3 => 1.0,
            3..5 => aim.capacity,
            5..7 => aim.balance,
            7 => aim.balance + self.pick(&[1.0, 1.0, 0.5, 0.001]),
            8 => aim.capacity + self.pick(&[1.0, -1.0, 0.001, 100.0]),
            9 => self.rng.u32(1..=5).into(),
            _ => aim.capacity * f64::from(self.rng.u32(1..=100)) / 100.0,
        };
        self.amount(cost, aim.whole || self.traits.unit_cost)
    }

    /// The time until the next request of this cost.
    fn gap(&mut self, aim: &Aim, cost: f64) -> u64 {
        let time_for =
            |tokens: f64| if aim.rate > 0.0 { tokens.max(0.0) / aim.rate * SECOND_US as f64 } else { SECOND_US as f64 };
        let gap = match self.rng.u32(..16) {
            0..4 => 0.0,
            4..8 => time_for(cost - aim.balance) + self.pick(&[0.0, 10.0, -10.0, 2e3, -2e3, 1e6, -1e6, 2e6]),
            8..10 => time_for(1.0) * self.pick(&[0.1, 0.25, 0.5, 0.6, 0.9, 1.0, 1.5]),
            10..12 => time_for(aim.capacity) * self.pick(&[0.5, 0.75, 0.95, 1.0, 1.5, 2.5, 10.0]),
            12 => self.pick(&[400.0, 1e3, 1.5e3, 7e3, 1e5, 5e5, 1e6]),
            13 => self.spread(26) as f64,
            14 => self.spread(46) as f64,
            _ => self.pick(&[3601e6, 86_401e6, 2_147_484e6, 4_294_968e6, 31_536_000e6]),
        };
        let longest = self.traits.max_idle_s.map_or(LAST_TIME, |idle| (idle.get() * SECOND_US as f64) as u64);
        (gap as u64).min(longest).min(LAST_TIME).next_multiple_of(aim.grain)
    }

    fn aim(&mut self) -> (Quota, Aim) {
        let whole = self.traits.whole_tokens || !self.one_in(3);
        let quota = self.quota(whole);
        let grain =
            self.pick(&[1, 1000, 100_000, SECOND_US, SECOND_US, quota.refill_rate.period_s().min(86_400) * SECOND_US]);
        let capacity = quota.capacity.get();
        let balance = if self.traits.starts == Starts::Empty { 0.0 } else { capacity };
        (quota, Aim { capacity, rate: quota.refill_rate.per_second(), balance, now: 0, grain, whole })
    }

    fn step(&mut self) -> Input {
        let (quota, mut aim) = self.aim();
        aim.balance = if self.one_in(4) { 0.0 } else { self.cost(&aim).get() };
        let (tokens, wanted) = (aim.balance, self.cost(&aim));
        let elapsed = self.gap(&aim, wanted.get()) as f64 / SECOND_US as f64;
        aim.balance = aim.capacity.min(tokens + elapsed * aim.rate);
        let cost = if self.rng.bool() { wanted } else { self.cost(&aim) };
        Input::new(quota.capacity.get(), aim.rate, tokens, elapsed, cost.get()).expect("all five are in range")
    }

    fn waiter(&mut self, suite: Suite, aim: &Aim, cost: Positive, at: u64) -> Action {
        let cost = if cost.get() > aim.capacity { self.amount(aim.capacity, aim.whole) } else { cost };
        let cancel_after = (suite == Suite::Queue && self.one_in(3)).then(|| self.gap(aim, cost.get()).max(1));
        let cancel_at = cancel_after.map(|cancel_after| at + cancel_after).filter(|&at| at < FINE_TIMES_END);
        Action::Acquire { cost, cancel_at: cancel_at.map(|at| Nanos(at * 1000)) }
    }

    fn case(&mut self, suite: Suite) -> Case {
        let content =
            if suite == Suite::Step { Content::Step(self.step(), None) } else { Content::Trace(self.trace(suite)) };
        let id = ["fuzz/seed-", itoa::Buffer::new().format(self.seed), "-case-", itoa::Buffer::new().format(self.made)]
            .concat();
        Case::new(id, suite, "A generated case.", content)
    }

    fn trace(&mut self, suite: Suite) -> Trace {
        let (quota, mut aim) = self.aim();
        let mut runs = Vec::with_capacity(8);
        for _ in 0..self.rng.u32(2..=7) {
            let cost = self.cost(&aim);
            let gap = if runs.is_empty() && !self.one_in(4) { 0 } else { self.gap(&aim, cost.get()) };
            let mut at = (aim.now + gap).min(LAST_TIME);
            if suite == Suite::Rewind && self.one_in(3) {
                at = aim.now.saturating_sub(gap);
            }
            // Runs of the same request: bursts, polling, denial after denial.
            let repeat = if self.one_in(5) { 1 + self.spread(5) } else { 1 } * if self.one_in(400) { 20 } else { 1 };
            // At a large quota of the user's, only a long burst reaches an empty bucket.
            let drains = !self.quotas.is_empty() && cost.get() == 1.0 && !suite.waits() && self.rng.bool();
            let repeat = if drains { (aim.balance_at(at) as u64).min(LONGEST_DRAIN) + 2 } else { repeat };
            let every = if repeat > 1 && !drains {
                self.gap(&aim, 0.0).min((LAST_TIME - at) / repeat / aim.grain * aim.grain)
            } else {
                0
            };
            let grain = if at + repeat * every > FINE_TIMES_END { SECOND_US } else { 1 };
            let (at, every) = (at.next_multiple_of(grain), every / grain * grain);
            let action = match suite {
                Suite::Race if self.rng.bool() => Action::Race { cost, callers: self.rng.u32(2..=8) },
                Suite::Retune if self.one_in(3) => Action::Retune(self.quota(aim.whole)),
                _ if suite.waits() => self.waiter(suite, &aim, cost, at),
                _ => Action::Take(cost),
            };
            let repeat =
                if matches!(action, Action::Take(_) | Action::Acquire { cancel_at: None, .. }) { repeat } else { 1 };
            (0..repeat).for_each(|index| aim.follow(at + index * every, action));
            let key = (suite == Suite::Keys).then(|| self.pick(&["a", "b", "A", "a:b"]).to_owned());
            let every = Nanos(if repeat > 1 { every * 1000 } else { 0 });
            runs.push(StepRun { repeat: repeat as u32, every, key, ..StepRun::once(at * 1000, action) });
            if suite != Suite::Rewind && aim.now >= LAST_TIME {
                break;
            }
        }
        Trace { quota, epoch_s: self.pick(&Trace::EPOCHS), runs }
    }
}

impl Aim {
    fn balance_at(&self, at: u64) -> f64 {
        self.capacity.min(self.balance + at.saturating_sub(self.now) as f64 * self.rate / SECOND_US as f64)
    }

    fn follow(&mut self, at: u64, action: Action) {
        self.balance = self.balance_at(at);
        self.now = self.now.max(at);
        match action {
            Action::Retune(quota) => {
                (self.capacity, self.rate) = (quota.capacity.get(), quota.refill_rate.per_second())
            }
            Action::Take(cost) | Action::Race { cost, .. } if cost.get() <= self.balance + 1e-9 => {
                self.balance -= cost.get()
            }
            Action::Acquire { cost, .. } => self.balance -= cost.get(),
            _ => {}
        }
    }
}

impl Iterator for Generator {
    type Item = Case;

    fn next(&mut self) -> Option<Case> {
        self.made += 1;
        (0..if self.suites.is_empty() { 0 } else { DRAWS }).find_map(|_| {
            let suite = self.suites[self.rng.u32(..self.suites.len() as u32) as usize];
            let case = self.case(suite);
            let can_wait = !suite.waits() || case.trace().is_some_and(|trace| trace.check(suite).is_ok());
            (can_wait && outside_traits(&case, &self.traits).is_none()).then_some(case)
        })
    }
}
