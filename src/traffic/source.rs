//! Requests in order of time, from a pattern or a log.

use serde::Serialize;

use super::request::Request;
use super::{ColumnsRead, Error, Log, Pattern};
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
    /// For the page's pickers.
    #[serde(skip)]
    pub columns: Option<ColumnsRead>,
}

impl Traffic<'_> {
    /// Hands over each request in order of time. A pattern may take its pace from `rate`.
    pub(super) fn play(self, rate: &Rate, max_requests: u64, mut each: impl FnMut(&Request)) -> Result<Totals, Error> {
        let (mut requests, mut tokens, mut now) = (0, Exact::ZERO, Exact::ZERO);
        let send = |request: Request| {
            each(&request);
            (requests, tokens, now) = (requests + 1, &tokens + &request.cost, request.at);
        };
        let (description, columns) = match self {
            Self::Pattern(pattern) => (pattern.play(rate, max_requests, send)?, None),
            Self::Log(mut log) => log.play(max_requests, send).map(|()| (log.describe(), Some(log.columns())))?,
        };
        Ok(Totals { description, requests, tokens: tokens.down(), duration_s: now.down(), columns })
    }
}
