//! Cases: what one is, its file, its replay and its grade; and how cases are generated and simplified.

mod case;
mod collection;
#[cfg(feature = "web")]
pub mod coverage;
mod error;
mod expect;
mod file;
mod generator;
mod grading;
mod pattern;
mod queue;
#[cfg(all(feature = "cli", feature = "internals"))]
pub mod regen;
mod replay;
mod reply;
mod scenarios;
mod scope;
mod simpler;
mod suite;
mod total;
mod trace;

pub use case::{BadInput, Case, Content, ExpectedField, base_id};
pub use collection::Corpus;
pub use error::CorpusError;
pub use file::GoldenFile;
pub use generator::Generator;
pub use grading::{Failure, Grade, Graded, bounds, grade};
pub use pattern::IdPattern;
pub use replay::Played;
pub use reply::*;
pub use scope::outside_traits;
pub use simpler::{complexity, neighbours};
pub use suite::Suite;
pub use trace::{Expected, MAX_STEPS, Step, StepRun, Trace};
