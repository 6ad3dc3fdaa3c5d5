//! Cases that are written relative to the capacity and the time per token, and played at any quota.

mod playing;
mod written;

pub use written::Scenario;
