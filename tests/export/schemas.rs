//! The JSON Schemas accept all that the kit writes, and refuse what it would refuse.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use bucketproof::internals::corpus::{Content, Corpus, GoldenFile};
use bucketproof::internals::drivers::write_request;
use bucketproof::{Suite, Traits};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Ran, repo};
use crate::{Project, trials};

const PYTHON: &str = ".tools/venv/bin/python";

pub fn all() -> Vec<Trial> {
    trials![&[PYTHON] =>
        the_goldens_are_valid,
        the_bundle_is_valid,
        a_real_session_is_valid,
        wrong_goldens_are_invalid,
        wrong_cases_and_lines_are_invalid,
    ]
}

fn validate(schema: &str, files: impl IntoIterator<Item = PathBuf>) -> Ran {
    let (script, schema) = (repo("tests/export/validate.py"), repo("goldens/schemas").join(schema));
    Ran::of(Command::new(repo(PYTHON)).arg(script).arg(schema).args(files))
}

fn assert_all_invalid(schema: &str, documents: &[Value]) {
    let project = Project::new();
    project.write("wrong.jsonl", &documents.iter().map(|document| format!("{document}\n")).collect::<String>());
    let ran = validate(schema, [project.path("wrong.jsonl")]).exits(1);
    assert!(ran.stdout.ends_with(&format!("\n0 valid, {} invalid\n", documents.len())), "{}", ran.transcript());
}

fn with(document: &Value, key: &str, value: Value) -> Value {
    let mut changed = document.clone();
    changed[key] = value;
    changed
}

fn the_goldens_are_valid() {
    let files = |folder: &str| fs::read_dir(repo("goldens").join(folder)).unwrap().map(|entry| entry.unwrap().path());
    validate("golden.schema.json", Suite::ALL.iter().flat_map(|suite| files(suite.name()))).exits(0);
    validate("scenarios.schema.json", files("scenarios")).exits(0);
}

fn the_bundle_is_valid() {
    let project = Project::exported(&["--generate", "50"]);
    validate("case.schema.json", ["cases.json", "generated.jsonl"].map(|name| project.path(name))).exits(0);
    validate("manifest.schema.json", [project.path("manifest.json")]).exits(0);
}

fn a_real_session_is_valid() {
    let project = Project::new();
    let mut requests = Vec::new();
    for (id, case) in (1..).zip(Corpus::embedded().cases()) {
        let raw = matches!(&case.content, Content::Validation(input, _) if input.raw);
        if !raw && case.trace().is_none_or(|trace| trace.step_count() < 30) {
            write_request(id, case, &mut requests);
        }
    }
    fs::create_dir(project.path("")).unwrap();
    fs::write(project.path("requests.jsonl"), requests).unwrap();
    let mut adapter = Command::new(repo(PYTHON));
    adapter
        .arg("-B")
        .arg(repo("examples/python/adapter.py"))
        .stdin(File::open(project.path("requests.jsonl")).unwrap());
    let output = Ran::of(&mut adapter).exits(0).stdout;
    let (hello, replies) = output.split_once('\n').unwrap();
    let every_trait = json!({"protocol": 1, "name": "x", "suites": ["trace"], "traits": Traits::default()});
    project.write("hello.jsonl", &format!("{hello}\n{every_trait}"));
    project.write("replies.jsonl", replies);
    for (definition, file) in [("hello", "hello.jsonl"), ("request", "requests.jsonl"), ("reply", "replies.jsonl")] {
        validate(&format!("protocol.schema.json#{definition}"), [project.path(file)]).exits(0);
    }
}

fn wrong_goldens_are_invalid() {
    let step = json!({"at_s": 0, "request_count": 1});
    let case = json!({"id": "a/b", "why": "Why.", "capacity": 1, "refill_rate": "1/60", "steps": [step]});
    let file = |case: Value| json!({"format": 1, "suite": "trace", "cases": [case]});
    let loads = |file: &Value| GoldenFile::parse("own.json".as_ref(), &file.to_string()).is_ok();
    assert!(loads(&file(case.clone())));
    let wrong = [
        with(&file(case.clone()), "suite", json!("step")),
        with(&file(case.clone()), "format", json!(2)),
        file(with(&case, "id", json!("No Group"))),
        file(with(&case, "capcity", json!(1))),
        file(with(&case, "capacity", json!(0))),
        file(with(&case, "refill_rate", json!("1/0"))),
        file(with(&case, "steps", json!([]))),
        file(with(&case, "steps", json!([with(&step, "every_s", json!(1))]))),
    ];
    assert!(!wrong.iter().any(loads));
    assert_all_invalid("golden.schema.json", &wrong);
}

fn wrong_cases_and_lines_are_invalid() {
    let step = &Project::exported(&[]).lines("cases.jsonl")[0];
    let wrong_cases = [
        with(step, "tolerance", json!(null)),
        with(step, "expect", json!({})),
        with(step, "suite", json!("trace")),
        json!([with(step, "unknown", json!(1))]),
    ];
    assert_all_invalid("case.schema.json", &wrong_cases);
    let wrong_lines = [
        json!({"protocol": 1, "name": "x", "suites": ["trace"], "traits": {"whole_token": true}}),
        json!({"id": 1, "kind": "step"}),
        json!({"id": 1, "allowed": 1}),
        json!({"allowed": true}),
    ];
    assert_all_invalid("protocol.schema.json", &wrong_lines);
}
