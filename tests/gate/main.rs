//! `bucketproof check` as a user runs it: its flags, its config, the gate's rules, and each report.

mod adapter;
mod command_line;
mod config;
mod harness;
mod known;
mod power;
mod project;
mod quotas;
mod reports;
mod rules;
mod secrets;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

/// A trial for each function, named after it.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(crate::support::trial(format!("{}::{}", module_path!(), stringify!($test)), &[], $test)),*]
    };
}
use trials;

fn main() -> ExitCode {
    if let Some(habits) = adapter::habits() {
        return adapter::serve(&habits);
    }
    if let Ok(variant) = std::env::var(harness::VARIANT) {
        return harness::run(&variant);
    }
    let groups = [
        command_line::trials(),
        config::trials(),
        rules::trials(),
        reports::trials(),
        known::trials(),
        power::trials(),
        quotas::trials(),
        secrets::trials(),
        harness::trials(),
    ];
    support::run_trials(groups.into_iter().flatten().collect())
}
