//! Quotas tried on traffic: what a bucket admits, how large it must be, and whether a log kept to it.

mod audit;
mod error;
mod gauge;
mod log;
mod pattern;
mod per_key;
mod request;
mod series;
mod simulate;
mod size;
mod source;

pub use audit::*;
pub use error::*;
pub use log::{ColumnsRead, Log, LogOptions, TimeUnit};
pub use pattern::{Pattern, Shape};
pub use per_key::{KeyNeed, KeyNeeds};
pub use request::Moment;
pub use series::Point;
pub use simulate::{Options, Simulation, Tally, simulate};
pub use size::{Need, Sizing, rates_around, rates_between, size};
pub use source::{Totals, Traffic};
