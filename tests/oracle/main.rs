//! The core and the goldens against an independent exact implementation in Python.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::process::{Command, ExitCode};

use bucketproof::Suite;
use support::{Ran, program, repo, run_trials, trial};

/// The families in `inputs.py`.
const FAMILIES: [&str; 11] = [
    "typed_decimal",
    "per_period",
    "seventeen_digits",
    "raw_bits",
    "subnormal",
    "huge",
    "near_fraction",
    "binary_fraction",
    "mixed",
    "near_tie",
    "retry",
];
const INPUTS_PER_FAMILY: &str = "3000";

fn main() -> ExitCode {
    let goldens = Suite::ALL.map(|suite| {
        trial(format!("goldens::{suite}"), &["python3"], move || {
            Ran::of(compare("goldens").arg(repo("goldens").join(suite.name()))).exits(0);
        })
    });
    let random = FAMILIES.map(|family| {
        trial(format!("eval::{family}"), &["python3"], move || {
            Ran::of(compare("eval").args([env!("CARGO_BIN_EXE_bucketproof"), family, INPUTS_PER_FAMILY])).exits(0);
        })
    });
    let control = trial("notices_one_wrong_bit", &["python3"], notices_one_wrong_bit);
    run_trials(goldens.into_iter().chain(random).chain([control]).collect())
}

fn compare(mode: &str) -> Command {
    let mut command = Command::new(program("python3").unwrap());
    command.arg("-B").arg(repo("tests/oracle/compare.py")).arg(mode);
    command
}

fn notices_one_wrong_bit() {
    let folder = tempfile::tempdir().unwrap();
    let golden = fs::read_to_string(repo("goldens/step/wait-and-retry.json")).unwrap();
    let edited = golden.replace("\"wait_seconds\": 0.3333333333333333", "\"wait_seconds\": 0.33333333333333337");
    fs::write(folder.path().join("edited.json"), edited).unwrap();
    let ran = Ran::of(compare("goldens").arg(folder.path())).exits(1);
    assert!(ran.stdout.contains("wait-and-retry/a-third-of-a-second"), "{}", ran.transcript());
}
