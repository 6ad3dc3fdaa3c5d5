//! What is wrong with a limiter that fails, and the models of faulty limiters that measure the corpus's power.

mod by_suite;
mod catalogue;
mod conditions;
mod cure;
mod diagnosis;
mod distortion;
mod evidence;
mod fault;
mod finding;
mod fitting;
mod harm;
mod lab;
mod measuring;
mod model;
mod numbers;
mod quantities;
mod screening;
mod search;
mod state;
mod suspect;
mod symptom;
mod theory;
mod unwired;
mod waiters;
mod windows;

pub use catalogue::{all, caught_by, families};
#[cfg(feature = "internals")]
pub use diagnosis::diagnose;
pub use diagnosis::{Diagnosis, examine};
pub use fault::Fault;
pub use finding::Finding;
pub use harm::{Harm, Harms, harms, harms_in_order};
#[cfg(feature = "internals")]
pub use model::Model;
pub use symptom::Symptom;
