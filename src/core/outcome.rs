//! What a request comes to.

use serde::{Deserialize, Serialize};

use super::number::number;

/// What a request comes to. Every number is finite, and none is negative or -0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    /// The balance after the refill, rounded down.
    #[serde(serialize_with = "number")]
    pub tokens_available: f64,
    /// Whether that covers the request.
    pub allowed: bool,
    /// The balance after the request, rounded down.
    #[serde(serialize_with = "number")]
    pub tokens_remaining: f64,
    /// The cost if allowed, else 0.
    #[serde(serialize_with = "number")]
    pub tokens_consumed: f64,
    /// The tokens missing, rounded up.
    #[serde(serialize_with = "number")]
    pub deficit: f64,
    /// The time until they are there, rounded up; 0 if they never will be.
    #[serde(serialize_with = "number")]
    pub wait_seconds: f64,
    /// Whether the request passes now or after a wait.
    pub can_satisfy: bool,
}
