//! What the exported files say.

use std::collections::HashMap;

use bucketproof::Traits;
use bucketproof::internals::core::Output;
use bucketproof::internals::corpus::{Corpus, Reply, bounds};
use bucketproof::internals::grade::Strictness;
use libtest_mimic::Trial;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Project, trials};

pub fn all() -> Vec<Trial> {
    trials![&[] =>
        manifest,
        sums_are_those_of_the_files,
        is_deterministic_and_small,
        every_format_holds_every_case,
        a_trace_is_unfolded_with_its_ties,
        only_inexact_ties_may_go_either_way,
        tolerances_cover_what_the_grader_accepts,
        csv_rows_carry_the_quota_in_force,
        csv_text_stays_text,
        generated_cases_follow_the_seed,
    ]
}

fn case(project: &Project, id: &str) -> Value {
    project.lines("cases.jsonl").into_iter().find(|case| case["id"] == id).unwrap()
}

fn rows(project: &Project, name: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(project.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn manifest() {
    let filters = vec![
        ("[0-9a-f]{64}", "[sum]"),
        ("\"[0-9a-f]{12}\"", "\"[version]\""),
        ("(\"(cases|step|validation|trace|rewind|keys|retune|race)\": )[0-9]+", "$1[count]"),
        ("bucketproof [0-9.]+", "bucketproof [release]"),
    ];
    insta::with_settings!({ filters => filters }, {
        insta::assert_snapshot!("manifest", Project::exported(&[]).read("manifest.json"));
    });
}

fn sums_are_those_of_the_files() {
    let project = Project::exported(&["--generate", "3"]);
    let manifest: Value = serde_json::from_str(&project.read("manifest.json")).unwrap();
    let sum = |text: &str| Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let files = project.files().into_iter().filter(|(name, _)| name != "manifest.json");
    assert_eq!(manifest["sha256"], files.map(|(name, text)| (name, sum(&text))).collect::<Value>());
    let cases = project.lines("cases.jsonl");
    assert_eq!(manifest["cases"], cases.len());
    assert_eq!(manifest["suites"]["race"], cases.iter().filter(|case| case["suite"] == "race").count());
}

fn is_deterministic_and_small() {
    let files = Project::exported(&[]).files();
    assert!(files == Project::exported(&[]).files());
    assert!(files.iter().map(|(_, text)| text.len()).sum::<usize>() < 11 << 20, "too large to vendor");
}

fn every_format_holds_every_case() {
    let (project, corpus) = (Project::exported(&[]), Corpus::embedded());
    let lines = project.lines("cases.jsonl");
    assert!(serde_json::from_str::<Vec<Value>>(&project.read("cases.json")).unwrap() == lines);
    assert!(lines.iter().map(|case| &case["id"]).eq(corpus.cases().iter().map(|case| &case.id)));
    let in_csv =
        ["step.csv", "validation.csv", "trace.csv", "waiting.csv"].into_iter().flat_map(|name| rows(&project, name));
    let a_row_a_step =
        corpus.cases().iter().flat_map(|case| vec![&case.id; case.trace().map_or(1, |trace| trace.step_count())]);
    assert!(in_csv.map(|row| row["id"].clone()).eq(a_row_a_step.cloned()));
}

fn a_trace_is_unfolded_with_its_ties() {
    let project = Project::new();
    let steps =
        json!([{"at_s": 0, "request_count": 2}, {"at_s": 0.5, "request_count": 1, "repeat": 2, "every_s": 0.5}]);
    project.own_goldens(
        "trace",
        json!({"id": "own/poll", "why": "Polls.", "capacity": 2, "refill_rate": "60/60", "steps": steps}),
    );
    project.export(&["--goldens", "own.json"]).exits(0);
    let exported = case(&project, "own/poll");
    let expect = |allowed: bool, left: Value| json!({"allowed": allowed, "tokens_remaining": left, "wait_seconds": left, "can_satisfy": true});
    assert_eq!(
        exported["steps"],
        json!([
            {"at_ns": 0, "request_count": 2, "expect": expect(true, json!(0))},
            {"at_ns": 500_000_000, "request_count": 1, "expect": expect(false, json!(0.5))},
            {"at_ns": 1_000_000_000, "request_count": 1, "expect": expect(true, json!(0)), "tie": true},
        ])
    );
    assert_eq!(["refill_rate", "refill_tokens", "refill_period_s"].map(|key| exported[key].clone()), [1, 60, 60]);
}

fn only_inexact_ties_may_go_either_way() {
    let project = Project::exported(&[]);
    assert_eq!(case(&project, "exact-tie/decimal-sum")["tie"], true);
    assert_eq!(case(&project, "full-bucket/take-everything").get("tie"), None);
    let exact = case(&project, "near-tie/one-double-short");
    assert_eq!((&exact["exact_only"], exact.get("tie")), (&json!(true), None));
    assert_eq!(exact["tolerance"], json!({"tokens": 0, "seconds": 0}));
}

fn tolerances_cover_what_the_grader_accepts() {
    let corpus = Corpus::embedded();
    let exported = Project::exported(&[]).lines("cases.jsonl");
    for (case, exported) in corpus.cases().iter().zip(exported).filter(|(case, _)| !case.is_exact_only()) {
        let (reply, traits) = (Reply::exact(case), Traits::default());
        let bounds = bounds(case, reply.answers(), &traits, Strictness::Tolerant);
        for (answer, bounds) in reply.answers().iter().zip(bounds) {
            let (balance, wait) = (
                (answer.tokens_remaining, bounds.get(Output::TokensRemaining)),
                (answer.wait_seconds, bounds.get(Output::WaitSeconds)),
            );
            for (unit, (expected, span)) in [("tokens", balance), ("seconds", wait)] {
                let Some(expected) = expected else { continue };
                let tolerance = exported["tolerance"][unit].as_f64().unwrap();
                assert!(expected - span.low <= tolerance && span.high - expected <= tolerance, "{}", case.id);
            }
        }
    }
}

fn csv_rows_carry_the_quota_in_force() {
    let project = Project::exported(&[]);
    let pick = |name: &str, id: &str, columns: &str| -> Vec<String> {
        let rows = rows(&project, name).into_iter().filter(|row| row["id"] == id);
        rows.map(|row| columns.split(' ').map(|column| &*row[column]).collect::<Vec<_>>().join(",")).collect()
    };
    assert_eq!(
        pick("trace.csv", "retune/thawed-after-spending", "step at_ns refill_rate request_count allowed tie"),
        ["1,0,0,1,true,false", "2,0,10,,,false", "3,1000000000,10,1,true,false"]
    );
    assert_eq!(
        pick("step.csv", "partial-refill/falls-short", "tokens elapsed allowed wait_seconds"),
        ["5,1.5,false,0.5"]
    );
    assert_eq!(pick("validation.csv", "invalid-body/array", "body field"), ["'[10,2,5,1.5,3],"]);
}

fn csv_text_stays_text() {
    let project = Project::new();
    let steps = json!([{"at_s": 0, "request_count": 1, "key": "007"}]);
    project.own_goldens(
        "keys",
        json!({"id": "1/2", "why": "=1+1,\"x\"\r\ny", "tags": ["@sum"], "capacity": 1, "refill_rate": 1, "steps": steps}),
    );
    project.export(&["--goldens", "own.json"]).exits(0);
    let row = rows(&project, "trace.csv").into_iter().find(|row| row["id"] == "'1/2").unwrap();
    assert_eq!([&row["why"], &row["tags"], &row["key"]], ["'=1+1,\"x\"\ny", "'@sum", "'007"]);
}

fn generated_cases_follow_the_seed() {
    let generated = |count, seed| Project::exported(&["--generate", count, "--seed", seed]).lines("generated.jsonl");
    let cases = generated("40", "7");
    assert_eq!(cases.len(), 40);
    assert!(cases[..25] == generated("25", "7"));
    let inputs = |cases: &[Value]| cases.iter().map(|case| json!([case["input"], case["steps"]])).collect::<Value>();
    assert!(inputs(&cases) != inputs(&generated("40", "8")));
}
