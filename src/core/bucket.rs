//! A bucket over many requests.

use super::answer::{Answer, Verdict};
use super::exact::Exact;
use super::input::Positive;
use super::outcome::Outcome;
use super::quota::{Action, Quota};
use super::rule::{self, Carry};
use super::time::Nanos;

/// A bucket that keeps its balance exactly from request to request. The caller supplies the time.
#[derive(Clone, Debug)]
pub struct Bucket {
    capacity: Exact,
    rate: Exact,
    balance: Exact,
    now_ns: u64,
}

impl Bucket {
    /// A full bucket at time 0. `rate` is in tokens a second.
    pub fn new(capacity: Exact, rate: Exact) -> Self {
        Self { balance: capacity.clone(), capacity, rate, now_ns: 0 }
    }

    pub fn full(quota: Quota) -> Self {
        Self::new(quota.capacity.into(), quota.refill_rate.exact())
    }

    pub fn balance(&self) -> &Exact {
        &self.balance
    }

    /// The latest time that it has seen.
    pub fn now_ns(&self) -> u64 {
        self.now_ns
    }

    /// Refills up to `at_ns`. An earlier time than the latest seen changes nothing.
    pub fn advance_to(&mut self, at_ns: u64) {
        if at_ns > self.now_ns {
            self.refill(&Exact::from_nanos(at_ns - self.now_ns));
            self.now_ns = at_ns;
        }
    }

    /// Takes `cost` if the balance covers it, and gives the whole answer.
    pub fn take(&mut self, cost: Positive) -> Outcome {
        let (outcome, balance) = rule::spend(&self.balance, cost, &self.rate, &self.capacity, Carry::Exact);
        self.balance = balance;
        outcome
    }

    /// Does what a step asks, and gives the whole answer.
    pub fn act(&mut self, action: Action) -> Answer {
        match action {
            Action::Take(cost) => {
                let answer = Answer::from(self.take(cost));
                Answer { reset_seconds: self.time_until(&self.capacity).map(|time| time.up()), ..answer }
            }
            Action::Acquire { cost, cancel_at } => {
                let due = self.due(&cost.into()).filter(|&due| cancel_at.is_none_or(|cancel_at| due <= cancel_at));
                self.advance_to(due.or(cancel_at).unwrap_or_default().0);
                let granted = due.filter(|_| self.try_take(&cost.into()));
                Answer { granted_ns: granted.map(|at| at.0 as f64), ..Answer::default() }
            }
            Action::Race { cost, callers } => {
                let admitted = (0..callers).filter(|_| self.try_take(&cost.into())).count();
                Answer { admitted: Some(admitted as u32), ..Answer::default() }
            }
            Action::Retune(quota) => {
                self.retune(quota.capacity.into(), quota.refill_rate.exact());
                Answer::default()
            }
        }
    }

    /// The first whole nanosecond at which it holds `tokens`, if that ever comes.
    pub fn due(&self, tokens: &Exact) -> Option<Nanos> {
        let nanos = (&self.time_until(tokens)? / &Exact::from_nanos(1)).up().ceil();
        self.now_ns.checked_add(nanos as u64).map(Nanos)
    }

    fn time_until(&self, tokens: &Exact) -> Option<Exact> {
        let missing = tokens.saturating_sub(&self.balance);
        if missing.is_zero() {
            return Some(missing);
        }
        (!self.rate.is_zero() && *tokens <= self.capacity).then(|| &missing / &self.rate)
    }

    /// Does what a limiter that gave `answer` did, so that after a tie the balance is the one that it should have.
    pub fn follow(&mut self, action: Action, answer: &Answer) {
        match action.cost().zip(Verdict::of(answer, Some(action))) {
            Some((cost, verdict)) => {
                let spent = &Exact::from(cost) * &Exact::ratio(verdict.admitted().into(), 1);
                self.balance = self.balance.saturating_sub(&spent);
            }
            None => drop(self.act(action)),
        }
    }

    /// Takes `cost` if the balance covers it, and says only whether it did.
    pub fn try_take(&mut self, cost: &Exact) -> bool {
        rule::pay(&self.balance, cost).map(|left| self.balance = left).is_some()
    }

    /// Changes capacity and rate from now on. The balance is kept, and capped.
    pub fn retune(&mut self, capacity: Exact, rate: Exact) {
        (self.capacity, self.rate) = (capacity, rate);
        self.refill(&Exact::ZERO);
    }

    /// Adds what `elapsed` seconds earn, for a caller that keeps the time itself.
    pub fn refill(&mut self, elapsed: &Exact) {
        self.balance = rule::refill(&self.balance, elapsed, &self.rate, &self.capacity);
    }
}
