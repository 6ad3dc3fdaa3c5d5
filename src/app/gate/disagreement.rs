//! Cases that implementations pass, and yet decide differently: one has a coarse clock, or a tie is inexact.

use std::collections::HashMap;

use serde::Serialize;

use super::Tested;
use crate::core::{Nanos, Verdict};
use crate::corpus::{Grade, Graded};

/// The first step of a case at which implementations that pass it part ways.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Disagreement {
    pub case: String,
    /// The step, from 1.
    pub step: usize,
    /// The time of that step in a trace, as text.
    #[serde(skip)]
    pub time: Option<String>,
    /// What each implementation that passed decided.
    pub said: Vec<Said>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Said {
    /// `allow`, `deny`, or in a race `admit N`.
    pub decision: String,
    pub implementations: Vec<String>,
}

pub(super) fn disagreements(tested: &[Tested<'_>]) -> Vec<Disagreement> {
    if tested.len() < 2 {
        return Vec::new();
    }
    // Implementations may have different cases, so these are matched by id, in the order first seen.
    let (mut places, mut by_case) = (HashMap::new(), Vec::<Vec<_>>::new());
    // A service gets its requests at other times than the case's.
    for tested in tested.iter().filter(|tested| !tested.implementation.source.is_service()) {
        for graded in tested.results() {
            let place = *places.entry(&graded.case.id).or_insert(by_case.len());
            by_case.resize_with(by_case.len().max(place + 1), Vec::new);
            by_case[place].extend((graded.grade == Grade::Pass).then_some((tested.name.as_str(), graded)));
        }
    }
    by_case.iter().filter_map(|passed| first_split(passed)).collect()
}

fn first_split(passed: &[(&str, &Graded<'_>)]) -> Option<Disagreement> {
    let ((_, first), others) = passed.split_first()?;
    let mut steps = first.case.trace().map(|trace| trace.steps());
    (0..first.reply.answers().len()).find_map(|index| {
        let step = steps.as_mut().and_then(Iterator::next);
        let decide = |graded: &Graded<'_>| Verdict::of(&graded.reply.answers()[index], step.map(|step| step.action));
        if others.iter().all(|(_, other)| decide(other) == decide(first)) {
            return None;
        }
        let mut said: Vec<Said> = Vec::new();
        for &(name, graded) in passed {
            let decision = decide(graded)?.to_string();
            match said.iter_mut().find(|side| side.decision == decision) {
                Some(side) => side.implementations.push(name.to_owned()),
                None => said.push(Said { decision, implementations: vec![name.to_owned()] }),
            }
        }
        let time = step.map(|step| Nanos(step.at_ns).to_string());
        Some(Disagreement { case: first.case.id.clone(), step: index + 1, time, said })
    })
}
