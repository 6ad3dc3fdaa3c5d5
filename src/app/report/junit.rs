//! JUnit XML: a suite for each implementation, and one for the rules of the gate.

use std::collections::HashMap;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::causes::causes;
use super::{Report, wording};
use crate::app::gate::{Judgement, ProblemKind, Tested};
use crate::run::{SAMPLE, Status};
use crate::text::{excerpt, printable};

const GATE: &str = "bucketproof gate";

pub(super) fn render(report: &Report<'_>) -> String {
    let mut xml = quick_junit::Report::new("bucketproof");
    let suites = report.judgement.tested.iter().map(|tested| implementation(report, tested));
    xml.add_test_suites(suites.chain([gate(report.judgement)]).filter(|suite| suite.tests > 0));
    // Jenkins' xUnit schema has no `skipped` on `<testsuites>`, which comes first.
    xml.to_string().expect("writing to memory does not fail").replacen(&format!(" skipped=\"{}\"", xml.skipped), "", 1)
}

fn implementation(report: &Report<'_>, tested: &Tested<'_>) -> TestSuite {
    let name = excerpt(&tested.name);
    let mut suite = TestSuite::new(&name);
    let causes = causes(tested);
    let cause_of = causes.iter().rev().flat_map(|cause| cause.ids().into_iter().map(move |id| (id, cause)));
    let cause_of: HashMap<_, _> = cause_of.collect();
    for graded in tested.results() {
        let id = graded.case.id.as_str();
        let mut status = match tested.status(graded) {
            Status::Passed => TestCaseStatus::success(),
            Status::Skipped | Status::KnownFailure => TestCaseStatus::skipped(),
            Status::Failed => {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_description(report.failure(tested, graded, cause_of.get(id).copied()));
                status
            }
        };
        let known = tested.known_reason(graded).map(|reason| format!("known failure: {reason}"));
        if let Some(message) = known.or_else(|| wording::message(graded)) {
            status.set_message(excerpt(&message));
        }
        suite.add_test_case(test_case(&name, id, status));
    }
    let facts = wording::facts(tested, usize::MAX).into_iter().map(|(label, text)| format!("{label}: {text}\n"));
    suite.system_out = Some(facts.collect::<String>()).filter(|facts| !facts.is_empty()).map(Into::into);
    suite.system_err = wording::stderr(tested).map(Into::into);
    suite
}

/// Each problem is a failing test, so that the report is red whenever the exit status is.
fn gate(judgement: &Judgement<'_>) -> TestSuite {
    let mut suite = TestSuite::new(GATE);
    for (number, problem) in (1..).zip(&judgement.problems) {
        let is_error = problem.kind == ProblemKind::NotChecked;
        let mut status =
            TestCaseStatus::non_success(if is_error { NonSuccessKind::Error } else { NonSuccessKind::Failure });
        let text = wording::problem(problem, usize::MAX);
        status.set_message(excerpt(text.lines().next().unwrap_or_default())).set_description(printable(&text));
        suite.add_test_case(test_case(GATE, &format!("{number}. {}", problem.kind.label()), status));
    }
    for tested in judgement.tested.iter().filter(|tested| tested.is_sample()) {
        let (name, mut status) = (excerpt(&tested.name), TestCaseStatus::skipped());
        status.set_message(format!("`{name}` {SAMPLE}"));
        suite.add_test_case(test_case(GATE, &format!("your own limiter, in place of the sample {name}"), status));
    }
    for disagreement in &judgement.disagreements {
        let mut status = TestCaseStatus::skipped();
        status.set_message(wording::disagreement(disagreement));
        suite.add_test_case(test_case(GATE, &format!("disagreement on {}", disagreement.case), status));
    }
    suite
}

fn test_case(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(class);
    case
}
