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
//! The core is a reference to compare with, not a limiter to put in a request path: it has no clock, storage or locks.

#![cfg_attr(not(feature = "internals"), warn(missing_docs))]
// Without the binary, most of the private modules go unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "web")]
mod app;
mod core;
mod corpus;
mod drivers;
mod faults;
mod grade;
mod run;
mod text;
#[cfg(feature = "web")]
mod traffic;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use crate::app::cli::main;
pub use crate::core::{
    Answer, Decision, Field, Input, InvalidInput, NonNegative, Outcome, Positive, Refill, Remaining, Starts, Traits,
    decide,
};
pub use crate::corpus::Suite;
pub use crate::drivers::{Limiter, Setup};
#[cfg(feature = "harness")]
pub use crate::run::harness;

/// The private modules, for this repository's own tests and xtask. They change without notice.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($name:ident),*) => { $(pub mod $name { pub use crate::$name::*; })* };
    }
    open!(text, core, grade, corpus, drivers, faults, run);
    #[cfg(feature = "web")]
    open!(traffic, app);
}
