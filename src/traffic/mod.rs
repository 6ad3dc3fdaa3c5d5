//! Quotas tried on traffic: what a bucket admits, and how large it must be to admit everything.

mod error;
mod log;
mod pattern;
mod request;
mod series;
mod simulate;
mod size;
mod source;

pub use error::Error;
pub use log::{Log, LogOptions, TimeUnit};
pub use pattern::{Pattern, Shape};
pub use request::Moment;
pub use series::Point;
pub use simulate::{Options, Simulation, Tally, simulate};
pub use size::{Need, Sizing, rates_around, rates_between, size};
pub use source::{Totals, Traffic};
