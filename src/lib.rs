//! The conformance kit for token bucket rate limiters.
//!
//! The core makes one exact decision from five numbers, and reads no clock:
//!
//! ```
//! use bucketproof::{Input, decide};
//!
//! // Capacity 10, 2 tokens a second, 5 tokens, 1.5 seconds later, a request for 9.
//! let outcome = decide(Input::new(10.0, 2.0, 5.0, 1.5, 9.0)?).outcome;
//! assert!(!outcome.allowed);
//! assert_eq!(outcome.wait_seconds, 0.5);
//! # Ok::<(), bucketproof::InvalidInput>(())
//! ```
//!
//! To run the corpus on a Rust limiter in your own `cargo test`, implement [`Limiter`] and see the `harness` module.
//! With `default-features = false, features = ["harness"]`, that pulls in no CLI, server or Redis client.
//!
//! Data flows one way: [`corpus`] gives cases, one of the [`drivers`] gets replies, [`grade`] judges them, and
//! [`report`] says what went wrong. The core is a reference to compare with, not a limiter to put in a request path:
//! it has no clock, storage or locks.

pub mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod core;
pub mod corpus;
pub mod drivers;
#[cfg(feature = "cli")]
pub mod eval;
#[cfg(feature = "cli")]
pub mod export;
pub mod faults;
pub mod fuzz;
#[cfg(feature = "cli")]
pub mod gate;
pub mod grade;
#[cfg(feature = "harness")]
pub mod harness;
#[cfg(feature = "cli")]
pub mod init;
pub mod protocol;
#[cfg(feature = "web")]
pub mod quota;
pub mod report;
#[cfg(feature = "cli")]
pub mod serve;
pub mod text;
#[cfg(feature = "cli")]
pub mod toml_file;
#[cfg(feature = "web")]
pub mod web;

pub use crate::core::{Decision, Field, Input, InvalidInput, Outcome, decide};
pub use crate::corpus::Suite;
pub use crate::drivers::{Limiter, Setup};
pub use crate::protocol::{Answer, Refill, Remaining, Traits};
