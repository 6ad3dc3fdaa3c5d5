//! Bugs that were written apart from the diagnosis, put into running limiters by `run.py`. Each must get its own cause
//! and no other.

#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, ExitCode};

use serde_json::Value;
use support::{Ran, program, repo};

const PYTHON: &str = ".tools/venv/bin/python";

/// The list, the bug, the id of its cause, and words that the cause or a symptom has.
#[rustfmt::skip]
const BUGS: &[(&str, &str, &str, &str)] = &[
    ("reported", "sample-floors-refill", "part-tokens-dropped", "denies wrongly"),
    ("reported", "rate-times-1.07", "rate-too-fast", "multiplied by about 1.07"),
    ("reported", "rate-times-1.15", "rate-too-fast", "multiplied by about 1.15"),
    ("reported", "rate-times-0.93", "rate-too-slow", "multiplied by about 0.93"),
    ("reported", "rate-times-0.7", "rate-too-slow", "where the rate gives"),
    ("reported", "timestamp-moved-by-seconds", "timestamp-step-scaled", "to 0.001 fits"),
    ("reported", "balance-rounded-to-nearest", "balance-rounded", "nearest multiple of 1 token"),
    ("reported", "cap-before-refill", "cap-before-refill", "at one instant"),
    ("reported", "gcra-on-float-timestamp", "debt-in-float-timestamp", "denies wrongly"),
    ("reported", "sliding-counter", "sliding-counter", "not a token bucket"),
    ("reported", "ttl-one-period-set-once", "lifetime-not-renewed", "lets too much through"),
    ("reported", "ttl-two-seconds", "lifetime-fixed", "always about 2 s"),
    ("fitting", "redis-frozen-expires", "frozen-bucket-expires", "about 410 s idle"),
    ("fitting", "redis-ttl-set-once", "lifetime-not-renewed", "where the rate gives"),
    ("fitting", "python-cap-too-high", "cap-too-high", "about 3 tokens"),
    ("fitting", "python-elapsed-capped", "elapsed-capped", "about 47 s"),
    ("fitting", "python-key-prefix", "keys-share-state", "with several keys"),
    ("fitting", "report-sliding-log", "sliding-log", "not a token bucket"),
    ("fitting", "report-fixed-window-aligned", "fixed-window", "not a token bucket"),
    ("fitting", "report-constant-wait", "wait-constant", "gives wrong advice"),
    ("fitting", "report-denial-stores-minus-one", "denial-balance-constant", "about -1 tokens"),
];

fn main() -> ExitCode {
    let trial = |&(list, bug, cause, words): &'static (&str, &str, &str, &str)| {
        let needs: &[&str] =
            if bug.contains("ttl") || bug.contains("redis") { &[PYTHON, "redis-server"] } else { &[PYTHON] };
        support::trial(bug, needs, move || {
            let checked = checked(list, bug);
            let said = format!("{} {}", checked["findings"], checked["symptoms"]);
            let ids: Vec<_> = checked["findings"].as_array().unwrap().iter().map(|finding| &finding["id"]).collect();
            // At the fastest rates a float timestamp also reaches a limit, which is a cause in its own right.
            let ids: Vec<_> = ids.into_iter().filter(|id| **id != "max_rate" || !bug.contains("float")).collect();
            assert_eq!(ids, [cause], "{said}");
            assert!(said.contains(words), "{said}");
        })
    };
    support::run_trials(BUGS.iter().map(trial).collect())
}

/// The limiter's part of the JSON report.
fn checked(list: &str, bug: &str) -> Value {
    let out = tempfile::tempdir().unwrap();
    let servers = program("redis-server").and_then(|server| Some(server.parent()?.to_owned()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new(repo(PYTHON));
    command.env("PATH", std::env::join_paths(servers.into_iter().chain(std::env::split_paths(&path))).unwrap());
    command.arg(repo("tests/bugs/run.py")).arg(env!("CARGO_BIN_EXE_bucketproof"));
    Ran::of(command.arg(repo(&format!("tests/bugs/{list}.json"))).arg(out.path()).arg(bug)).exits(0);
    let report = std::fs::read(out.path().join(format!("{bug}.json"))).unwrap();
    serde_json::from_slice::<Value>(&report).unwrap()["implementations"][0].take()
}
