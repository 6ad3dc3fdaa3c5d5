//! One request of some traffic.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::log::Key;
use crate::core::{Exact, Number, number};

#[derive(Clone)]
pub(super) struct Request {
    /// Seconds since the first request.
    pub at: Exact,
    pub cost: Exact,
    pub line: Option<u64>,
    /// The time in nanoseconds and the cost, if both are known to be whole.
    pub whole: Option<(u64, u64)>,
    pub key: Option<Arc<Key>>,
}

impl Request {
    pub const NONE: Self = Self { at: Exact::ZERO, cost: Exact::ZERO, line: None, whole: None, key: None };

    pub fn moment(&self) -> Moment {
        Moment { at_s: self.at.down(), line: self.line }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Moment {
    /// Seconds since the first request.
    #[serde(serialize_with = "number")]
    pub at_s: f64,
    /// Its line, if it is from a log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} s", Number((self.at_s * 1e6).round() / 1e6))?;
        self.line.map_or(Ok(()), |line| write!(f, " (line {line})"))
    }
}
