//! What a correct limiter may answer, one observation at a time. `docs/grading.md` explains the rules.

mod answers;
mod bounds;
mod envelope;
mod grader;
mod mismatch;
mod slack;
mod span;
mod terms;
mod waits;

pub use bounds::Bounds;
pub use grader::{Grader, Observation};
pub use mismatch::{Mismatch, Severity};
pub use slack::{REPORTED_TOKENS, balance_noise};
pub use span::Span;
pub use terms::*;
