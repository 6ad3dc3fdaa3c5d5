//! The sentences that all reports for people share. Each is plain text, with control characters spelled out.

use std::collections::BTreeMap;

use super::Report;
use super::causes::Cause;
use crate::app::gate::{Disagreement, Judgement, Problem, ProblemKind, Tested};
use crate::corpus::{Broken, Failure, Grade, Graded, Reply};
use crate::faults::{Finding, Harm, Symptom};
use crate::run::{Checked, Status, describe_failure, describe_symptom};
use crate::text::{excerpt, printable};

pub(super) const MATRIX_KEY: &str = "Cases passed, of those that ran.";
pub(super) const DISAGREEMENTS: &str = "Passed, and yet decided differently (a coarse clock, or an inexact tie)";

/// How many ids, reasons or disagreements a short list holds.
const FEW: usize = 6;
/// How many failing implementations the verdict names.
const NAMED: usize = 3;

impl Report<'_> {
    /// How long a list may be.
    pub(super) fn few(&self) -> usize {
        if self.all_failures { usize::MAX } else { FEW }
    }

    /// A failure in full, with the symptom and likely cause of its group if given, and the command that shows it again.
    pub(super) fn failure(&self, tested: &Tested<'_>, graded: &Graded<'_>, group: Option<&Cause<'_>>) -> String {
        let (symptom, finding) = group.map_or((None, None), |group| (group.symptom, group.finding));
        failure(graded, symptom, finding, tested.why_uncovered(graded), &self.rerun(tested, &graded.case.id))
    }
}

/// Such as `api: lets too much through`.
pub(super) fn headline(name: &str, graded: &Graded<'_>) -> String {
    format!("{}: {}", excerpt(name), graded.failure().map_or("passes", |failure| Harm::of(failure).headline()))
}

pub(super) fn failure(
    graded: &Graded<'_>,
    symptom: Option<&Symptom>,
    finding: Option<&Finding>,
    uncovered: Option<&str>,
    rerun: &str,
) -> String {
    let symptom = symptom.map(|symptom| describe_symptom(symptom) + "\n").unwrap_or_default();
    let finding = finding.map(|finding| format!("{finding}\n")).unwrap_or_default();
    let uncovered = uncovered.map(|why| format!("{why}\n")).unwrap_or_default();
    printable(&format!("{symptom}{}\n{finding}{uncovered}Rerun: {rerun}\n", describe_failure(graded)))
}

/// What to know of an implementation besides its failures, each with a label.
pub(super) fn facts(tested: &Tested<'_>, most: usize) -> Vec<(&'static str, String)> {
    let Ok(checked) = tested.attempt else { return Vec::new() };
    let traits = checked.hello.traits.declared();
    let traits: Vec<_> = traits.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let never_given: Vec<_> = checked.never_given().iter().map(ToString::to_string).collect();
    let mut known = BTreeMap::new();
    for reason in checked.failures().filter_map(|graded| tested.known_reason(graded)) {
        *known.entry(reason).or_default() += 1;
    }
    let mut known: Vec<_> = known.into_iter().collect();
    known.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let measured = checked.measured.as_ref().map(ToString::to_string).unwrap_or_default();
    let lines = [("measured", measured), ("traits", traits.join(", ")), ("never given", never_given.join(", "))];
    let skips = skips(checked, most).map(|line| ("skipped", line));
    let known = counted(&known, most).map(|line| ("known to fail", line));
    let passes = tested.counts().failed == 0 && tested.power.gaps.is_empty();
    let unchecked = if passes { unchecked(tested) } else { Vec::new() }.into_iter().map(|line| ("not checked", line));
    let departures = checked.hello.traits.departures().into_iter().map(|way| ("unlike the spec", way.to_owned()));
    let notes = departures.chain(checked.notes.iter().map(|note| ("note", printable(note))));
    lines
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .chain(skips)
        .chain(known)
        .chain(unchecked)
        .chain(notes)
        .collect()
}

/// What a pass does not speak for.
pub(super) fn unchecked(tested: &Tested<'_>) -> Vec<String> {
    let hidden = &tested.power.hidden;
    let hidden = (!hidden.is_empty()).then(|| format!("faults that its known failures hide: {}", hidden.join(", ")));
    tested.attempt.iter().flat_map(Checked::unchecked).chain(hidden).collect()
}

