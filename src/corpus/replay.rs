//! The one replay of a trace, and the core's way through it.

use std::collections::BTreeMap;

use super::trace::{Step, Trace};
use crate::core::{Action, Answer, Bucket, Exact, Nanos, Positive, Quota, Starts, Traits};

/// The traits that change what the balance is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Design {
    starts_empty: bool,
    lends: bool,
}

impl From<&Traits> for Design {
    fn from(traits: &Traits) -> Self {
        Self { starts_empty: traits.starts == Starts::Empty, lends: traits.lends }
    }
}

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
    /// For a limiter that lends: the three balances are too high by this, since an exact number cannot be negative.
    credit: Option<Exact>,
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
        self.play_following(&[], Design::default())
    }

    /// The same, but with a limiter's own design, and its answers for as long as they last.
    pub fn play_following<'a>(&'a self, answers: &'a [Answer], design: Design) -> impl Iterator<Item = Played<'a>> {
        let credit = design.lends.then(|| self.costs().map(Exact::from).max().unwrap_or(Exact::ZERO));
        let lifted = |capacity: Positive| &Exact::from(capacity) + credit.as_ref().unwrap_or(&Exact::ZERO);
        let mut new = Bucket::new(lifted(self.quota.capacity), self.quota.refill_rate.exact());
        if design.starts_empty {
            new.try_take(&self.quota.capacity.into());
        }
        self.replay((new, self.quota), move |(bucket, in_force), index, step| {
            let (before, elapsed) = (bucket.balance().clone(), Nanos(step.at_ns.saturating_sub(bucket.now_ns())));
            bucket.advance_to(step.at_ns);
            let (balance, quota) = (bucket.balance().clone(), *in_force);
            let answer = match (step.action, answers.get(index)) {
                (Action::Retune(retuned), _) => {
                    bucket.retune(
                        &Exact::from(retuned.capacity) + credit.as_ref().unwrap_or(&Exact::ZERO),
                        retuned.refill_rate.exact(),
                    );
                    *in_force = retuned;
                    Answer::default()
                }
                (action, Some(&given)) => {
                    bucket.follow(action, &given);
                    given
                }
                (action, None) => bucket.act(action),
            };
            Played {
                step,
                quota,
                before,
                elapsed,
                balance,
                left: bucket.balance().clone(),
                answer,
                credit: credit.clone(),
            }
        })
    }
}

impl Played<'_> {
    /// One of its balances as text, which for a debt is negative.
    pub fn shown(&self, balance: &Exact) -> String {
        match &self.credit {
            Some(credit) if credit > balance => format!("-{}", credit.saturating_sub(balance)),
            Some(credit) => balance.saturating_sub(credit).to_string(),
            None => balance.to_string(),
        }
    }

    /// The least balance at which the step's request passes.
    pub fn needed(&self) -> Option<Exact> {
        self.credit.clone().or(self.step.action.cost().map(Exact::from))
    }

    /// Whether the balance is enough for the step's request.
    pub fn is_covered(&self) -> bool {
        self.needed().is_some_and(|needed| self.balance >= needed)
    }

    /// How the balance came about, such as `0.5 + 0.05 s * 10/s = 1`.
    pub fn sum(&self) -> String {
        let Self { elapsed, quota: Quota { capacity, refill_rate }, .. } = self;
        let (balance, before) = (self.shown(&self.balance), self.shown(&self.before));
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
        if balance == Exact::from(*capacity).to_string() {
            format!("min({capacity}, {sum}) = {balance}")
        } else {
            format!("{sum} = {balance}")
        }
    }
}
