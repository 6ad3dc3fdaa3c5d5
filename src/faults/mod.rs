//! Models of faulty limiters. They measure the corpus's power, and name the bug behind a failure.

mod catalogue;
mod diagnosis;
mod evidence;
mod fault;
mod model;
mod state;
mod waiters;

pub use catalogue::{all, caught_by};
pub use diagnosis::{Finding, diagnose};
pub use fault::Fault;
#[cfg(feature = "internals")]
pub use model::Model;
