//! The exact balance at each step of a trace, and the sum behind it.

use std::collections::BTreeMap;

use crate::core::{Bucket, Exact};
use crate::corpus::{Action, Quota, Seconds, Step, Trace};
use crate::protocol::{Answer, Output};

/// One step, just before its request.
pub(crate) struct Worked<'a> {
    pub step: Step<'a>,
    pub balance: Exact,
    pub before: Exact,
    pub elapsed: Seconds,
    pub quota: Quota,
}

/// Follows the verdicts in `answers`, so that after a tie the balance is still the one that the limiter should have.
pub(crate) fn work_out<'a>(trace: &'a Trace, answers: &[Answer]) -> Vec<Worked<'a>> {
    let mut buckets: BTreeMap<_, Bucket> = BTreeMap::new();
    let mut quota = trace.quota;
    let work = |(step, answer): (Step<'a>, &Answer)| {
        let bucket = buckets.entry(step.key).or_insert_with(|| quota.bucket());
        let (before, elapsed) =
            (bucket.balance().clone(), Seconds { nanos: step.at_ns.saturating_sub(bucket.now_ns()) });
        bucket.advance_to(step.at_ns);
        let worked = Worked { step, balance: bucket.balance().clone(), before, elapsed, quota };
        if let Some(cost) = step.action.cost() {
            let admitted = answer.get(Output::Admitted).or(answer.get(Output::Allowed)).unwrap_or(0.0);
            let spent = &Exact::from(cost) * &Exact::ratio(admitted as u64, 1);
            bucket.try_take(&spent.min(worked.balance.clone()));
        } else if let Action::Retune(retuned) = step.action {
            bucket.retune(retuned.capacity.into(), retuned.refill_rate.exact());
            quota = retuned;
        }
        worked
    };
    trace.steps().zip(answers).map(work).collect()
}

impl Worked<'_> {
    /// How the balance came about, such as `0.5 + 0.05 s * 10/s = 1`.
    pub fn sum(&self) -> String {
        let Self { balance, before, elapsed, quota: Quota { capacity, refill_rate }, .. } = self;
        if refill_rate.tokens() == 0 {
            return format!("{balance} left, and no refill");
        }
        if elapsed.nanos == 0 {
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
