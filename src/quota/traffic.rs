//! Requests in order of time, from a pattern or a log.

use std::fmt;

use serde::Serialize;

use super::{Error, Log, Pattern, Rate, number};
use crate::core::{Exact, Number};

/// What is sent to a bucket.
#[expect(clippy::large_enum_variant, reason = "there is one a run")]
pub enum Traffic<'a> {
    /// Made-up traffic.
    Pattern(Pattern),
    /// Recorded traffic.
    Log(Log<'a>),
}

#[derive(Clone)]
pub(super) struct Request {
    /// Seconds since the first request.
    pub at: Exact,
    pub cost: Exact,
    pub line: Option<u64>,
}

impl Request {
    pub const NONE: Self = Self { at: Exact::ZERO, cost: Exact::ZERO, line: None };

    pub fn moment(&self) -> Moment {
        Moment { at_s: self.at.down(), line: self.line }
    }
}

/// When a request came.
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

/// The traffic as a whole.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// What the pattern is, or how the log was read.
    pub description: String,
    /// How many requests there were.
    pub requests: u64,
    /// What they cost together.
    #[serde(serialize_with = "number")]
    pub tokens: f64,
    /// Seconds from the first to the last.
    #[serde(serialize_with = "number")]
    pub duration_s: f64,
}

impl Traffic<'_> {
    /// Hands over each request with the seconds since the one before. A pattern may take its pace from `rate`.
    pub(super) fn play(
        self,
        rate: &Rate,
        max_requests: u64,
        mut each: impl FnMut(&Request, &Exact),
    ) -> Result<Summary, Error> {
        let (mut requests, mut tokens, mut now) = (0, Exact::ZERO, Exact::ZERO);
        let send = |request: Request| {
            each(&request, &request.at.saturating_sub(&now));
            (requests, tokens, now) = (requests + 1, &tokens + &request.cost, request.at);
        };
        let description = match self {
            Self::Pattern(pattern) => pattern.play(rate, max_requests, send)?,
            Self::Log(log) => log.play(max_requests, send)?,
        };
        Ok(Summary { description, requests, tokens: tokens.down(), duration_s: now.down() })
    }
}
