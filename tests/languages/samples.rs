//! In an empty folder, each sample passes every suite.

use std::path::Path;

use bucketproof::internals::corpus::Corpus;
use bucketproof::internals::drivers::Hello;
use bucketproof::internals::grade::Strictness;
use bucketproof::{Suite, Traits};
use libtest_mimic::Trial;
use serde_json::json;

use crate::project;
use crate::support::{Ran, bucketproof, run, trial};

pub fn trials() -> Vec<Trial> {
    let runtimes = [("python", "python3"), ("node", "node"), ("go", "go"), ("java", "javac"), ("rust", "cargo")];
    let in_memory = runtimes.map(|(language, runtime)| {
        trial(format!("samples::{language}"), &[runtime], move || {
            let folder = project(&[("cases/crowd.json", &crowd())]);
            run(folder.path(), ["init", language]).exits(0);
            assert_passes(folder.path(), &Suite::ALL);
            check(folder.path(), &["--goldens", "cases", "--only", "crowd/come-back"]).exits(0);
        })
    });
    let redis = trial("samples::redis", &["redis-server"], || {
        let folder = project(&[]);
        run(folder.path(), ["init", "redis"]).exits(0);
        assert!(check(folder.path(), &[]).exits(0).json()["summary"]["passed"].as_u64() >= Some(100));
    });
    in_memory.into_iter().chain([redis]).collect()
}

/// More keys than a sample holds before it starts to forget those whose buckets are full.
fn crowd() -> String {
    let step = |key: u32, ms: u32| json!({"at_s": f64::from(ms) / 1e3, "request_count": 1, "key": key.to_string()});
    let steps: Vec<_> = (0..2500).map(|key| step(key, key)).chain((0..2500).map(|key| step(key, 2500))).collect();
    let why = "Only full buckets may be forgotten.";
    let case =
        json!({"id": "crowd/come-back", "why": why, "tags": [], "capacity": 1, "refill_rate": 1, "steps": steps});
    json!({"format": 1, "suite": "keys", "cases": [case]}).to_string()
}

/// `bucketproof check`, with the JSON report.
pub fn check(folder: &Path, arguments: &[&str]) -> Ran {
    // This crate's own build has fetched all that the Rust adapter needs.
    let mut command = bucketproof(folder);
    command.args(["check", "--format", "json"]).args(arguments);
    Ran::of(command.env("CARGO_NET_OFFLINE", "true").env_remove("CARGO_TARGET_DIR"))
}

/// Every case of these suites that binds a limiter with no traits runs, and passes.
pub fn assert_passes(folder: &Path, suites: &[Suite]) {
    let hello = Hello::new("any", suites, Traits::default());
    let corpus = Corpus::embedded();
    let binding = corpus.cases().iter().filter(|case| hello.skip_reason(case, Strictness::Tolerant).is_none());
    let binding: Vec<_> = binding.map(|case| case.suite).collect();
    assert!(suites.iter().all(|suite| binding.contains(suite)));
    assert_eq!(check(folder, &[]).exits(0).json()["summary"]["passed"], binding.len());
}
