//! In an empty folder, each sample passes every suite, and fails without its lock.

use std::path::Path;

use bucketproof::internals::corpus::Corpus;
use bucketproof::internals::drivers::Hello;
use bucketproof::internals::grade::Strictness;
use bucketproof::{Suite, Traits};
use libtest_mimic::Trial;
use serde_json::json;

use crate::project;
use crate::projects::replace;
use crate::support::{Ran, bucketproof, run, trial};

/// A language, its runtime, its sample's file, and the edits that take the lock out of it.
type Sample = (&'static str, &'static str, &'static str, &'static [(&'static str, &'static str)]);

const SAMPLES: [Sample; 5] = [
    ("python", "python3", "bucketproof_sample.py", &[("with self._lock:", "if True:")]),
    (
        "node",
        "node",
        "bucket.mjs",
        &[("  take(", "  async take("), ("    // A denial", "    await null;\n    // A denial")],
    ),
    ("go", "go", "sample.go", &[("l.mu.Lock()\n\tdefer l.mu.Unlock()", "")]),
    ("java", "javac", "BucketproofSample.java", &[("synchronized ", "")]),
    (
        "rust",
        "cargo",
        "bucketproof_sample.rs",
        &[
            ("let state = &mut *self.state_now();", "let mut held = self.state_now(); let state = &mut *held;"),
            ("match stored {", "drop(held); let state = &mut *self.state_now(); match state.balances.get_mut(key) {"),
        ],
    ),
];

pub fn trials() -> Vec<Trial> {
    let in_memory = SAMPLES.map(|(language, runtime, sample, unlock)| {
        trial(format!("samples::{language}"), &[runtime], move || {
            let folder = project(&[("cases/crowd.json", &crowd())]);
            run(folder.path(), ["init", language]).exits(0);
            let mut suites = Suite::ALL.to_vec();
            suites.retain(|&suite| suite != Suite::Queue || !["java", "rust"].contains(&language));
            assert_passes(folder.path(), &suites, true);
            let crowd = check(folder.path(), &["--goldens", "cases", "--only", "crowd/come-back"]);
            assert_eq!(crowd.json()["summary"]["passed"], 1);

            let sample = folder.path().join(format!("bucketproof-{language}/{sample}"));
            unlock.iter().for_each(|(old, new)| replace(&sample, old, new));
            fails_every_race(folder.path());
        })
    });
    let redis = trial("samples::redis", &["redis-server"], || {
        let folder = project(&[]);
        run(folder.path(), ["init", "redis"]).exits(0);
        assert!(check(folder.path(), &[]).exits(0).json()["summary"]["passed"].as_u64() >= Some(100));
    });
    in_memory.into_iter().chain([redis]).collect()
}

/// `BUCKETPROOF_RACE_RUNS=20` asks for more runs than are worth their time on every change.
pub fn fails_every_race(folder: &Path) {
    let runs = std::env::var("BUCKETPROOF_RACE_RUNS").map_or(1, |runs| runs.parse().unwrap());
    for _ in 0..runs {
        let report = check(folder, &["--only", "race"]).exits(1).json();
        assert!(report["summary"]["failed"].as_u64() > Some(0), "{report}");
    }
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
pub fn assert_passes(folder: &Path, suites: &[Suite], sample: bool) {
    let hello = Hello::new("any", suites, Traits::default());
    let corpus = Corpus::embedded();
    let binding = corpus.cases().iter().filter(|case| hello.skip_reason(case, Strictness::Tolerant).is_none());
    let binding: Vec<_> = binding.map(|case| case.suite).collect();
    assert!(suites.iter().all(|suite| binding.contains(suite)));
    let report = check(folder, &[]).exits(0).json();
    assert_eq!(report["summary"]["passed"], binding.len());
    assert_eq!(report["implementations"][0]["sample"], sample);
}
