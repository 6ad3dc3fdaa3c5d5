//! How many cases went which way.

use serde::Serialize;

use crate::corpus::{Grade, Graded};

/// How a case went, once known failures are allowed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    KnownFailure,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub known_failures: usize,
}

impl Status {
    /// With no failure known.
    pub fn of(graded: &Graded<'_>) -> Self {
        match graded.grade {
            Grade::Pass => Self::Passed,
            Grade::Fail(_) => Self::Failed,
            Grade::Skip(_) => Self::Skipped,
        }
    }
}

impl Counts {
    pub fn add(&mut self, status: Status) {
        *match status {
            Status::Passed => &mut self.passed,
            Status::Failed => &mut self.failed,
            Status::Skipped => &mut self.skipped,
            Status::KnownFailure => &mut self.known_failures,
        } += 1;
    }
}

impl FromIterator<Status> for Counts {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Self {
        let mut counts = Self::default();
        statuses.into_iter().for_each(|status| counts.add(status));
        counts
    }
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)?;
        if self.known_failures > 0 { write!(f, ", {} known to fail", self.known_failures) } else { Ok(()) }
    }
}
