//! The one replay of a trace, and the core's way through it.

use std::collections::BTreeMap;

use super::trace::{Step, Trace};
use crate::core::{Action, Answer, Bucket, Exact, Nanos, Quota};

pub struct Played<'a> {
    pub step: Step<'a>,
    /// The quota before the step.
    pub quota: Quota,
    /// The balance after the key's last step, and the time since.
    pub before: Exact,
    pub elapsed: Nanos,
    /// The balance that the request meets, and what it leaves.
    pub balance: Exact,
    pub left: Exact,
    pub answer: Answer,
}

impl Trace {
    /// Hands `each` every step with its index and the state of its key, which starts as `new`.
    pub fn replay<'a, S: Clone, T>(
        &'a self,
        new: S,
        mut each: impl FnMut(&mut S, usize, Step<'a>) -> T,
    ) -> impl Iterator<Item = T> {
        let (mut unkeyed, mut keyed) = (new, BTreeMap::new());
        // A trace has a key on every step or on none, so `unkeyed` is still new whenever it is copied.
        self.steps().enumerate().map(move |(index, step)| match step.key {
            Some(key) => each(keyed.entry(key).or_insert_with(|| unkeyed.clone()), index, step),
            None => each(&mut unkeyed, index, step),
        })
    }

    pub fn play(&self) -> impl Iterator<Item = Played<'_>> {
        self.play_following(&[])
    }

    /// The same, but with a limiter's own answers for as long as they last.
    pub fn play_following<'a>(&'a self, answers: &'a [Answer]) -> impl Iterator<Item = Played<'a>> {
        self.replay((Bucket::full(self.quota), self.quota), |(bucket, in_force), index, step| {
            let (before, elapsed) = (bucket.balance().clone(), Nanos(step.at_ns.saturating_sub(bucket.now_ns())));
            bucket.advance_to(step.at_ns);
            let (balance, quota) = (bucket.balance().clone(), *in_force);
            let given = answers.get(index).inspect(|answer| bucket.follow(step.action, answer));
            let answer = given.copied().unwrap_or_else(|| bucket.act(step.action));
            if let Action::Retune(retuned) = step.action {
                *in_force = retuned;
            }
            Played { step, quota, before, elapsed, balance, left: bucket.balance().clone(), answer }
        })
    }
}

impl Played<'_> {
    /// How the balance came about, such as `0.5 + 0.05 s * 10/s = 1`.
    pub fn sum(&self) -> String {
        let Self { balance, before, elapsed, quota: Quota { capacity, refill_rate }, .. } = self;
        if refill_rate.tokens() == 0 {
            return format!("{balance} left, and no refill");
        }
        if elapsed.0 == 0 {
            return format!("{balance} left, and no time has passed");
        }
        let sum = match refill_rate.period_s() {
            1 => format!("{before} + {elapsed} * {}/s", refill_rate.tokens()),
            period_s => format!("{before} + {elapsed} * {}/{period_s} s", refill_rate.tokens()),
        };
        if *balance == Exact::from(*capacity) {
            format!("min({capacity}, {sum}) = {balance}")
        } else {
            format!("{sum} = {balance}")
        }
    }
}
