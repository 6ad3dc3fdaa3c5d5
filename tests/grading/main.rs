//! The grader's rules, each on literal numbers just inside and just outside.

mod exact;
mod observations;
mod reports;
mod rounding;
mod scope;
mod verdicts;
mod waiting;

use bucketproof::Traits;
use bucketproof::internals::corpus::{Case, GoldenFile, Grade, Reply, grade};
use bucketproof::internals::grade::Strictness;
use serde_json::{Value, json};

fn case(suite: &str, mut fields: Value) -> Case {
    (fields["id"], fields["why"]) = (json!("test/case"), json!("Why."));
    let file = json!({"format": 1, "suite": suite, "cases": [fields]});
    GoldenFile::parse("test.json".as_ref(), &file.to_string()).unwrap().cases.remove(0)
}

/// A trace of (seconds, cost). Its epoch is a whole number of minutes.
fn trace(capacity: f64, rate: impl Into<Value>, steps: &[(f64, f64)]) -> Case {
    let suite = if steps.iter().map(|step| step.0).is_sorted() { "trace" } else { "rewind" };
    let steps: Vec<_> = steps.iter().map(|(at, cost)| json!({"at_s": at, "request_count": cost})).collect();
    case(suite, json!({"capacity": capacity, "refill_rate": rate.into(), "epoch_s": 1_800_000_000, "steps": steps}))
}

fn step([capacity, rate, tokens, elapsed, cost]: [f64; 5]) -> Case {
    case(
        "step",
        json!({"input": {"capacity": capacity, "refill_rate": rate, "tokens": tokens, "elapsed": elapsed, "request_count": cost}}),
    )
}

fn traits(declared: Value) -> Traits {
    serde_json::from_value(declared).unwrap()
}

/// The verdict when every step is answered as the core would, but the last, which is answered with `last`.
fn verdict(case: &Case, declared: &Value, strictness: Strictness, last: Value) -> Grade {
    let mut answers: Vec<_> = Reply::exact(case).answers().iter().map(|answer| answer.only(&[])).collect();
    *answers.last_mut().unwrap() = serde_json::from_value(last).unwrap();
    grade(case, &Reply::Answers(answers), &traits(declared.clone()), strictness)
}

fn accepts(case: &Case, declared: &Value, last: Value) -> bool {
    verdict(case, declared, Strictness::Tolerant, last) == Grade::Pass
}
