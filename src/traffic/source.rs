//! Requests in order of time, from a pattern or a log.

use serde::Serialize;

use super::request::Request;
use super::{Error, Log, Pattern};
use crate::core::{Exact, Rate, number};

pub enum Traffic<'a> {
    Pattern(Pattern),
    Log(Log<'a>),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Totals {
    /// What the pattern is, or how the log was read.
    pub description: String,
    pub requests: u64,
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
    ) -> Result<Totals, Error> {
        let (mut requests, mut tokens, mut now) = (0, Exact::ZERO, Exact::ZERO);
        let send = |request: Request| {
            each(&request, &request.at.saturating_sub(&now));
            (requests, tokens, now) = (requests + 1, &tokens + &request.cost, request.at);
        };
        let description = match self {
            Self::Pattern(pattern) => pattern.play(rate, max_requests, send)?,
            Self::Log(log) => log.play(max_requests, send)?,
        };
        Ok(Totals { description, requests, tokens: tokens.down(), duration_s: now.down() })
    }
}
