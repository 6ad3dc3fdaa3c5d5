//! One implementation's part of a run.

use super::known::Fit;
use super::{Attempt, Problem, ProblemKind};
use crate::corpus::Graded;
use crate::run::{Counts, Status};

#[derive(Debug)]
pub struct Tested<'a> {
    pub name: String,
    pub attempt: &'a Attempt<'a>,
    pub(super) known: Fit<'a>,
}

impl<'a> Tested<'a> {
    /// Each case. Empty if it could not be checked.
    pub fn results(&self) -> &'a [Graded<'a>] {
        self.attempt.as_ref().map_or(&[], |checked| &checked.results)
    }

    pub fn status(&self, graded: &Graded<'_>) -> Status {
        if self.known_reason(graded).is_some() { Status::KnownFailure } else { Status::of(graded) }
    }

    /// The reason that the config gives for this failure, if it is a known one.
    pub fn known_reason(&self, graded: &Graded<'_>) -> Option<&'a str> {
        self.known.covered.get(graded.case.id.as_str()).map(|entry| entry.reason.as_str())
    }

    pub fn counts(&self) -> Counts {
        self.results().iter().map(|graded| self.status(graded)).collect()
    }

    pub(super) fn problems(&self) -> Vec<Problem> {
        let problem = |kind, message| Problem::new(kind, Some(&self.name), message);
        match self.attempt {
            Err(cause) => vec![problem(ProblemKind::NotChecked, cause.clone())],
            Ok(checked) => {
                // With no results, every case that was chosen has drifted, and that is the one thing to say.
                let gaps = if checked.results.is_empty() { Vec::new() } else { checked.gaps() };
                let stale = self.known.stale.iter().map(|(entry, why)| format!("`{}` {why}", entry.key));
                let gaps = gaps.into_iter().map(|gap| problem(ProblemKind::Gap, gap));
                gaps.chain(stale.map(|message| problem(ProblemKind::Stale, message))).collect()
            }
        }
    }
}
