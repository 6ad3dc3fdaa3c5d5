//! The decision: exact, pure, and with no clock. It imports nothing above it.

mod bucket;
mod decision;
mod exact;
mod input;

mod meaning;
mod number;
mod parse;
mod rule;
mod small;

pub use bucket::Bucket;
pub use decision::{Decision, FORMULA, Outcome, decide};
pub use exact::Exact;
pub use input::{Field, Input, InvalidInput, NonNegative, Positive};
pub use number::Number;
