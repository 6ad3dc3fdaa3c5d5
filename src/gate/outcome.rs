//! The verdict on a whole run, from which every report is written.

use serde::Serialize;

use super::disagreement::disagreements;
use super::known::Fit;
use super::{Attempt, Cases, Config, Disagreement, Gate, Problem, ProblemKind, Source};
use crate::check::Graded;
use crate::grade::Verdict;

/// All that came of a run.
#[derive(Debug)]
pub struct Outcome<'a> {
    /// Each implementation, in the order of the config.
    pub tested: Vec<Tested<'a>>,
    /// All that fails the run, other than a case.
    pub problems: Vec<Problem>,
    /// Cases that were passed and decided differently.
    pub disagreements: Vec<Disagreement>,
    /// What the baseline does not guard, if anything. It does not fail the run.
    pub unguarded: Option<String>,
}

/// One implementation's part of an [`Outcome`].
#[derive(Debug)]
pub struct Tested<'a> {
    /// Its name in reports.
    pub name: String,
    /// Its results, or why there are none.
    pub attempt: &'a Attempt<'a>,
    pub(super) known: Fit<'a>,
}

/// How a case went, once known failures are allowed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    KnownFailure,
}

/// How many cases have each [`Status`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub known_failures: usize,
}

impl<'a> Outcome<'a> {
    /// Holds what [`Gate::run`] gave against the gate's rules, and against the baseline of its config if it has one.
    pub fn judge(gate: &'a Gate, attempts: &'a [Attempt<'a>], cases: &Cases, config: Option<&Config>) -> Self {
        let mut problems = cases.drifted.clone();
        let mut all = Vec::new();
        for (implementation, attempt) in gate.implementations.iter().zip(attempts) {
            let name = match (&implementation.name, attempt, &implementation.source) {
                (Some(name), ..) => name.clone(),
                (None, Ok(checked), _) => checked.hello.name.clone(),
                (None, Err(_), Source::Redis { .. }) => "script".to_owned(),
                (None, Err(_), Source::Url { .. }) => "endpoint".to_owned(),
                (None, Err(_), _) => "adapter".to_owned(),
            };
            let known = attempt
                .as_ref()
                .map(|checked| Fit::of(&implementation.known_failures, &checked.results, &cases.corpus));
            let tested = Tested { name, attempt, known: known.unwrap_or_default() };
            problems.extend(tested.problems());
            problems.extend(config.iter().flat_map(|config| config.baseline.newly_skipped(&tested)));
            all.push(tested);
        }
        problems.extend(config.iter().flat_map(|config| config.baseline.departed(config)));
        let disagreements = disagreements(&all);
        if gate.fail_on_disagreement && !disagreements.is_empty() {
            let message =
                "implementations decide the same case differently, and fail_on_disagreement is set".to_owned();
            let ids = disagreements.iter().map(|disagreement| &disagreement.case);
            problems.push(Problem::new(ProblemKind::Disagreement, None, message).about(ids));
        }
        problems.sort_by_key(|problem| problem.kind);
        let unguarded = config.and_then(|config| config.baseline.unguarded(&all, &cases.corpus));
        Self { tested: all, problems, disagreements, unguarded }
    }

    /// The counts over all implementations. A golden that drifted is one failure.
    pub fn counts(&self) -> Counts {
        let statuses =
            self.tested.iter().flat_map(|tested| tested.results().iter().map(|graded| tested.status(graded)));
        let drifted = self.problems.iter().filter(|problem| problem.kind == ProblemKind::Drifted);
        statuses.chain(drifted.map(|_| Status::Failed)).collect()
    }

    /// 0 if all is well, 2 if an implementation could not be checked, and otherwise 1.
    pub fn exit_status(&self) -> u8 {
        if self.tested.iter().any(|tested| tested.attempt.is_err()) {
            return 2;
        }
        u8::from(!self.problems.is_empty() || self.counts().failed > 0)
    }
}

impl<'a> Tested<'a> {
    /// Each case. Empty if it could not be checked.
    pub fn results(&self) -> &'a [Graded<'a>] {
        self.attempt.as_ref().map_or(&[], |checked| &checked.results)
    }

    /// How one of its cases went.
    pub fn status(&self, graded: &Graded<'_>) -> Status {
        match graded.verdict {
            Verdict::Pass => Status::Passed,
            Verdict::Skip(_) => Status::Skipped,
            Verdict::Fail(_) if self.known_reason(graded).is_some() => Status::KnownFailure,
            Verdict::Fail(_) => Status::Failed,
        }
    }

    /// The reason that the config gives for this failure, if it is a known one.
    pub fn known_reason(&self, graded: &Graded<'_>) -> Option<&'a str> {
        self.known.covered.get(graded.case.id.as_str()).map(|entry| entry.reason.as_str())
    }

    /// Its counts.
    pub fn counts(&self) -> Counts {
        self.results().iter().map(|graded| self.status(graded)).collect()
    }

    fn problems(&self) -> Vec<Problem> {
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

impl Counts {
    /// Counts one more case.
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
