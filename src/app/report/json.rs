//! The report for programs. Within a version, keys are only ever added.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Report, wording};
use crate::app::gate::{Disagreement, Problem, Tested};
use crate::core::Output;
use crate::corpus::{Failure, Suite};
use crate::drivers::Measured;
use crate::faults::{Finding, Symptom};
use crate::run::{Counts, Status};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    bucketproof: &'static str,
    ok: bool,
    exit_status: u8,
    summary: Counts,
    problems: &'a [Problem],
    disagreements: &'a [Disagreement],
    notes: &'a [String],
    implementations: Vec<Implementation<'a>>,
}

#[derive(Default, Serialize)]
struct Implementation<'a> {
    name: &'a str,
    error: Option<&'a str>,
    summary: Counts,
    suites: &'a [Suite],
    traits: Map<String, Value>,
    measured: Option<&'a Measured>,
    symptoms: &'a [Symptom],
    findings: &'a [Finding],
    skips: Vec<Skips<'a>>,
    never_given: Vec<Output>,
    not_checked: Vec<String>,
    departures: Vec<&'static str>,
    sample: bool,
    notes: &'a [String],
    stderr: &'a str,
    cases: Vec<Case<'a>>,
}

#[derive(Serialize)]
struct Skips<'a> {
    reason: &'a str,
    count: usize,
}

#[derive(Serialize)]
struct Case<'a> {
    id: &'a str,
    suite: Suite,
    status: Status,
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    known_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_covered: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rerun: Option<String>,
}

pub(super) fn render(report: &Report<'_>) -> String {
    let judgement = report.judgement;
    let run = Document {
        version: VERSION,
        bucketproof: env!("CARGO_PKG_VERSION"),
        ok: judgement.exit_status() == 0,
        exit_status: judgement.exit_status(),
        summary: judgement.counts(),
        problems: &judgement.problems,
        disagreements: &judgement.disagreements,
        notes: &report.notes,
        implementations: judgement.tested.iter().map(|tested| implementation(report, tested)).collect(),
    };
    let json = serde_json::to_string_pretty(&run).expect("a report has only string keys") + "\n";
    // JSON lets DEL and the C1 controls stand bare in a string, where a terminal would act on them.
    let bare = ('\u{7f}'..='\u{9f}').filter(|&control| json.contains(control)).collect::<Vec<_>>();
    bare.into_iter().fold(json, |json, control| json.replace(control, &format!("\\u{:04x}", u32::from(control))))
}

fn implementation<'a>(report: &Report<'_>, tested: &'a Tested<'_>) -> Implementation<'a> {
    let name = &tested.name;
    let checked = match tested.attempt {
        Ok(checked) => checked,
        Err(cause) => return Implementation { name, error: Some(cause), ..Implementation::default() },
    };
    let cases = checked.results.iter().map(|graded| Case {
        id: &graded.case.id,
        suite: graded.case.suite,
        status: tested.status(graded),
        message: wording::message(graded),
        step: if let Some(Failure::Wrong(mismatch)) = graded.failure() { Some(mismatch.step + 1) } else { None },
        known_reason: tested.known_reason(graded),
        not_covered: tested.why_uncovered(graded),
        detail: graded.failure().map(|_| crate::run::describe_failure(graded)),
        rerun: graded.failure().map(|_| report.rerun(tested, &graded.case.id)),
    });
    Implementation {
        name,
        error: None,
        summary: tested.counts(),
        suites: &checked.hello.suites,
        traits: checked.hello.traits.declared(),
        measured: checked.measured.as_ref(),
        symptoms: &checked.symptoms,
        findings: &checked.findings,
        skips: checked.skips().into_iter().map(|(reason, count)| Skips { reason, count }).collect(),
        never_given: checked.never_given(),
        not_checked: wording::unchecked(tested),
        departures: checked.hello.traits.departures(),
        sample: tested.is_sample(),
        notes: &checked.notes,
        stderr: &checked.stderr,
        cases: cases.collect(),
    }
}
