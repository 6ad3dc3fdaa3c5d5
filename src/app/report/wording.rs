//! The sentences that all reports for people share. Each is plain text, with control characters spelled out.

use std::collections::BTreeMap;

use super::Report;
use super::causes::Cause;
use crate::app::gate::{Disagreement, Judgement, Problem, ProblemKind, Tested};
use crate::corpus::{Broken, Failure, Grade, Graded, Reply};
use crate::faults::Finding;
use crate::run::{Checked, Status, describe_failure};
use crate::text::{excerpt, printable};

pub(super) const MATRIX_KEY: &str = "Cases passed, of those that ran.";
pub(super) const DISAGREEMENTS: &str = "Passed, and yet decided differently (a coarse clock, or an inexact tie)";

/// How many ids, reasons or disagreements a short list holds.
const FEW: usize = 6;

impl Report<'_> {
    /// How long a list may be.
    pub(super) fn few(&self) -> usize {
        if self.all_failures { usize::MAX } else { FEW }
    }

    /// A failure in full, with its likely cause if given, and the command that shows it again.
    pub(super) fn failure(&self, tested: &Tested<'_>, graded: &Graded<'_>, cause: Option<&Cause<'_>>) -> String {
        failure(
            graded,
            cause.and_then(|cause| cause.finding),
            tested.why_uncovered(graded),
            &self.rerun(tested, &graded.case.id),
        )
    }
}

pub(super) fn failure<'a>(
    graded: &Graded<'_>,
    findings: impl IntoIterator<Item = &'a Finding>,
    uncovered: Option<&str>,
    rerun: &str,
) -> String {
    let findings: String = findings.into_iter().map(|finding| finding.to_string() + "\n").collect();
    let uncovered = uncovered.map(|why| format!("{why}\n")).unwrap_or_default();
    printable(&format!("{}\n{findings}{uncovered}Rerun: {rerun}\n", describe_failure(graded)))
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
    let lines = [("traits", traits.join(", ")), ("never given", never_given.join(", "))];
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
    let failing = judgement.tested.iter().any(|tested| tested.counts().failed > 0).then_some("cases fail");
    let problems = judgement.problems.iter().map(|problem| match problem.kind {
        ProblemKind::NotChecked => "an implementation could not be checked",
        ProblemKind::Drifted => "a golden differs from the core",
        ProblemKind::Gap => "too little ran",
        ProblemKind::Stale => "a known failure is stale",
        ProblemKind::NewlySkipped => "cases no longer run",
        ProblemKind::Loosened => "less is graded than before",
        ProblemKind::Disagreement => "implementations disagree",
    });
    let mut reasons: Vec<_> = failing.into_iter().chain(problems).collect();
    reasons.dedup();
    match reasons[..] {
        [] if judgement.tested.iter().any(Tested::is_sample) => {
            "Passed, with a sample in place of your limiter".to_owned()
        }
        [] => "Passed".to_owned(),
        _ => format!("Failed: {}", reasons.join("; ")),
    }
}

/// Why a case failed or was skipped, in a line.
pub(super) fn message(graded: &Graded<'_>) -> Option<String> {
    match &graded.grade {
        Grade::Skip(reason) => Some(reason.clone()),
        _ => graded.failure().map(Failure::to_string),
    }
}
