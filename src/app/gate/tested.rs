//! One implementation's part of a run.

use super::{Attempt, Implementation, Problem, ProblemKind};
use crate::corpus::{Case, Graded};
use crate::run::{Counts, KnownMatch, Power, Status};

#[derive(Debug)]
pub struct Tested<'a> {
    pub name: String,
    pub attempt: &'a Attempt<'a>,
    pub(super) implementation: &'a Implementation,
    /// Every case that it has, chosen or not.
    pub(super) all: &'a [&'a Case],
    pub(super) known: KnownMatch<'a>,
    pub power: Power,
}

impl<'a> Tested<'a> {
    pub(super) fn new(
        name: String,
        attempt: &'a Attempt<'a>,
        implementation: &'a Implementation,
        all: &'a [&'a Case],
        is_partial: bool,
    ) -> Self {
        let Ok(checked) = attempt else {
            return Self { name, attempt, implementation, all, known: KnownMatch::default(), power: Power::default() };
        };
        let known = KnownMatch::of(&implementation.known_failures, checked, all);
        let power = match &checked.results[..] {
            // All that was chosen has drifted, or is another implementation's.
            [] => Power::default(),
            results if is_partial => Power::of_part(results),
            _ => checked.power(&|graded| known.cover(graded).is_some()),
        };
        Self { name, attempt, implementation, all, known, power }
    }

    /// Whether it is a service whose timing showed too little, which is no fault of its limiter.
    pub fn is_undecided(&self) -> bool {
        self.implementation.source.is_service() && !self.power.gaps.is_empty() && self.counts().known_failures == 0
    }

    /// Whether what ran is a sample that `init` wrote.
    pub fn is_sample(&self) -> bool {
        self.attempt.as_ref().is_ok_and(|checked| checked.hello.sample)
    }

    /// Why this failure is not a known one, if the config lists it.
    pub fn why_uncovered(&self, graded: &Graded<'_>) -> Option<&str> {
        self.known.uncovered.get(graded.case.id.as_str()).map(String::as_str)
    }

    /// Each case. Empty if it could not be checked.
    pub fn results(&self) -> &'a [Graded<'a>] {
        self.attempt.as_ref().map_or(&[], |checked| &checked.results)
    }

    pub fn status(&self, graded: &Graded<'_>) -> Status {
        if self.known_reason(graded).is_some() { Status::KnownFailure } else { Status::of(graded) }
    }

    /// The reason that the config gives for this failure, if it is a known one.
    pub fn known_reason(&self, graded: &Graded<'_>) -> Option<&'a str> {
        self.known.cover(graded).map(|entry| entry.reason.as_str())
    }

    pub fn counts(&self) -> Counts {
        self.results().iter().map(|graded| self.status(graded)).collect()
    }

    pub(super) fn problems(&self) -> Vec<Problem> {
        let problem = |kind, message| Problem::new(kind, Some(&self.name), message);
        match self.attempt {
            Err(cause) => vec![problem(ProblemKind::NotChecked, cause.clone())],
            Ok(_) => {
                let stale = self.known.stale.iter().map(|(entry, why)| format!("`{}` {why}", entry.key));
                let gaps = self.power.gaps.iter().map(|gap| problem(ProblemKind::Gap, gap.clone()));
                gaps.chain(stale.map(|message| problem(ProblemKind::Stale, message))).collect()
            }
        }
    }
}
