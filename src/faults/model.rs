//! One bucket in doubles, worked in stages. A fault is a change to its state after some stage.

use super::distortion::{Bend, Bent};
use super::state::{SECOND, Stage, State, Tweak, ceil_to, floor_to};
use super::windows::{Admissions, Window};
use crate::core::{Action, Answer, Input, Positive, Quota, Rate, Refill, Remaining, Starts, Traits};
use crate::corpus::{Breakage, Case, Content, Reply, Suite, Trace};

/// A limiter with some traits and some faults.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) traits: Traits,
    changes: [Vec<Change>; Stage::Cancel as usize + 1],
    /// If it counts requests in a window, and is no bucket at all.
    pub(super) window: Option<Window>,
}

#[derive(Clone, Copy, Debug)]
enum Change {
    Tweak(fn(&mut State)),
    Bend(Bent, Bend),
}

impl Model {
    /// A correct limiter that behaves as these traits say.
    pub fn correct(traits: Traits) -> Self {
        Self { traits, changes: Default::default(), window: None }
    }

    pub(super) fn with(mut self, tweaks: &[Tweak]) -> Self {
        for &(stage, tweak) in tweaks {
            self.changes[stage as usize].push(Change::Tweak(tweak));
        }
        self
    }

    pub(super) fn bent(mut self, places: &[(Stage, Bent)], bend: Bend) -> Self {
        for &(stage, place) in places {
            self.changes[stage as usize].push(Change::Bend(place, bend));
        }
        self
    }

