//! The shortest stretch of a log that proves a violation. The grader finds the violation; this only explains it.

use std::collections::VecDeque;

use serde::Serialize;

use crate::core::{Number, number};

/// Past this many, every other start is dropped: a proof is then still true, and nearly the shortest.
const MAX_STARTS: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Violation {
    OverAdmission,
    WrongDenial,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Proof {
    /// The line of the wrong decision.
    pub line: u64,
    /// The earliest and the latest row of the stretch, by time.
    pub from_line: u64,
    pub to_line: u64,
    /// From the one to the other, as logged.
    #[serde(serialize_with = "number")]
    pub seconds: f64,
    /// The tokens that were admitted in it. For a wrong denial, that is after its first row.
    #[serde(serialize_with = "number")]
    pub tokens: f64,
    /// For an over-admission: the most that a correct limiter could have admitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_tokens: Option<Number>,
    /// Whether the stretch opens with a denial, which shows that the bucket was then nearly empty.
    pub from_denial: bool,
}

/// A row at which a proof could start.
#[derive(Clone, Copy, Default)]
pub(super) struct ProofStart {
    /// The lower this is, the more the start proves.
    pub level: f64,
    pub at: u64,
    pub line: u64,
    /// The key's tokens before the stretch.
    pub spent: f64,
    pub is_denial: bool,
}

/// The starts that no later one beats, so their levels rise.
#[derive(Default)]
pub(super) struct ProofStarts {
    earlier: VecDeque<ProofStart>,
    /// Kept apart, as most rows only replace it.
    latest: Option<ProofStart>,
}

impl ProofStarts {
    #[inline(always)]
    pub fn push(&mut self, start: ProofStart) {
        match self.latest.replace(start) {
            Some(before) if before.level < start.level => {
                if self.earlier.len() == MAX_STARTS {
                    self.earlier = self.earlier.iter().step_by(2).copied().collect();
                }
                self.earlier.push_back(before);
            }
            _ => {
                while self.earlier.back().is_some_and(|earlier| earlier.level >= start.level) {
                    self.earlier.pop_back();
                }
            }
        }
    }

    /// Of the starts below `level`, keeps only the latest.
    pub fn forget_below(&mut self, level: f64) {
        while !self.earlier.is_empty()
            && self.earlier.get(1).or(self.latest.as_ref()).is_some_and(|next| next.level < level)
        {
            self.earlier.pop_front();
        }
    }

    pub fn latest_below(&mut self, level: f64) -> ProofStart {
        self.forget_below(level);
        self.earlier.front().copied().or(self.latest).unwrap_or_default()
    }

    /// Whether the next push would need more memory.
    #[inline(always)]
    pub fn is_crowded(&self) -> bool {
        self.earlier.len() == self.earlier.capacity()
    }
}
