//! `check --service`, on real gateways and on a small middleware with planted bugs.

/// A trial for each of these functions, which need no outside tool.
macro_rules! trials {
    ($($test:ident),*) => { vec![$(crate::support::trial(stringify!($test), &[], $test)),*] };
}

mod bugs;
mod gateways;
mod known;
mod middleware;
mod requests;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::Arguments;
use serde_json::Value;
use support::{Ran, run};

/// The trials sleep for most of their time. Many more at once would stall each other.
const SIDE_BY_SIDE: usize = 12;
/// A token takes half a second, which is long beside the stalls of a loaded machine.
const USUAL: &str = "--capacity 5 --rate 2/s --key-header X-Api-Key --time 10";

/// On a loaded machine, stalls can leave a run undecided or its cause unnamed, and it is then made again. A wrong
/// verdict never is: each run must end with `status`, or say that it was undecided.
#[track_caller]
fn decided(folder: &Path, args: &str, status: i32, is_clear: impl Fn(&Ran) -> bool) -> Ran {
    for _ in 0..4 {
        let ran = run(folder, args.split(' '));
        if !ran.stderr.contains("too little was decided") {
            let ran = ran.exits(status);
            if is_clear(&ran) {
                return ran;
            }
        }
    }
    let ran = run(folder, args.split(' ')).exits(status);
    assert!(is_clear(&ran), "{}", ran.transcript());
    ran
}

/// The service's part of the JSON report, of a run that must end with this status.
#[track_caller]
fn check(url: &str, flags: &str, status: i32) -> Value {
    let ran = decided(Path::new("."), &format!("check --format json --service {url} {flags}"), status, |_| true);
    ran.json()["implementations"][0].take()
}

/// The same, of a run that must fail and name this cause first.
#[track_caller]
fn check_fails(url: &str, flags: &str, cause: &str) -> Value {
    let is_named = |ran: &Ran| ran.json()["implementations"][0]["findings"][0]["id"] == cause;
    let ran = decided(Path::new("."), &format!("check --format json --service {url} {flags}"), 1, is_named);
    ran.json()["implementations"][0].take()
}

/// That the measured ranges hold this quota.
#[track_caller]
fn assert_measured(report: &Value, capacity: f64, per_second: f64) {
    let holds =
        |range: &Value, value| range[0].as_f64() <= Some(value) && range[1].as_f64().is_none_or(|end| value <= end);
    let fits = &report["measured"]["fits"];
    assert!(
        fits.is_object() && holds(&fits["capacity"], capacity) && holds(&fits["refill_rate"], per_second),
        "{report:#}"
    );
}

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let arguments = Arguments { test_threads: arguments.test_threads.or(Some(SIDE_BY_SIDE)), ..arguments };
    let trials = [gateways::trials(), verdicts::trials(), known::trials(), bugs::trials(), requests::trials()];
    libtest_mimic::run(&arguments, trials.into_iter().flatten().collect()).exit_code()
}
