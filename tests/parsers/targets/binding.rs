//! A Redis binding, with a script's reply as JSON on the line above it: any that loads writes calls that are JSON.

#![no_main]

use std::sync::LazyLock;

use bucketproof::Suite;
use bucketproof::internals::corpus::{Case, Corpus, Trace};
use bucketproof::internals::drivers::redis::dry_run;

/// The shortest trace of each suite.
static TRACES: LazyLock<Vec<Trace>> = LazyLock::new(|| {
    let corpus = Corpus::embedded();
    let traces = |suite| corpus.cases().iter().filter(move |case| case.suite == suite).filter_map(Case::trace);
    Suite::ALL.into_iter().filter_map(|suite| traces(suite).min_by_key(|trace| trace.step_count())).cloned().collect()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((reply, binding)) = text.split_once('\n') else { return };
    let reply = serde_json::from_str(reply).unwrap_or_else(|_| reply.into());
    if let Ok((calls, _)) = dry_run(binding, &TRACES[text.len() % TRACES.len()], reply) {
        assert!(serde_json::from_slice::<serde_json::Value>(&calls).unwrap().is_array());
    }
});
