//! Select, drive, grade, diagnose: the one path of `check`, `fuzz` and the harness.

mod check;
mod counts;
mod describe;
mod fuzz;
#[cfg(feature = "harness")]
pub mod harness;
mod known;
mod power;
#[cfg(feature = "cli")]
mod save;
mod shrink;
mod unchecked;

pub use check::*;
pub use counts::{Counts, Status};
pub use describe::{describe_case, describe_failure, describe_symptom};
#[cfg(feature = "internals")]
pub use fuzz::fuzz;
pub use fuzz::{Counterexample, Fuzzed, Plan, Setting, fuzz_in};
pub use known::{Accepted, KnownFailure, KnownFailures, KnownMatch, NEVER_ACCEPTED};
pub use power::Power;
#[cfg(feature = "internals")]
pub use power::{COMMON_FAULTS, COMMON_WAITING_FAULTS};
#[cfg(feature = "cli")]
pub use save::{save, stable_id};
pub use unchecked::SAMPLE;
