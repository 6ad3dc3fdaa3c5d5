//! An adapter's hello and replies: whatever they say can be graded and diagnosed, and stays text.

#![no_main]

use std::collections::HashSet;
use std::sync::LazyLock;

use bucketproof::internals::corpus::{Case, Corpus, Graded, Reply, Trace};
use bucketproof::internals::drivers::Hello;
use bucketproof::internals::faults::diagnose;
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::describe_failure;
use bucketproof::internals::text::printable;

/// One short case of each suite and length, so that most replies fit some.
static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let (mut shapes, steps) = (HashSet::new(), |case: &Case| case.trace().map_or(1, Trace::step_count));
    let is_new = |case: &&Case| steps(case) <= 4 && shapes.insert((case.suite, steps(case)));
    Corpus::embedded().cases().iter().filter(is_new).cloned().collect()
});

fn assert_text(shown: &str) {
    assert_eq!(shown, printable(shown));
}

libfuzzer_sys::fuzz_target!(|stdout: &str| {
    let Some((hello, line)) = stdout.split_once('\n') else { return };
    let Ok(hello) = Hello::parse(hello).inspect_err(|problem| assert_text(problem)) else { return };
    let strictness = if line.len() % 4 == 0 { Strictness::Exact } else { Strictness::Tolerant };
    let sent = CASES.iter().filter(|case| hello.skip_reason(case, strictness).is_none());
    let graded = sent.filter_map(|case| {
        let reply = Reply::parse(line, None, case).inspect_err(|problem| assert_text(problem)).ok()?;
        Some(Graded::new(case, reply, &hello.traits, strictness))
    });
    let results: Vec<_> = graded.collect();
    results.iter().for_each(|graded| assert_text(&describe_failure(graded)));
    if results.iter().any(|graded| graded.failure().is_some()) {
        diagnose(&hello, &results).iter().for_each(|finding| assert_text(&finding.to_string()));
    }
});
