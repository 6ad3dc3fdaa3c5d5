//! When a correct service passes, and when a run shows too little to say.

use std::path::Path;

use libtest_mimic::Trial;

use crate::middleware::{CORRECT, Middleware};
use crate::support::{Ran, run};
use crate::{USUAL, assert_measured, check, check_fails, decided};

fn check_once(middleware: Middleware, flags: &str) -> Ran {
    run(Path::new("."), format!("check --service {} {flags}", middleware.serve().url).split(' '))
}

#[track_caller]
fn assert_undecided(middleware: Middleware, flags: &str, advice: &str) {
    let ran = check_once(middleware, flags).exits(2);
    assert!(ran.stdout.contains(" 0 failed") && ran.stdout.contains(advice), "{}", ran.transcript());
}

fn a_jittery_service_passes() {
    assert_measured(&check(&Middleware { jitter_ms: 60, ..CORRECT }.serve().url, USUAL, 0), 5.0, 2.0);
}

fn a_service_that_is_slower_than_its_tokens_is_undecided() {
    assert_undecided(Middleware { delay_ms: 300, jitter_ms: 300, ..CORRECT }, USUAL, "Run this nearer");
}

fn a_large_bucket_on_a_slow_service_is_drained_in_batches() {
    let served = Middleware { capacity: 500.0, rate: 5000.0 / 3600.0, delay_ms: 25, ..CORRECT }.serve();
    let report =
        check(&served.url, "--capacity 500 --rate 5000/h --key-header X-Api-Key --only service/first-burst", 0);
    assert_measured(&report, 500.0, 5000.0 / 3600.0);
}

fn quotas_that_a_real_clock_cannot_tell_are_undecided() {
    let at = |capacity, rate| Middleware { capacity, rate, ..CORRECT };
    let keyed = |quota| format!("{quota} --key-header X-Api-Key --time 5");
    assert_undecided(at(10.0, 1000.0), &keyed("--capacity 10 --rate 1000/s"), "A token comes every 1.0 ms");
    assert_undecided(at(5.0, 1.0 / 60.0), &keyed("--capacity 5 --rate 1/min"), "add --time 90");
    assert_undecided(at(20_000.0, 2.0), &keyed("--capacity 20000 --rate 2/s"), "raise --max-requests");
    assert_undecided(at(1e6, 2.0), &keyed("--capacity 1000000 --rate 2/s"), "cannot be drained");
    assert_undecided(at(50.0, 2.0), "--capacity 50 --rate 2/s --time 5", "give --key-header");
}

fn with_no_key_cases_run_in_turn_from_any_balance() {
    let (served, flags) = (Middleware { capacity: 3.0, ..CORRECT }.serve(), "--rate 2/s --time 12");
    let report = check(&served.url, &format!("--capacity 3 {flags}"), 0);
    assert!(report["not_checked"].to_string().contains("separate keys"), "{report:#}");
    // The run before has left the bucket drained.
    let report = check_fails(&served.url, &format!("--capacity 4 {flags}"), "other-quota");
    assert_measured(&report, 3.0, 2.0);
}

fn it_joins_the_config_and_the_matrix() {
    let (folder, [good, bad]) =
        (tempfile::tempdir().unwrap(), [5.0, 6.0].map(|capacity| Middleware { capacity, ..CORRECT }.serve()));
    let entry = |name, url| {
        format!(
            "[[implementation]]\nname = '{name}'\nservice = '{url}'\nkey_header = 'X-Api-Key'\ntime = 10\ndenial_status = 429\n"
        )
    };
    let config =
        format!("quotas = [{{ capacity = 5, rate = '2/s' }}]\n{}{}", entry("good", &good.url), entry("bad", &bad.url));
    std::fs::write(folder.path().join("bucketproof.toml"), config).unwrap();
    let parts = ["Cases passed, of those that ran", "capacity 6, rate", "Rerun: bucketproof check bad --only "];
    decided(folder.path(), "check", 1, |ran| parts.iter().all(|part| ran.stdout.contains(part)));
    decided(folder.path(), "check good --accept", 0, |ran| ran.stdout.contains("commit it"));
    let fuzzed = run(folder.path(), ["fuzz", "good"]).exits(2);
    assert!(fuzzed.stderr.contains("fake clock"), "{fuzzed:?}");
}

pub fn trials() -> Vec<Trial> {
    trials![
        with_no_key_cases_run_in_turn_from_any_balance,
        it_joins_the_config_and_the_matrix,
        quotas_that_a_real_clock_cannot_tell_are_undecided,
        a_jittery_service_passes,
        a_service_that_is_slower_than_its_tokens_is_undecided,
        a_large_bucket_on_a_slow_service_is_drained_in_batches
    ]
}
