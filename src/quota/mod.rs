//! Quotas tried on traffic: what a bucket admits, and how large it must be to admit everything.
//!
//! ```
//! use bucketproof::quota::{Log, LogOptions, Traffic, size};
//!
//! let log = Log::new("time,cost\n0,5\n1,5\n".as_bytes(), &LogOptions::default())?;
//! let sizing = size(Traffic::Log(log), &"120/min".parse()?, &[], u64::MAX)?;
//! assert_eq!(sizing.least.capacity, 8.0);
//! # Ok::<(), bucketproof::quota::Error>(())
//! ```

mod log;
mod pattern;
mod series;
mod simulate;
mod size;
mod traffic;
mod units;

pub use log::{Log, LogOptions, TimeUnit};
pub use pattern::{Pattern, Shape};
pub use series::Point;
pub use simulate::{Options, Simulation, Tally, simulate};
pub use size::{Need, Sizing, size};
pub use traffic::{Moment, Summary, Traffic};
pub use units::{Rate, Seconds};

/// What is wrong with a rate, a pattern or a log, for people.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn on_line(line: u64, problem: impl std::fmt::Display) -> Self {
        Self(format!("line {line}: {problem}"))
    }
}

fn number<S: serde::Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&crate::core::Number(*value), serializer)
}
