//! What the page says about a case is true.

use std::collections::BTreeMap;

use bucketproof::internals::corpus::Corpus;
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::calls::{points, reply};
use crate::site::Site;
use crate::support::{run, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("cases::each_kind_of_command_runs_its_case", &["python3"], each_kind_of_command_runs_its_case),
        trial("cases::rounded_results_are_no_equalities", &[], rounded_results_are_no_equalities),
        trial("cases::a_queue_is_worked_and_drawn", &[], a_queue_is_worked_and_drawn),
    ]
}

/// For each suite, the id of the case that has the longest line or cell in its working.
pub fn with_the_longest_working(corpus: &Corpus) -> Vec<&str> {
    let mut longest = BTreeMap::new();
    for case in corpus.cases().iter().filter(|case| case.trace().is_none_or(|trace| trace.step_count() < 100)) {
        let working = &reply("case", json!({"id": case.id}))["working"];
        let cells = working["rows"].as_array().unwrap().iter().chain([&working["lines"]]);
        let length = cells.flat_map(|row| row.as_array().unwrap()).map(|text| text.as_str().unwrap().len()).max();
        let entry = longest.entry(case.suite).or_default();
        *entry = (length, case.id.as_str()).max(*entry);
    }
    longest.into_values().map(|(_, id)| id).collect()
}

/// One case for each set of marks, on the Python starter, the endpoint or the core, as the page says.
fn each_kind_of_command_runs_its_case() {
    let mut kinds = BTreeMap::new();
    for (capacity, rate) in [("", ""), ("1030", "0.5/ms")] {
        for case in reply("cases", json!({"capacity": capacity, "rate": rate}))["cases"].as_array().unwrap() {
            if ["step", "validation", "trace"].map(Value::from).contains(&case["suite"]) {
                let detail = reply("case", json!({"id": case["id"], "capacity": capacity, "rate": rate}));
                kinds.entry(detail["marks"].to_string()).or_insert(detail);
            }
        }
    }
    assert!(kinds.len() >= 8, "{:?}", kinds.keys());
    let (project, server) = (tempfile::tempdir().unwrap(), Site::served());
    run(project.path(), ["init", "python"]).exits(0);
    let endpoint = format!("{}v1/token-bucket", server.place().display());
    for (marks, detail) in kinds {
        for command in detail["commands"].as_array().unwrap().iter().map(|pair| pair[1].as_str().unwrap()) {
            let words = shlex::split(&command.replace("URL", &endpoint)).unwrap();
            let ran = run(project.path(), words[1..].iter().map(String::as_str).chain(["--format", "json"]));
            if marks.contains("unit_cost") {
                assert!(ran.transcript().contains("limiters that take no cost"), "{command}\n{}", ran.transcript());
                continue;
            }
            let summary = &ran.json()["summary"];
            assert!(summary["passed"] != 0 || summary["failed"] != 0, "{command}\n{}", ran.transcript());
        }
    }
}

fn rounded_results_are_no_equalities() {
    let working = |[capacity, rate, tokens, elapsed, cost]: [&str; 5]| {
        let typed = json!({"capacity": capacity, "refill_rate": rate, "tokens": tokens, "elapsed": elapsed, "request_count": cost});
        reply("decide", typed)["working"].take()
    };
    let tiny_refill = working(["1e17", "1", "1e16", "0.5", "1"]);
    assert!(
        tiny_refill[0].as_str().unwrap().ends_with("+ 0.5 * 1), rounded down to 10000000000000000"),
        "{tiny_refill}"
    );
    assert_eq!(
        working(["1", "1e300", "0", "0", "1e-300"])[3],
        "wait_seconds = 1e-300 / (1e+300 a second), rounded up to 5e-324"
    );
    assert_eq!(working(["1", "1", "1e-30", "0", "1"])[2], "deficit = 1 - 1e-30, rounded up to 1");
    assert_eq!(working(["1", "3", "0", "0", "1"])[3], "wait_seconds = 1 / (3 a second) = 1/3");
}

fn a_queue_is_worked_and_drawn() {
    // One token every 10 s, and four callers at 0, of which the third is cancelled at 5 s.
    let detail = reply("case", json!({"id": "queue/cancel-in-the-middle"}));
    let rows = &detail["working"]["rows"];
    assert_eq!(rows[3], json!(["3", "0 s", "1", "no", "cancelled at 5 s, and pays nothing"]));
    let last = "its turn comes at 10 s; 0 left, and no time has passed; 1 short, which takes 10 s";
    assert_eq!(rows[4], json!(["4", "0 s", "1", "20 s", last]));

    let bars = points(&detail["plots"][0], "waiting");
    let length = |bar: usize| bars[2 * bar + 1][0] - bars[2 * bar][0];
    assert!(length(1) < length(0) && length(0) < length(2), "{bars:?}");
    assert_eq!(points(&detail["plots"][0], "denied"), [bars[3]]);
    assert!(
        points(&detail["plots"][1], "balance").contains(&[bars[1][0], 1000]),
        "the token is there when it is served"
    );
}
