//! Failures grouped by cause, so that a report can show one of each.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::app::gate::Tested;
use crate::core::Output;
use crate::corpus::{Breakage, Failure, Graded};
use crate::faults::Finding;
use crate::grade::Mismatch;
use crate::run::{Status, describe_failure};

/// Only the failures that come earliest in their traces are worked out to see which reads best.
const CANDIDATES: usize = 24;

/// Failures that have one likely cause or, where none was found, look alike.
pub(super) struct Cause<'a> {
    pub finding: Option<&'a Finding>,
    /// What they have in common, in a line.
    pub title: String,
    /// The clearest comes first.
    pub failures: Vec<&'a Graded<'a>>,
}

/// The failures that are not known ones: those at the user's quotas first, then those with a finding, then
/// the plainest and commonest.
pub(super) fn causes<'a>(tested: &Tested<'a>) -> Vec<Cause<'a>> {
    let Ok(checked) = tested.attempt else { return Vec::new() };
    let failed: Vec<_> = checked.failures().filter(|graded| tested.status(graded) == Status::Failed).collect();
    let by_id: HashMap<_, _> = failed.iter().map(|&graded| (&graded.case.id, graded)).collect();
    let (mut causes, mut explained) = (Vec::new(), HashSet::new());
    for finding in &checked.findings {
        let all = finding.cases.iter().filter_map(|id| by_id.get(id).copied());
        let (fresh, again): (Vec<_>, _) = all.partition(|graded| explained.insert(&graded.case.id));
        let failures = if fresh.is_empty() { again } else { fresh };
        if !failures.is_empty() {
            causes.push(Cause::new(Some(finding), failures));
        }
    }
    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for graded in failed.into_iter().filter(|graded| !explained.contains(&graded.case.id)) {
        // An error is told from others by the limiter's own words, less the numbers, which are particular to the case.
        let key = match graded.failure() {
            Some(Failure::Broken(kind, _)) if *kind != Breakage::Error => (Some(*kind), String::new()),
            _ => (None, symptom(graded).replace(char::is_numeric, "")),
        };
        alike.entry(key).or_default().push(graded);
    }
    let mut alike: Vec<_> = alike.into_iter().collect();
    alike.sort_by_key(|((kind, _), failures)| {
        // A case that was given up on says nothing about why.
        (*kind == Some(Breakage::NotRun), obscurity(failures[0]).0, std::cmp::Reverse(failures.len()))
    });
    causes.extend(alike.into_iter().map(|(_, failures)| Cause::new(None, failures)));
    causes.sort_by_key(|cause| !cause.failures[0].case.is_scenario());
    causes
}

impl<'a> Cause<'a> {
    fn new(finding: Option<&'a Finding>, mut failures: Vec<&'a Graded<'a>>) -> Self {
        let mut candidates: Vec<_> = (0..failures.len()).collect();
        if failures.iter().any(|graded| graded.case.is_scenario()) {
            candidates.retain(|&index| failures[index].case.is_scenario());
        }
        candidates.sort_by_key(|&index| obscurity(failures[index]));
        let length = |&index: &usize| (obscurity(failures[index]).0, describe_failure(failures[index]).len());
        let clearest = candidates.into_iter().take(CANDIDATES).min_by_key(length).unwrap_or(0);
        failures[..=clearest].rotate_right(1);
        let title = finding.map_or_else(|| symptom(failures[0]), |finding| finding.cause.clone());
        Self { finding, title, failures }
    }

    pub fn ids(&self) -> Vec<&'a str> {
        self.failures.iter().map(|graded| graded.case.id.as_str()).collect()
    }
}

/// A wrong decision says more than a wrong number, and an early step more than a late one.
fn obscurity(graded: &Graded<'_>) -> (bool, usize) {
    match graded.failure() {
        Some(Failure::Wrong(wrong)) => (!matches!(wrong.output, Output::Allowed | Output::Admitted), wrong.step),
        _ => (false, 0),
    }
}

fn symptom(graded: &Graded<'_>) -> String {
    let Some(failure) = graded.failure() else { return String::new() };
    match failure {
        Failure::Wrong(mismatch @ Mismatch { output: Output::Allowed | Output::CanSatisfy, .. }) => {
            mismatch.to_string()
        }
        Failure::Wrong(Mismatch { output, .. }) => format!("{output} is wrong"),
        Failure::Accepted(_) => "bad input is accepted".to_owned(),
        Failure::Refused(_) => "input is refused wrongly".to_owned(),
        Failure::Broken(_, problem) => problem.lines().next().unwrap_or_default().to_owned(),
    }
}
