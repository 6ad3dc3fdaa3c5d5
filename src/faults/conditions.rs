//! What all of some failures have in common, and few other cases have.

use std::collections::HashSet;

use super::numbers::{amount, duration};
use crate::corpus::{Case, Content, Failure, Graded, Suite};

const MOST_CONDITIONS: usize = 2;
/// A condition is told if at most this share of all cases meets it, and failures would meet it by chance this seldom.
const SHARE: f64 = 0.4;
const CHANCE: f64 = 0.02;

/// A case, up to its wrong step.
#[derive(Default)]
struct Facts {
    rate: f64,
    capacity: f64,
    costs: Vec<f64>,
    /// The times between calls that are above 0, in seconds.
    gaps: Vec<f64>,
    keys: usize,
}

/// A number that a case has, and the words for needing at least so much of it.
struct Feature(fn(&Facts) -> f64, fn(f64) -> String);

#[rustfmt::skip]
const FEATURES: &[Feature] = &[
    Feature(|it| f64::from(it.rate == 0.0), |_| "at a rate of 0".to_owned()),
    Feature(|it| it.rate, |least| format!("at {} tokens a second or more", amount(least))),
    Feature(|it| if it.rate > 0.0 { 1.0 / it.rate } else { 0.0 }, |least| format!("when a token takes {} or more", duration(least))),
    Feature(|it| it.capacity, |least| format!("at a capacity of {} or more", amount(least))),
    Feature(|it| f64::from(it.costs.iter().any(|cost| cost.fract() != 0.0)), |_| "with a fractional cost".to_owned()),
    Feature(|it| f64::from(it.costs.last() > Some(&it.capacity)), |_| "for a cost above the capacity".to_owned()),
    Feature(|it| it.gaps.iter().copied().fold(0.0, f64::max), |least| format!("after {} or more without a call", duration(least))),
    Feature(|it| it.gaps.iter().map(|gap| 1.0 / gap).fold(0.0, f64::max), |least| format!("when two calls come within {}", duration(1.0 / least))),
    Feature(|it| it.keys as f64, |least| format!("with {} keys or more", amount(least))),
];

/// Each reads on from "only", and is true of the cases that ran.
pub(super) fn conditions(failures: &[&Graded<'_>], ran: &[&Graded<'_>]) -> Vec<String> {
    let suite = failures.first().map(|graded| graded.case.suite);
    let suite = suite.filter(|&suite| failures.iter().all(|graded| graded.case.suite == suite));
    let of_suite =
        suite.filter(|&suite| ran.iter().any(|graded| graded.case.suite != suite)).and_then(|suite| match suite {
            Suite::Rewind => Some("when the clock steps back"),
            Suite::Keys => Some("with several keys"),
            Suite::Retune => Some("when the settings change"),
            Suite::Race => Some("with simultaneous callers"),
            Suite::Queue => Some("when callers wait side by side"),
            Suite::Step | Suite::Validation | Suite::Trace | Suite::Acquire => None,
        });
    let peers = ran.iter().filter(|graded| of_suite.is_none() || Some(graded.case.suite) == suite);
    let peers: Vec<_> = peers.filter_map(|graded| Facts::of(graded.case, usize::MAX)).collect();
    let wrong_step =
        |graded: &Graded<'_>| if let Some(Failure::Wrong(it)) = graded.failure() { it.step + 1 } else { usize::MAX };
    let failed: Vec<_> = failures.iter().filter_map(|graded| Facts::of(graded.case, wrong_step(graded))).collect();
    let needed = |Feature(value, words): &Feature| {
        let least = failed.iter().map(value).reduce(f64::min).filter(|&least| least > 0.0)?;
        let share = peers.iter().filter(|facts| value(facts) >= least).count() as f64 / peers.len() as f64;
        let is_chance =
            share.powi(failed.len() as i32) > CHANCE && least < 100.0 * median(peers.iter().map(value)).max(1.0);
        (share <= SHARE && !is_chance).then(|| (share, words(least)))
    };
    let mut needed: Vec<_> = FEATURES.iter().filter_map(needed).collect();
    needed.sort_by(|one, other| one.0.total_cmp(&other.0));
    of_suite
        .map(str::to_owned)
        .into_iter()
        .chain(needed.into_iter().map(|(_, words)| words))
        .take(MOST_CONDITIONS)
        .collect()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or_default()
}

impl Facts {
    fn of(case: &Case, steps: usize) -> Option<Self> {
        match &case.content {
            Content::Validation(..) => None,
            Content::Step(input, _) => Some(Self {
                rate: input.refill_rate.get(),
                capacity: input.capacity.get(),
                costs: vec![input.request_count.get()],
                gaps: [input.elapsed.get()].into_iter().filter(|&gap| gap > 0.0).collect(),
                keys: 0,
            }),
            Content::Trace(trace) => {
                let steps = trace.steps().take(steps);
                let times = || steps.clone().map(|step| step.at_ns);
                let gaps = times()
                    .zip([0].into_iter().chain(times()))
                    .map(|(at, before)| at.saturating_sub(before) as f64 / 1e9);
                Some(Self {
                    rate: trace.quotas().map(|quota| quota.refill_rate.per_second()).fold(f64::INFINITY, f64::min),
                    capacity: trace.quota.capacity.get(),
                    costs: steps.clone().filter_map(|step| Some(step.action.cost()?.get())).collect(),
                    gaps: gaps.filter(|&gap| gap > 0.0).collect(),
                    keys: steps.clone().filter_map(|step| step.key).collect::<HashSet<_>>().len(),
                })
            }
        }
    }
}
