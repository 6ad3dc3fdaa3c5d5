//! Real limiters: the correct ones pass, and the faulty ones fail for their known bugs and nothing else.

mod catalogue;
mod governor;
mod page;
mod run;
#[path = "../support/mod.rs"]
mod support;
#[path = "../redis/third_party/mod.rs"]
mod third_party;

use std::process::ExitCode;

use bucketproof::Suite;
use bucketproof::internals::corpus::Corpus;
use bucketproof::internals::drivers::InProcess;
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::{Checked, Plan, describe_failure, fuzz};
use libtest_mimic::Trial;

use crate::catalogue::{LIBRARIES, Library};

fn main() -> ExitCode {
    if let Some(path) = std::env::var_os("BUCKETPROOF_LIBRARIES_PAGE") {
        bucketproof::internals::text::write_atomically(path.as_ref(), page::render().as_bytes()).unwrap();
        return ExitCode::SUCCESS;
    }
    let fuzzed = support::trial("governor::passes_generated_cases", &[], governor_passes_generated_cases);
    support::run_trials(LIBRARIES.iter().flat_map(trials).chain([fuzzed]).collect())
}

fn trials(library: &'static Library) -> Vec<Trial> {
    let needs = library.needs();
    let needs: Vec<_> = needs.iter().map(String::as_str).collect();
    let name = |what: &str| format!("{}::{what}", library.name);
    let mut trials = if library.bugs.is_empty() {
        vec![support::trial(name("passes"), &needs, || passes_once_mended(library))]
    } else {
        vec![
            support::trial(name("fails_and_is_diagnosed"), &needs, || fails(library)),
            support::trial(name("passes_once_mended"), &needs, || passes_once_mended(library)),
        ]
    };
    if !library.planted.is_empty() {
        trials.push(support::trial(name("fails_with_a_planted_waiting_bug"), &needs, || planted_bugs_fail(library)));
    }
    trials
}

/// Since the mended library passes every case, a failure here is the planted bug's.
fn planted_bugs_fail(library: &Library) {
    let corpus = Corpus::embedded();
    let mut waiting = corpus.select(&[]).unwrap();
    waiting.retain(|case| matches!(case.suite, Suite::Acquire | Suite::Queue));
    for &planted in library.planted {
        let edits: Vec<_> = library.bugs.iter().flat_map(|bug| bug.mend).chain(planted).copied().collect();
        let checked = library.check_edited(&waiting, &edits);
        assert!(checked.summary().failed > 0, "{planted:?} passes");
        assert_eq!(checked.stderr, "", "{planted:?} must fail by its answers, and not by crashing");
    }
}

fn passes_once_mended(library: &Library) {
    let mut corpus = Corpus::embedded();
    corpus.merge(run::findings()).unwrap();
    let checked = library.check(&corpus.select(&[]).unwrap(), library.bugs);
    assert!(checked.conforms(), "{}", failures(&checked));
    let least = if checked.hello.suites.contains(&Suite::Trace) { 150 } else { 20 };
    assert!(checked.summary().passed >= least, "too much was skipped: {:?}", checked.skips());
}

fn governor_passes_generated_cases() {
    let plan = Plan { suites: &Suite::ALL, seed: 1, cases: 5000, time: None, strictness: Strictness::Tolerant };
    let fuzzed = fuzz(&mut InProcess::new::<governor::Governor>("governor").unwrap(), plan, &|_| ()).unwrap();
    assert!(fuzzed.counterexample.is_none() && fuzzed.summary.passed > 4500, "{fuzzed:?}");
}

fn fails(library: &Library) {
    let corpus = Corpus::embedded();
    let checked = library.check(&corpus.select(&[]).unwrap(), &[]);
    let named: Vec<_> = checked.findings.iter().map(|finding| finding.id.as_str()).collect();
    assert!(!named.is_empty(), "no cause was named:\n{}", failures(&checked));
    assert!(named.iter().all(|id| library.bugs.iter().any(|bug| bug.fault == *id)), "{named:?}");
    for bug in library.bugs {
        let findings = run::findings();
        let fails = |mended| library.check(&[findings.get(bug.case).unwrap()], mended).summary().passed == 0;
        assert!(fails(&[]) && !fails(std::slice::from_ref(bug)), "{} must show this bug and no other", bug.case);
    }
}

fn failures(checked: &Checked<'_>) -> String {
    let failures = checked.failures().map(describe_failure);
    failures.chain(checked.gaps()).chain([checked.stderr.clone()]).collect::<Vec<_>>().join("\n")
}
