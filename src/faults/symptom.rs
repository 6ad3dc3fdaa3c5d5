//! What a limiter was seen to do wrong. No model has a part in it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::conditions::conditions;
use super::harm::Harm;
use super::measuring::Measurement;
use super::numbers::{duration, tokens};
use crate::core::{Output, decide};
use crate::corpus::{Content, Failure, Grade, Graded, Suite};
use crate::grade::Mismatch;
use crate::text::excerpt;

/// The exact balance is worked out for no more failures than this, of those that go wrong soonest.
const WEIGHED: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Symptom {
    #[serde(skip)]
    pub kind: Harm,
    /// Such as `lets too much through`.
    pub harm: &'static str,
    /// A sentence for each thing that was measured.
    pub measured: Vec<String>,
    /// What every one of its failures needs, such as `at a rate of 0`.
    pub conditions: Vec<String>,
    /// The ids of the cases in which it is the worst harm.
    pub cases: Vec<String>,
}

impl Symptom {
    pub(super) fn new(kind: Harm, measured: Vec<String>, failures: &[&Graded<'_>]) -> Self {
        let cases = failures.iter().map(|graded| graded.case.id.clone()).collect();
        Self { kind, harm: kind.headline(), measured, conditions: Vec::new(), cases }
    }

    /// All that it says, a sentence at a time.
    pub fn sentences(&self) -> Vec<String> {
        let conditions =
            (!self.conditions.is_empty()).then(|| format!("Seen only {}.", self.conditions.join(", and only ")));
        self.measured.iter().cloned().chain(conditions).collect()
    }
}

/// The failures with each kind of harm, the worst first.
pub(super) fn by_harm<'a>(results: &'a [Graded<'a>]) -> Vec<(Harm, Vec<&'a Graded<'a>>)> {
    let mut by_harm: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (graded, failure) in results.iter().filter_map(|graded| Some((graded, graded.failure()?))) {
        by_harm.entry(Harm::of(failure)).or_default().push(graded);
    }
    let mut by_harm = Vec::from_iter(by_harm);
    by_harm.sort_by_key(|(harm, failures)| Reverse((harm.rank(), failures.len())));
    by_harm
}

pub(super) fn symptoms(results: &[Graded<'_>], measurements: &[Measurement]) -> Vec<Symptom> {
    let ran: Vec<_> = results.iter().filter(|graded| !matches!(graded.grade, Grade::Skip(_))).collect();
    let symptom = |(kind, failures): (Harm, Vec<&Graded<'_>>)| {
        let mut measured: Vec<_> = measurements.iter().filter(|it| it.harm == kind).map(|it| it.text.clone()).collect();
        if measured.is_empty() {
            measured.push(from_answers(kind, &failures));
        }
        Symptom { conditions: conditions(&failures, &ran), ..Symptom::new(kind, measured, &failures) }
    };
    by_harm(results).into_iter().map(symptom).collect()
}

fn from_answers(kind: Harm, failures: &[&Graded<'_>]) -> String {
    let mut wrong: Vec<_> = failures
        .iter()
        .filter_map(|graded| {
            if let Some(Failure::Wrong(mismatch)) = graded.failure() { Some((*graded, mismatch)) } else { None }
        })
        .collect();
    wrong.sort_by_key(|(_, mismatch)| mismatch.step);
    let Some(&(_, first)) = wrong.first() else {
        let problem = failures[0].failure().map(Failure::to_string).unwrap_or_default();
        let what = if kind == Harm::Breaks { "It gives no usable answer" } else { "It judges input wrongly" };
        return format!(
            "{what}, as in {}: {}",
            failures[0].case.id,
            excerpt(problem.lines().next().unwrap_or_default())
        );
    };
    let misses =
        |scale: f64| wrong.iter().map(move |(_, it)| (it.got - it.accepted.high).max(it.accepted.low - it.got) * scale);
    let is_high = first.got > first.accepted.high;
    let either = |high: &'static str, low: &'static str| if is_high { high } else { low };
    match first.output {
        Output::Allowed | Output::Admitted => verdicts(&wrong, is_high),
        Output::CanSatisfy if is_high => "It says that a wait will do for a request that can never pass.".to_owned(),
        Output::CanSatisfy => "It says that a request can never pass, though it can.".to_owned(),
        Output::GrantedNs if misses(1.0).all(f64::is_infinite) => {
            either("A caller that waits is never served.", "A caller is served after it was cancelled.").to_owned()
        }
        Output::GrantedNs => {
            format!("Callers that wait are served too {}, {}.", either("late", "early"), by(misses(1e-9), duration))
        }
        Output::WaitSeconds => {
            let outcome = either("loses time", "is denied again");
            format!(
                "Its waits are too {}, {}. A client that obeys them {outcome}.",
                either("long", "short"),
                by(misses(1.0), duration)
            )
        }
        Output::ResetSeconds => {
            format!("Its reset_seconds is too {}, {}.", either("long", "short"), by(misses(1.0), duration))
        }
        output => format!("Its {output} is too {}, {}.", either("high", "low"), by(misses(1.0), tokens)),
    }
}

fn verdicts(wrong: &[(&Graded<'_>, &Mismatch)], allows: bool) -> String {
    if let Some((_, Mismatch { got, accepted, .. })) = wrong.iter().find(|(_, it)| it.output == Output::Admitted)
        && wrong.iter().all(|(graded, _)| graded.case.suite == Suite::Race)
    {
        return format!("It admits {got} simultaneous callers where there are tokens for {}.", accepted.describe(*got));
    }
    let singly = wrong.iter().filter(|(_, mismatch)| mismatch.output == Output::Allowed).take(WEIGHED);
    let margins: Vec<_> = singly.filter_map(|(graded, mismatch)| margin(graded, mismatch.step)).collect();
    let amounts = by(margins.iter().map(|(tokens, _)| *tokens), tokens);
    let longest = margins.iter().map(|(tokens, rate)| tokens / rate).fold(0.0, f64::max);
    match (allows, margins.len() == wrong.len()) {
        (true, true) if longest < 1e-3 => {
            format!("It allows requests before their tokens are there, but at most {} early.", duration(longest))
        }
        (true, _) => format!("It allows requests that exceed the balance, {amounts}."),
        (false, true) if margins.iter().all(|(tokens, _)| *tokens == 0.0) => {
            "It denies requests for exactly the balance.".to_owned()
        }
        (false, _) => format!("It denies requests although the balance covers them, {amounts}."),
    }
}

/// How far the balance was from what the request needed, and the rate.
fn margin(graded: &Graded<'_>, step: usize) -> Option<(f64, f64)> {
    let (balance, cost, rate) = match &graded.case.content {
        Content::Step(input, _) => {
            (decide(*input).outcome.tokens_available, input.request_count.get(), input.refill_rate.get())
        }
        _ => {
            let played = graded.case.trace()?.play_following(graded.reply.answers(), graded.design).nth(step)?;
            (played.balance.down(), played.needed()?.down(), played.quota.refill_rate.per_second())
        }
    };
    Some(((balance - cost).abs(), rate))
}

/// Such as `typically by 2 s, and by as much as 9 s`.
fn by(values: impl Iterator<Item = f64>, shown: fn(f64) -> String) -> String {
    let mut values: Vec<_> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    match (values.get(values.len() / 2), values.last()) {
        (Some(&median), Some(&most)) if median < most * 0.9 => {
            format!("typically by {}, and by as much as {}", shown(median), shown(most))
        }
        (_, Some(&most)) if values[0] < most * 0.9 => format!("by up to {}", shown(most)),
        (_, Some(&most)) => format!("by about {}", shown(most)),
        _ => "by no finite amount".to_owned(),
    }
}
