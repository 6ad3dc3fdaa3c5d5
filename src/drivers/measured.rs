//! What a run on the real clock showed, beyond each case's grade.

use std::fmt;

use serde::Serialize;

use crate::core::{Number, Rate, round_to_digits};

#[derive(Clone, Debug, Serialize)]
pub struct Measured {
    pub requests: usize,
    /// The quotas that fit every verdict. `None` if no token bucket does.
    pub fits: Option<QuotaRange>,
    /// Why a quota that is one token or 10% off might have passed too, and what to do about it.
    pub undecided: Option<String>,
    #[serde(skip)]
    pub causes: Vec<MeasuredCause>,
    /// What a pass would not speak for.
    #[serde(skip)]
    pub unchecked: Vec<String>,
}

/// Each from the least to the most. An end that was not found is 0 or infinite, which JSON has as null.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct QuotaRange {
    pub capacity: [f64; 2],
    /// In tokens a second.
    pub refill_rate: [f64; 2],
    /// The rate that was stated, whose period people read the measured one in.
    #[serde(skip)]
    pub stated: Rate,
}

/// A likely cause of failures, with its usual fix and the ids of the cases that it explains.
#[derive(Clone, Debug, PartialEq)]
pub struct MeasuredCause {
    pub id: String,
    pub cause: String,
    pub fix: String,
    pub cases: Vec<String>,
}

impl fmt::Display for Measured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.fits, self.requests) {
            (_, 0) => f.write_str("nothing: no request was sent"),
            (Some(fits), requests) => write!(f, "{fits}, from {requests} requests"),
            (None, requests) => write!(f, "no capacity and rate were found that fit its {requests} answers"),
        }
    }
}

impl fmt::Display for QuotaRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let per = match self.stated.period_s() {
            1 => "s".to_owned(),
            60 => "min".to_owned(),
            3600 => "h".to_owned(),
            86_400 => "day".to_owned(),
            seconds => format!("{seconds}s"),
        };
        let [slowest, fastest] = self.refill_rate.map(|rate| rate * self.stated.period.seconds());
        let rates = [round_to_digits(slowest, 4, f64::floor), round_to_digits(fastest, 4, f64::ceil)];
        write!(f, "capacity {}, rate {}", range(self.capacity, ""), range(rates, &format!("/{per}")))
    }
}

fn range([low, high]: [f64; 2], unit: &str) -> String {
    match (low > 0.0, high.is_finite()) {
        _ if low == high => format!("{}{unit}", Number(low)),
        (true, true) => format!("{} to {}{unit}", Number(low), Number(high)),
        (true, false) => format!("at least {}{unit}", Number(low)),
        (false, true) => format!("at most {}{unit}", Number(high)),
        (false, false) => "unknown".to_owned(),
    }
}
