//! Ways to get an implementation's replies.

#[cfg(feature = "cli")]
mod agent;
#[cfg(feature = "cli")]
pub mod child;
mod driver;
#[cfg(feature = "cli")]
pub mod http;
mod in_process;
mod measured;
#[cfg(feature = "cli")]
pub mod process;
mod protocol;
#[cfg(feature = "cli")]
pub mod redis;
#[cfg(feature = "cli")]
pub mod service;

pub use driver::{Driver, DriverError};
pub use in_process::{InProcess, Limiter, Setup};
pub use measured::{Measured, MeasuredCause, QuotaRange};
pub use protocol::{DECIDE_PATH, Hello, SentQuota, SentStep, write_request};
