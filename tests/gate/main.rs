//! `bucketproof check` as a user runs it: its flags, its config, the gate's rules, and each report.

mod adapter;
mod command_line;
mod config;
mod project;
mod reports;
mod rules;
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
    let groups = [command_line::trials(), config::trials(), rules::trials(), reports::trials()];
    support::run_trials(groups.into_iter().flatten().collect())
}
