//! Several implementations behind one exit status. `docs/ci.md` describes the rules.

mod accept;
mod baseline;
mod cases;
mod config;
mod disagreement;
mod judgement;
mod known;
mod plan;
mod problem;
mod source;
mod tested;

pub use accept::accept;
pub use baseline::Baseline;
pub use cases::Cases;
pub use config::Config;
pub use disagreement::Disagreement;
pub use judgement::Judgement;
pub use known::KnownFailure;
pub use plan::{Attempt, Gate, Implementation};
pub use problem::{Problem, ProblemKind};
pub use source::Source;
pub use tested::Tested;
