//! The verdict on a whole run, from which every report is written.

use super::disagreement::disagreements;
use super::{Attempt, Cases, Config, Disagreement, Gate, Problem, ProblemKind, Selection, Source, Tested};
use crate::run::{Counts, Status};

#[derive(Debug)]
pub struct Judgement<'a> {
    pub tested: Vec<Tested<'a>>,
    /// All that fails the run, other than a case.
    pub problems: Vec<Problem>,
    pub disagreements: Vec<Disagreement>,
    /// What the baseline does not guard, if anything. It does not fail the run.
    pub unguarded: Option<String>,
    /// Whether this is the run that the config describes, with no flag to narrow or move it.
    pub(super) is_usual: bool,
}

impl<'a> Judgement<'a> {
    /// Holds what [`Gate::run`] gave against the gate's rules, and against the baseline of its config if it has one.
    pub fn judge(
        gate: &'a Gate,
        attempts: &'a [Attempt<'a>],
        cases: &Cases,
        selection: &'a Selection<'a>,
        config: Option<&Config>,
    ) -> Self {
        let mut problems = cases.drifted.clone();
        let mut all = Vec::new();
        for ((implementation, attempt), its_cases) in gate.implementations.iter().zip(attempts).zip(&selection.all) {
            let name = match (&implementation.name, attempt, &implementation.source) {
                (Some(name), ..) => name.clone(),
                (None, Ok(checked), _) => checked.hello.name.clone(),
                (None, Err(_), Source::Redis { .. }) => "script".to_owned(),
                (None, Err(_), Source::Url { .. }) => "endpoint".to_owned(),
                (None, Err(_), Source::Service { .. }) => "service".to_owned(),
                (None, Err(_), _) => "adapter".to_owned(),
            };
            let tested = Tested::new(name, attempt, implementation, its_cases, selection.is_partial);
            problems.extend(tested.problems());
            problems.extend(config.iter().flat_map(|config| config.baseline.newly_skipped(&tested)));
            problems.extend(config.iter().flat_map(|config| config.baseline.loosened(&tested, selection.is_usual)));
            all.push(tested);
        }
        problems.extend(config.iter().flat_map(|config| config.baseline.departed(&config.names, &config.path)));
        let disagreements = disagreements(&all);
        if gate.fail_on_disagreement && !disagreements.is_empty() {
            let message =
                "implementations decide the same case differently, and fail_on_disagreement is set".to_owned();
            let ids = disagreements.iter().map(|disagreement| &disagreement.case);
            problems.push(Problem::new(ProblemKind::Disagreement, None, message).about(ids));
        }
        problems.sort_by_key(|problem| problem.kind);
        let unguarded = config
            .filter(|_| gate.only_at.is_none())
            .and_then(|config| config.baseline.unguarded(&all, selection.is_usual));
        Self { tested: all, problems, disagreements, unguarded, is_usual: selection.is_usual }
    }

    /// The counts over all implementations. A golden that drifted is one failure.
    pub fn counts(&self) -> Counts {
        let drifted =
            self.problems.iter().filter(|problem| problem.kind == ProblemKind::Drifted).map(|_| Status::Failed);
        self.tested
            .iter()
            .flat_map(|tested| tested.results().iter().map(|graded| tested.status(graded)))
            .chain(drifted)
            .collect()
    }

    /// 0 if all is well, 2 if an implementation could not be checked or all that is wrong is an undecided service, and
    /// otherwise 1.
    pub fn exit_status(&self) -> u8 {
        if self.tested.iter().any(|tested| tested.attempt.is_err()) {
            return 2;
        }
        let undecided = self.tested.iter().filter(|tested| tested.is_undecided()).count();
        match (self.counts().failed, self.problems.len()) {
            (0, 0) => 0,
            (0, problems) if problems == undecided => 2,
            _ => 1,
        }
    }
}
