//! Quotas that a log does fit, found by auditing a part of it again.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::Serialize;

use super::books::{Books, Entry};
use super::ledger::{Fate, Logged};
use super::rules::{CLOCK_TICK_NS, Leeway, Rules};
use crate::core::{NonNegative, Positive, Rate, number, round_to_digits};

const SAMPLE_ROWS: usize = 100_000;
/// The rates that are tried lie within this factor of the stated one.
const REACH: f64 = 128.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FittingQuota {
    pub capacity: Positive,
    /// The rate, as it would be typed.
    pub rate: String,
    #[serde(serialize_with = "number")]
    pub refill_rate: f64,
}

impl FittingQuota {
    pub(super) fn new(capacity: Positive, rate: Rate) -> Self {
        Self { capacity, rate: rate.to_string(), refill_rate: rate.per_second() }
    }
}

/// The rows around the first violation.
#[derive(Default)]
pub(super) struct Sample {
    pub rows: VecDeque<Entry>,
    since_violation: usize,
    /// The time of the first row after it.
    cut_at: Option<u64>,
}

impl Sample {
    #[inline]
    pub fn push(&mut self, entry: Entry, violated: bool) {
        self.since_violation += usize::from(violated || self.since_violation > 0);
        if self.rows.len() == SAMPLE_ROWS {
            if self.since_violation > SAMPLE_ROWS / 2 {
                self.cut_at.get_or_insert(entry.seen.at);
                return;
            }
            self.rows.pop_front();
        }
        self.rows.push_back(entry);
    }

    /// A key's violation may come to light long after it, when the sample has moved on.
    pub fn shows_violation(&self, capacity: Positive, rate: Rate, leeway: Leeway) -> bool {
        self.violations(capacity, rate, leeway) != [0, 0]
    }

    /// The least capacity at the stated rate, and the least rate at the stated capacity, if those leave no violation.
    /// Otherwise the least rate that some capacity does it with.
    pub fn fits(&self, capacity: Positive, rate: Rate, leeway: Leeway) -> Vec<FittingQuota> {
        let least_capacity = |rate: Rate| self.least_capacity(rate.per_second(), leeway);
        let is_clean = |capacity, rate| self.violations(capacity, rate, leeway) == [0, 0];
        let with_least_rate = |capacity: &dyn Fn(Rate) -> Positive| {
            let with_count = |count| Rate { count: NonNegative::new(count).unwrap_or(rate.count), ..rate };
            let is_enough = |rate| {
                least_capacity(rate).get() <= capacity(rate).get().ceil()
                    && self.violations(capacity(rate), rate, leeway)[0] == 0
            };
            let slowest = rate.count.get() / REACH;
            let (mut low, mut high) = (slowest, rate.count.get() * REACH);
            for _ in 0..14 {
                let middle = low.sqrt() * high.sqrt();
                *(if is_enough(with_count(middle)) { &mut high } else { &mut low }) = middle;
            }
            // If even the slowest is enough, the log does not tell the rate.
            (low > slowest && high.is_finite()).then_some(())?;
            let mut tidy = (2..=4)
                .flat_map(|digits| [low, high].map(|count| with_count(round_to_digits(count, digits, f64::ceil))));
            tidy.find(|&rate| is_clean(capacity(rate), rate)).map(|rate| FittingQuota::new(capacity(rate), rate))
        };
        let at_rate = Some(least_capacity(rate)).filter(|&least| is_clean(least, rate));
        let fits: Vec<_> = at_rate
            .map(|least| FittingQuota::new(least, rate))
            .into_iter()
            .chain(with_least_rate(&|_| capacity))
            .collect();
        if fits.is_empty() { with_least_rate(&least_capacity).into_iter().collect() } else { fits }
    }

    fn violations(&self, capacity: Positive, rate: Rate, leeway: Leeway) -> [u64; 2] {
        let (rules, first) = (Rules::new(capacity, rate.per_second(), leeway), self.rows[0].seen);
        let mut books = Books::new(&rules, Logged { at: 0, ..first });
        for &Entry { id, seen, .. } in &self.rows {
            books.push(&Entry { key: None, id, seen: Logged { at: seen.at - first.at, ..seen } });
        }
        books.finish(self.cut_at.map_or(u64::MAX, |cut_at| cut_at - first.at)).counts
    }

    /// A first guess, which an audit then confirms: the largest burst beyond the refill, in whole tokens.
    fn least_capacity(&self, rate: f64, leeway: Leeway) -> Positive {
        let (mut owed, mut least) = (HashMap::<usize, (u64, f64)>::default(), 1f64);
        let refill = |nanos: u64| rate * 1e-9 * nanos as f64;
        for &Entry { id, seen, .. } in self.rows.iter().filter(|entry| entry.seen.fate == Fate::Admitted) {
            let (at, owed) = owed.entry(id).or_default();
            (*at, *owed) = (seen.at, (*owed - refill(seen.at - *at)).max(0.0) + seen.cost.get());
            least = least.max(*owed - refill(leeway.window_ns + CLOCK_TICK_NS)).max(seen.cost.get());
        }
        Positive::new(least.ceil().min(f64::MAX)).expect("it is at least 1")
    }
}