/// The suites that it does not take share a line, so that a passing run stays short.
fn skips(checked: &Checked<'_>, most: usize) -> impl Iterator<Item = String> {
    let untaken = checked.results.iter().filter(|graded| !checked.hello.suites.contains(&graded.case.suite));
    let by_suite: BTreeMap<_, _> = untaken.clone().map(|graded| (graded.case.suite, &graded.grade)).collect();
    let suites: Vec<_> = by_suite.keys().map(|suite| suite.name()).collect();
    let suites = format!("{}: suites that it does not take ({})", untaken.count(), suites.join(", "));
    let mut others = checked.skips();
    others.retain(|(reason, _)| !by_suite.values().any(|verdict| matches!(verdict, Grade::Skip(why) if why == reason)));
    (!by_suite.is_empty()).then_some(suites).into_iter().chain(counted(&others, most))
}

fn counted(reasons: &[(&str, usize)], most: usize) -> impl Iterator<Item = String> + use<> {
    let mut lines: Vec<_> =
        reasons.iter().take(most).map(|(why, count)| format!("{count}: {}", excerpt(why))).collect();
    let others: usize = reasons.iter().skip(most).map(|(_, count)| count).sum();
    lines.extend((others > 0).then(|| format!("{others}: other reasons")));
    lines.into_iter()
}

/// The end of the implementation's log, if there is a new failure that does not bring a log of its own.
pub(super) fn stderr(tested: &Tested<'_>) -> Option<String> {
    let checked = tested.attempt.as_ref().ok().filter(|checked| !checked.stderr.trim().is_empty())?;
    let has_log =
        |graded: &Graded<'_>| matches!(&graded.reply, Reply::Broken(Broken { stderr, .. }) if !stderr.is_empty());
    let wanted = checked.failures().any(|graded| tested.status(graded) == Status::Failed && !has_log(graded));
    wanted.then(|| printable(checked.stderr.trim_end()))
}

/// The first `most` ids, and a count of the rest.
pub(super) fn id_list(ids: &[impl AsRef<str>], most: usize) -> String {
    let shown = ids.iter().take(most).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if ids.len() > most { format!("{shown} and {} more", ids.len() - most) } else { shown }
}

/// Whom a problem is about, what it is, and its cases. It may run over several lines.
pub(super) fn problem(problem: &Problem, most: usize) -> String {
    let who = problem.implementation.as_ref().map(|name| excerpt(name) + ": ").unwrap_or_default();
    let cases = if problem.cases.is_empty() { String::new() } else { format!("\n{}", id_list(&problem.cases, most)) };
    format!("{who}{}{cases}", printable(problem.message.trim_end()))
}

/// Such as `step 3 (at 0.1 s): allow by go, node; deny by python`.
pub(super) fn disagreement(disagreement: &Disagreement) -> String {
    let sides = disagreement
        .said
        .iter()
        .map(|side| format!("{} by {}", side.decision, excerpt(&side.implementations.join(", "))));
    let time = disagreement.time.as_ref().map(|time| format!(" (at {time})")).unwrap_or_default();
    format!("step {}{time}: {}", disagreement.step, sides.collect::<Vec<_>>().join("; "))
}

/// The verdict in a line, naming each kind of thing that fails the run.
pub(super) fn verdict(judgement: &Judgement<'_>) -> String {
    let harms: Vec<_> = judgement.tested.iter().filter_map(worst_harm).collect();
    let others = format!("{} more fail", harms.len().saturating_sub(NAMED));
    let failing = harms.iter().take(NAMED).chain((harms.len() > NAMED).then_some(&others)).map(String::as_str);
    let problems = judgement.problems.iter().map(|problem| match problem.kind {
        ProblemKind::NotChecked => "an implementation could not be checked",
        ProblemKind::Drifted => "a golden differs from the core",
        ProblemKind::Gap => "too little ran",
        ProblemKind::Stale => "a known failure is stale",
        ProblemKind::NewlySkipped => "cases no longer run",
        ProblemKind::Loosened => "less is graded than before",
        ProblemKind::Disagreement => "implementations disagree",
    });
    let mut reasons: Vec<_> = failing.chain(problems).collect();
    reasons.dedup();
    match reasons[..] {
        [] if judgement.tested.iter().any(Tested::is_sample) => {
            "Passed, with a sample in place of your limiter".to_owned()
        }
        [] => "Passed".to_owned(),
        _ => format!("Failed: {}", reasons.join("; ")),
    }
}

/// Such as `api lets too much through`, if it has a failure that is not known.
fn worst_harm(tested: &Tested<'_>) -> Option<String> {
    let failed = tested.results().iter().filter(|graded| tested.status(graded) == Status::Failed);
    let worst = failed.filter_map(Graded::failure).map(Harm::of).max_by_key(|harm| harm.rank())?;
    Some(format!("{} {}", excerpt(&tested.name), worst.headline()))
}

/// Why a case failed or was skipped, in a line.
pub(super) fn message(graded: &Graded<'_>) -> Option<String> {
    match &graded.grade {
        Grade::Skip(reason) => Some(reason.clone()),
        _ => graded.failure().map(Failure::to_string),
    }
}
