//! The kinds of case.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A kind of case. An implementation takes the suites that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Suite {
    /// Five inputs and the answer.
    Step,
    /// A bad input and the field to name.
    Validation,
    /// A bucket that starts full, and timed requests.
    Trace,
    /// A trace whose clock steps back.
    Rewind,
    /// A trace over several independent keys.
    Keys,
    /// A trace that changes rate or capacity.
    Retune,
    /// A trace with simultaneous callers.
    Race,
    /// One caller that sleeps until it is served.
    Acquire,
    /// Callers that wait side by side, and may be cancelled.
    Queue,
}

impl Suite {
    /// Every suite.
    pub const ALL: [Self; 9] = [
        Self::Step,
        Self::Validation,
        Self::Trace,
        Self::Rewind,
        Self::Keys,
        Self::Retune,
        Self::Race,
        Self::Acquire,
        Self::Queue,
    ];

    /// Whether its callers wait for their tokens.
    pub const fn waits(self) -> bool {
        matches!(self, Self::Acquire | Self::Queue)
    }

    /// Its name in files and in the protocol.
    pub const fn name(self) -> &'static str {
        ["step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire", "queue"][self as usize]
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
