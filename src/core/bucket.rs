//! A bucket over many requests.

use super::decision::Outcome;
use super::exact::Exact;
use super::input::Positive;
use super::rule::{self, Carry};

/// A bucket that keeps its balance exactly from request to request. The caller supplies the time.
///
/// ```
/// use bucketproof::core::{Bucket, Exact, Positive};
///
/// let one = Positive::new(1.0).unwrap();
/// let mut bucket = Bucket::new(one.into(), Exact::ratio(1, 60));
/// assert!(bucket.take(one).allowed);
/// bucket.advance_to(45_000_000_000);
/// assert_eq!(bucket.take(one).wait_seconds, 15.0);
/// ```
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

    /// The tokens that it holds.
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