    /// Its reply, with every output.
    pub fn reply(&self, case: &Case) -> Reply {
        if matches!(case.content, Content::Validation(..)) && !self.setup(State::default()).accepts_invalid {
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

    /// Whether it throws as soon as it has the case's settings.
    pub(super) fn throws(&self, case: &Case) -> bool {
        let mut throws = false;
        let retunes = case.suite == Suite::Retune;
        self.play(
            case,
            |_| None,
            |_, state| {
                throws |= state.throws;
                retunes
            },
        );
        throws
    }

    /// Hands `visit` each answer until it returns false. On a tie within noise, step `i` takes the verdict `lead(i)`.
    pub(super) fn play(
        &self,
        case: &Case,
        lead: impl Fn(usize) -> Option<bool>,
        mut visit: impl FnMut(Answer, &State) -> bool,
    ) {
        match &case.content {
            Content::Validation(..) => drop(visit(true.into(), &State::default())),
            Content::Step(input, _) => {
                let mut state = self.preset(input);
                visit(self.take(&mut state, input.elapsed.get() * SECOND, input.request_count.get(), lead(0)), &state);
            }
            Content::Trace(trace) if case.suite.waits() => {
                self.serve_waiters(trace, case.suite).iter().all(|(answer, state)| visit(*answer, state));
            }
            Content::Trace(trace) => self.play_trace(trace, lead, visit),
        }
    }

    fn play_trace(
        &self,
        trace: &Trace,
        lead: impl Fn(usize) -> Option<bool>,
        mut visit: impl FnMut(Answer, &State) -> bool,
    ) {
        let new = self.new_bucket(trace);
        let (mut shared, mut keys, mut wipes) = (new, 0, 0);
        let mut steps =
            trace.replay((new, None, Admissions::default()), |(own, wipes_seen, admissions), index, step| {
                if wipes_seen.replace(wipes) != Some(wipes) {
                    (*own, keys) = (new, keys + 1);
                }
                if new.most_keys > 0 && keys > new.most_keys {
                    (keys, wipes) = (0, wipes + 1);
                }
                let (state, now) = (if new.shares_keys { &mut shared } else { own }, step.at_ns as f64);
                if let Some(window) = self.window {
                    admissions.set_balance(window, state, now);
                }
                let answer = match step.action {
                    Action::Take(cost) | Action::Acquire { cost, .. } => self.take(state, now, cost.get(), lead(index)),
                    Action::Race { cost, callers } => self.race(state, now, cost.get(), callers),
                    Action::Retune(quota) => self.retune(state, now, quota),
                };
                if self.window.is_some() {
                    admissions.record(state, step.action, &answer);
                }
                visit(answer, state)
            });
        steps.all(|go_on| go_on);
    }

    pub(super) fn new_bucket(&self, trace: &Trace) -> State {
        let tokens = if self.traits.starts == Starts::Empty { 0.0 } else { trace.quota.capacity.get() };
        let mut new = State { epoch: trace.epoch_s as f64 * SECOND, tokens, ..State::default() };
        new.set_quota(trace.quota);
        let new = self.setup(new);
        State { wrong_start: Some(new.tokens).filter(|&held| held != tokens), ..new }
    }

    fn setup(&self, mut state: State) -> State {
        state.lends = self.traits.lends;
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
    pub(super) fn after(&self, stage: Stage, state: &mut State) {
        for change in &self.changes[stage as usize] {
            match *change {
                Change::Tweak(tweak) => tweak(state),
                Change::Bend(place, bend) => bend.apply(place, state),
            }
        }
    }

    pub(super) fn refill(&self, b: &mut State, now: f64, cost: f64) {
        let clock_tick = self.traits.clock_resolution_ns.filter(|&tick| tick > 1);
        (b.now, b.cost) = (clock_tick.map_or(now, |tick| floor_to(now, tick as f64)), cost);
        self.after(Stage::Request, b);
        if b.expires_at.take_if(|&mut at| b.now > at).is_some() {
            b.expire_after(0.0);
            b.tokens = b.wrong_start.unwrap_or(b.capacity);
        }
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

    pub(super) fn take(&self, b: &mut State, now: f64, cost: f64, lead: Option<bool>) -> Answer {
        self.refill(b, now, cost);
        b.allowed = b.available + 1e-11 >= b.needed();
        self.after(Stage::Decide, b);
        if let Some(allowed) = lead.filter(|_| (b.available - b.needed()).abs() <= b.noise().min(0.01)) {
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
        b.can_satisfy = b.allowed || (b.rate > 0.0 && b.needed() <= b.capacity);
        b.wait = if b.allowed || !b.can_satisfy { 0.0 } else { self.time_to_earn(b, b.needed() - b.available) };
        b.reset = if b.rate > 0.0 { self.time_to_earn(b, b.capacity - b.left) } else { 0.0 };
        self.after(Stage::Report, b);
        let unit = if self.traits.remaining == Remaining::Floor {
            Some(1.0)
        } else {
            self.traits.balance_resolution.map(Positive::get)
        };
        let shown = |tokens: f64| unit.map_or(tokens, |unit| floor_to(tokens + 1e-11, unit));
        b.remaining = shown(b.remaining);
        if b.wait_unit > 0.0 {
            (b.wait, b.reset) = (ceil_to(b.wait, b.wait_unit), ceil_to(b.reset, b.wait_unit));
        }
        (b.consumed, b.deficit) = if b.allowed { (b.cost, 0.0) } else { (0.0, b.needed() - shown(b.available)) };
        self.after(Stage::Round, b);
        Answer {
            allowed: Some(b.allowed),
            tokens_available: Some(shown(b.available)),
            tokens_remaining: Some(b.remaining),
            tokens_consumed: Some(b.consumed),
            deficit: Some(b.deficit),
            wait_seconds: Some(b.wait),
            can_satisfy: Some(b.can_satisfy),
            reset_seconds: Some(b.reset),
            ..Answer::default()
        }
    }

    fn time_to_earn(&self, b: &State, tokens: f64) -> f64 {
        let time = tokens.max(0.0) / b.rate;
        if time == 0.0 || self.traits.refill == Refill::Continuous {
            return time;
        }
        let tick = if self.traits.refill == Refill::Interval { b.period } else { 1.0 / b.rate };
        (ceil_to(time, tick) - ((b.now - b.stamp) / SECOND).clamp(0.0, tick)).max(0.0)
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
        (b.old_rate, b.old_capacity) = (b.rate, b.capacity);
        b.set_quota(quota);
        (b.left, b.next_stamp) = (b.available.min(b.capacity), b.next_stamp.max(b.now));
        self.after(Stage::Retune, b);
        (b.tokens, b.stamp) = (b.left, b.next_stamp);
        Answer::default()
    }
}
