//! One bucket in doubles, worked in stages. A fault is a change to its state after some stage.

use crate::core::{Action, Answer, Input, Quota, Rate, Refill, Remaining, Tokens, TokensPerSecond, Traits};
use crate::corpus::{Breakage, Case, Reply, Scenario, Trace};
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
    /// `remaining`, `wait`, `can_satisfy`.
    Report,
    /// The same three, rounded as the traits say.
    Round,
    /// In place of `Decide` and what follows: `capacity`, `rate`, `left`.
    Retune,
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
    pub epoch: f64,
    /// The declared wait resolution in seconds, or 0.
    pub wait_unit: f64,
    pub shares_keys: bool,
    pub loses_updates: bool,
    pub accepts_invalid: bool,
    pub throws: bool,
    // Kept between requests.
    pub tokens: f64,
    pub stamp: f64,
    /// When it was first and last written to. `None` for a new bucket.
    pub written: Option<(f64, f64)>,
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
}

impl State {
    pub fn fill_time(&self) -> f64 {
        self.capacity / self.rate
    }

    /// How far a correct limiter's balance may be from this one.
    pub fn noise(&self) -> f64 {
        balance_noise(Tokens(self.capacity), TokensPerSecond(self.rate)).0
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

    /// Rounds the wait down to a multiple of `unit`.
    pub fn cut_wait_to(&mut self, unit: f64) {
        let cut = floor_to(self.wait, unit);
        (self.wait, self.wait_slip) = (cut, if cut > 0.0 && self.wait - cut < 1e-5 { unit } else { 0.0 });
    }

    fn set_quota(&mut self, quota: Quota) {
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

/// A limiter with some traits and some faults.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) traits: Traits,
    tweaks: [Vec<fn(&mut State)>; Stage::Retune as usize + 1],
}

impl Model {
    /// A correct limiter that behaves as these traits say.
    pub fn correct(traits: Traits) -> Self {
        Self { traits, tweaks: Default::default() }
    }

    pub(super) fn with(mut self, tweaks: &[Tweak]) -> Self {
        for &(stage, tweak) in tweaks {
            self.tweaks[stage as usize].push(tweak);
        }
        self
    }

    /// Its reply, with every output.
    pub fn reply(&self, case: &Case) -> Reply {
        if matches!(case.scenario, Scenario::Validation(..)) && !self.setup(State::default()).accepts_invalid {
            return Reply::exact(case);
        }
        let (mut answers, mut throws) = (Vec::new(), false);
        let keep = |answer, state: &State| {
            answers.push(answer);
            throws |= state.throws;
            true
        };
        self.play(case, |_| None, keep);
        if throws { Reply::broken(Breakage::Error, "it threw an error") } else { Reply::Answers(answers) }
    }

    /// Hands `visit` each answer until it returns false. On a tie within noise, step `i` takes the verdict `lead(i)`.
    pub(super) fn play(
        &self,
        case: &Case,
        lead: impl Fn(usize) -> Option<bool>,
        mut visit: impl FnMut(Answer, &State) -> bool,
    ) {
        match &case.scenario {
            Scenario::Validation(..) => drop(visit(true.into(), &State::default())),
            Scenario::Step(input, _) => {
                let mut state = self.preset(input);
                visit(self.take(&mut state, input.elapsed.get() * SECOND, input.request_count.get(), lead(0)), &state);
            }
            Scenario::Trace(trace) => self.play_trace(trace, lead, visit),
        }
    }

    fn play_trace(
        &self,
        trace: &Trace,
        lead: impl Fn(usize) -> Option<bool>,
        mut visit: impl FnMut(Answer, &State) -> bool,
    ) {
        let mut new =
            State { epoch: trace.epoch_s as f64 * SECOND, tokens: trace.quota.capacity.get(), ..State::default() };
        new.set_quota(trace.quota);
        let new = self.setup(new);
        let mut shared = new;
        let mut steps = trace.replay(new, |own, index, step| {
            let (state, now) = (if new.shares_keys { &mut shared } else { own }, step.at_ns as f64);
            let answer = match step.action {
                Action::Take(cost) => self.take(state, now, cost.get(), lead(index)),
                Action::Race { cost, callers } => self.race(state, now, cost.get(), callers),
                Action::Retune(quota) => self.retune(state, now, quota),
            };
            visit(answer, state)
        });
        steps.all(|go_on| go_on);
    }

    fn setup(&self, mut state: State) -> State {
        state.wait_unit = self.traits.wait_resolution_ns.unwrap_or(0) as f64 / SECOND;
        self.after(Stage::Setup, &mut state);
        state
    }

    fn preset(&self, input: &Input) -> State {
        let (capacity, rate) = (input.capacity.get(), input.refill_rate.get());
        let batch = Rate::from_per_second(input.refill_rate).map(|rate| (rate.tokens() as f64, rate.period_s() as f64));
        let (batch, period) = batch.unwrap_or((rate, 1.0));
        let new = self.setup(State { capacity, rate, batch, period, ..State::default() });
        State { tokens: input.tokens.get(), written: Some((0.0, 0.0)), ..new }
    }

    #[inline]
    fn after(&self, stage: Stage, state: &mut State) {
        self.tweaks[stage as usize].iter().for_each(|tweak| tweak(state));
    }

    fn refill(&self, b: &mut State, now: f64, cost: f64) {
        let clock_tick = self.traits.clock_resolution_ns.filter(|&tick| tick > 1);
        (b.now, b.cost) = (clock_tick.map_or(now, |tick| floor_to(now, tick as f64)), cost);
        self.after(Stage::Request, b);
        b.elapsed = (b.now - b.stamp).max(0.0);
        match self.traits.refill {
            Refill::Interval => b.elapsed = floor_to(b.elapsed, b.period * SECOND),
            // After a million ticks, doubles no longer tell where in a tick the clock is.
            Refill::Ticked if b.rate > 0.0 && b.elapsed * b.rate < 1e6 * SECOND => {
                b.elapsed = floor_to(b.elapsed, SECOND / b.rate)
            }
            _ => {}
        }
        b.next_stamp = (b.stamp + b.elapsed).min(b.now.max(b.stamp));
        self.after(Stage::Elapse, b);
        b.earned = b.elapsed * b.rate / SECOND;
        self.after(Stage::Earn, b);
        b.available = b.capacity.min(b.tokens + b.earned);
        self.after(Stage::Cap, b);
    }

    fn take(&self, b: &mut State, now: f64, cost: f64, lead: Option<bool>) -> Answer {
        self.refill(b, now, cost);
        b.allowed = b.available + 1e-11 >= b.cost;
        self.after(Stage::Decide, b);
        if let Some(allowed) = lead.filter(|_| (b.available - b.cost).abs() <= b.noise().min(0.01)) {
            b.allowed = allowed;
        }
        (b.left, b.writes) = (if b.allowed { b.available - b.cost } else { b.available }, true);
        b.remaining = b.left;
        self.after(Stage::Charge, b);
        (b.tokens, b.stamp) = (b.left, b.next_stamp);
        if b.writes {
            b.written = Some((b.written.map_or(b.now, |(first, _)| first), b.now));
        }
        self.report(b)
    }

    fn report(&self, b: &mut State) -> Answer {
        b.can_satisfy = b.allowed || (b.rate > 0.0 && b.cost <= b.capacity);
        b.wait = if b.allowed || !b.can_satisfy { 0.0 } else { (b.cost - b.available).max(0.0) / b.rate };
        if b.wait > 0.0 && self.traits.refill != Refill::Continuous {
            let tick = if self.traits.refill == Refill::Interval { b.period } else { 1.0 / b.rate };
            b.wait = ceil_to(b.wait, tick) - ((b.now - b.stamp) / SECOND).clamp(0.0, tick);
        }
        self.after(Stage::Report, b);
        let shown =
            |tokens: f64| if self.traits.remaining == Remaining::Floor { floor_to(tokens, 1.0) } else { tokens };
        b.remaining = shown(b.remaining);
        if b.wait_unit > 0.0 {
            b.wait = ceil_to(b.wait, b.wait_unit);
        }
        self.after(Stage::Round, b);
        Answer {
            allowed: Some(b.allowed),
            admitted: None,
            tokens_available: Some(shown(b.available)),
            tokens_remaining: Some(b.remaining),
            tokens_consumed: Some(if b.allowed { b.cost } else { 0.0 }),
            deficit: Some(if b.allowed { 0.0 } else { b.cost - shown(b.available) }),
            wait_seconds: Some(b.wait),
            can_satisfy: Some(b.can_satisfy),
        }
    }

    fn race(&self, b: &mut State, now: f64, cost: f64, callers: u32) -> Answer {
        let before = *b;
        let caller = |_: &u32| {
            if b.loses_updates {
                *b = before;
            }
            self.take(b, now, cost, None).allowed == Some(true)
        };
        Answer { admitted: Some((0..callers).filter(caller).count() as u32), ..Answer::default() }
    }

    fn retune(&self, b: &mut State, now: f64, quota: Quota) -> Answer {
        self.refill(b, now, 0.0);
        b.old_rate = b.rate;
        b.set_quota(quota);
        (b.left, b.next_stamp) = (b.available.min(b.capacity), b.next_stamp.max(b.now));
        self.after(Stage::Retune, b);
        (b.tokens, b.stamp) = (b.left, b.next_stamp);
        Answer::default()
    }
}
