//! Several implementations behind one exit status. `docs/ci.md` describes the rules.

mod accept;
mod baseline;
mod cases;
mod config;
mod disagreement;
mod entry;
mod graded_on;
mod judgement;
mod plan;
mod problem;
mod source;
mod tested;

pub use accept::accept;
pub use baseline::Baseline;
pub use cases::{Cases, Selection};
pub use config::Config;
pub use disagreement::Disagreement;
pub use judgement::Judgement;
pub use plan::{Attempt, Gate, Implementation};
pub use problem::{Problem, ProblemKind};
pub use source::Source;
pub use tested::Tested;
