//! An output that is out of bounds, and how much that matters.

use std::fmt;

use super::span::Span;
use crate::core::{Number, Output};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mismatch {
    /// The step, from 0.
    pub step: usize,
    pub output: Output,
    /// What would have been accepted, with true and false as 1 and 0.
    pub accepted: Span,
    pub got: f64,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { output, accepted, got, .. } = *self;
        match output {
            Output::Allowed if got == 1.0 => f.write_str("allowed, and must be denied"),
            Output::Allowed => f.write_str("denied, and must be allowed"),
            Output::CanSatisfy => write!(f, "{output} is {}, and must be {}", got == 1.0, got != 1.0),
            Output::GrantedNs => {
                let time = |nanos: f64| {
                    Span::point(nanos / 1e9).widened((got - nanos).abs().min(1e6) / 1e11).describe(f64::NAN)
                };
                let served = if got.is_finite() {
                    format!("served at {} s", Number(got.round() / 1e9))
                } else {
                    "never served".to_owned()
                };
                match accepted.low {
                    f64::INFINITY => write!(f, "{served}, after it was cancelled"),
                    earliest if got < earliest => write!(f, "{served}, and must wait until {} s", time(earliest)),
                    _ => write!(f, "{served}, and must be served by {} s", time(accepted.high)),
                }
            }
            _ => write!(f, "{output} is {}, and must be {}", Number(got), accepted.describe(got)),
        }
    }
}

/// What is wrong, from the least harm to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Number,
    /// A client that obeys the answer comes back too soon or too late, or gives up.
    Advice,
    Denial,
    Admission,
}

impl Mismatch {
    pub fn severity(&self) -> Severity {
        match (self.output, self.got > self.accepted.high) {
            (Output::Allowed | Output::Admitted, true) | (Output::GrantedNs, false) => Severity::Admission,
            (Output::Allowed | Output::Admitted, false) | (Output::GrantedNs, true) => Severity::Denial,
            (Output::WaitSeconds | Output::ResetSeconds | Output::CanSatisfy, _) => Severity::Advice,
            _ => Severity::Number,
        }
    }
}
