//! Failures grouped by cause, so that a report can show one of each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use crate::app::gate::Tested;
use crate::core::Output;
use crate::corpus::{Breakage, Failure, Graded};
use crate::faults::{Finding, Harm, Symptom};
use crate::grade::Mismatch;
use crate::run::{Status, describe_failure};
use crate::text::excerpt;

/// Only the failures that come earliest in their traces are worked out to see which reads best.
const CANDIDATES: usize = 24;

/// Failures that have one likely cause or, where none was found, look alike.
pub(super) struct Cause<'a> {
    pub finding: Option<&'a Finding>,
    /// The worst that they do.
    pub harm: Harm,
    /// What was measured of that harm, unless an earlier group has it.
    pub symptom: Option<&'a Symptom>,
    /// What they have in common, in a line.
    pub title: String,
    /// The clearest of the most harmful comes first.
    pub failures: Vec<&'a Graded<'a>>,
}

/// The failures that are not known ones: those at the user's quotas first, and then the worst harm. For one harm, those
/// with a finding come first, then the commonest.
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
            _ => (None, likeness(graded).replace(char::is_numeric, "")),
        };
        alike.entry(key).or_default().push(graded);
    }
    let mut alike: Vec<_> = alike.into_iter().collect();
    // A case that was given up on says nothing about why.
    alike.sort_by_key(|((kind, _), failures)| (*kind == Some(Breakage::NotRun), Reverse(failures.len())));
    causes.extend(alike.into_iter().map(|(_, failures)| Cause::new(None, failures)));
    causes.sort_by_key(|cause| {
        (!cause.failures.iter().any(|graded| graded.case.is_scenario()), Reverse(cause.harm.rank()))
    });
    let mut untold: Vec<_> = checked.symptoms.iter().collect();
    for cause in &mut causes {
        cause.symptom = untold.extract_if(.., |symptom| symptom.kind == cause.harm).next();
    }
    causes
}

impl<'a> Cause<'a> {
    fn new(finding: Option<&'a Finding>, mut failures: Vec<&'a Graded<'a>>) -> Self {
        let harm = |graded: &Graded<'_>| graded.failure().map_or(Harm::Breaks, Harm::of);
        // What fails at the user's own quota, and in a trace, is the easiest to picture.
        let weight =
            |graded: &Graded<'_>| (harm(graded).rank(), graded.case.is_scenario(), graded.case.trace().is_some());
        let most = failures.iter().map(|graded| weight(graded)).max();
        let mut candidates: Vec<_> =
            (0..failures.len()).filter(|&index| Some(weight(failures[index])) == most).collect();
        candidates.sort_by_key(|&index| wrong_step(failures[index]));
        let length = |&index: &usize| describe_failure(failures[index]).len();
        let clearest = candidates.into_iter().take(CANDIDATES).min_by_key(length).unwrap_or(0);
        failures[..=clearest].rotate_right(1);
        let title = finding.map_or_else(|| excerpt(&likeness(failures[0])), |finding| finding.cause.clone());
        Self { finding, harm: harm(failures[0]), symptom: None, title, failures }
    }

    pub fn ids(&self) -> Vec<&'a str> {
        self.failures.iter().map(|graded| graded.case.id.as_str()).collect()
    }
}

fn wrong_step(graded: &Graded<'_>) -> usize {
    if let Some(Failure::Wrong(wrong)) = graded.failure() { wrong.step } else { 0 }
}

fn likeness(graded: &Graded<'_>) -> String {
    let Some(failure) = graded.failure() else { return String::new() };
    match failure {
        Failure::Wrong(mismatch @ Mismatch { output: Output::Allowed | Output::CanSatisfy, .. }) => {
            mismatch.to_string()
        }
        Failure::Wrong(Mismatch { output: Output::Admitted | Output::GrantedNs, .. }) => {
            format!("it {}", Harm::of(failure))
        }
        Failure::Wrong(Mismatch { output, .. }) => format!("{output} is wrong"),
        Failure::Accepted(_) => "bad input is accepted".to_owned(),
        Failure::Refused(_) => "input is refused wrongly".to_owned(),
        Failure::Broken(_, problem) => problem.lines().next().unwrap_or_default().to_owned(),
    }
}
