//! Select, drive, grade, diagnose: the one path of `check`, `fuzz` and the harness.

mod check;
mod counts;
mod describe;
mod fuzz;
#[cfg(feature = "harness")]
pub mod harness;
#[cfg(feature = "cli")]
mod save;
mod shrink;

pub use check::*;
pub use counts::{Counts, Status};
pub use describe::{describe_case, describe_failure, describe_working};
pub use fuzz::{Counterexample, Fuzzed, Plan, fuzz};
#[cfg(feature = "cli")]
pub use save::{save, stable_id};
