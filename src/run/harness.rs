#![doc = include_str!("../../docs/harness.md")]

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::check::{check, run_and_grade};
use super::describe::describe_failure;
use crate::corpus::{Case, Corpus, Grade};
use crate::drivers::{Driver, DriverError, InProcess, Limiter};
use crate::faults::Finding;
use crate::grade::Strictness;

/// A test binary's worth of trials.
#[derive(Debug)]
pub struct Harness {
    start: fn() -> Result<InProcess, DriverError>,
    strictness: Strictness,
    embedded: bool,
    folders: Vec<PathBuf>,
}

impl Harness {
    /// The built-in corpus against `L`.
    pub fn new<L: Limiter>() -> Self {
        let start = || InProcess::new::<L>(std::any::type_name::<L>());
        Self { start, strictness: Strictness::Tolerant, embedded: true, folders: Vec::new() }
    }

    /// The goldens under `folder`, and no others, against the core.
    pub fn core(folder: impl AsRef<Path>) -> Self {
        let folders = vec![folder.as_ref().to_owned()];
        Self { start: || Ok(InProcess::core()), strictness: Strictness::Exact, embedded: false, folders }
    }

    /// Adds your own cases.
    #[must_use]
    pub fn goldens(mut self, folder: impl AsRef<Path>) -> Self {
        self.folders.push(folder.as_ref().to_owned());
        self
    }

    /// Demands exact arithmetic.
    #[must_use]
    pub fn exact(self) -> Self {
        Self { strictness: Strictness::Exact, ..self }
    }

    /// Reads the command line and runs the trials.
    pub fn run(self) -> ExitCode {
        libtest_mimic::run(&Arguments::from_args(), self.trials()).exit_code()
    }

    /// A trial per case, and `enough-cases-run`. If the cases cannot be loaded, one trial that fails and says why.
    pub fn trials(self) -> Vec<Trial> {
        self.try_trials().unwrap_or_else(|problem| vec![Trial::test("load", move || Err(problem))])
    }

    fn try_trials(self) -> Result<Vec<Trial>, Failed> {
        let hello = (self.start)()?.hello().clone();
        let mut corpus = if self.embedded { Corpus::embedded() } else { Corpus::default() };
        self.folders.iter().try_for_each(|folder| corpus.merge(Corpus::load(folder)?))?;
        let shared = Arc::new(Shared { harness: self, corpus, whole: OnceLock::new() });
        let trial = |(index, case): (usize, &Case)| {
            let (shared, skipped) = (Arc::clone(&shared), hello.skip_reason(case, shared.harness.strictness).is_some());
            Trial::ignorable_test(&case.id, move || shared.judge(&shared.corpus.cases()[index]))
                .with_ignored_flag(skipped)
        };
        let mut trials: Vec<_> = shared.corpus.cases().iter().enumerate().map(trial).collect();
        trials.push(Trial::test("enough-cases-run", move || match &shared.whole()?.gaps[..] {
            [] => Ok(()),
            gaps => Err(gaps.join("; ").into()),
        }));
        Ok(trials)
    }
}

struct Shared {
    harness: Harness,
    corpus: Corpus,
    whole: OnceLock<Result<Whole, Failed>>,
}

/// What only a run of all cases can tell.
struct Whole {
    findings: Vec<Finding>,
    gaps: Vec<String>,
}

impl Shared {
    fn whole(&self) -> Result<&Whole, Failed> {
        let run = || {
            let checked =
                check(&mut (self.harness.start)()?, &self.corpus.select(&[])?, self.harness.strictness, &|_| ())?;
            Ok(Whole { gaps: checked.gaps(), findings: checked.findings })
        };
        self.whole.get_or_init(run).as_ref().map_err(Failed::clone)
    }

    fn judge(&self, case: &Case) -> Result<Completion, Failed> {
        let graded = run_and_grade(&mut (self.harness.start)()?, &[case], self.harness.strictness, &|_| ())?.remove(0);
        match &graded.grade {
            Grade::Pass => Ok(Completion::Completed),
            Grade::Skip(reason) => Ok(Completion::ignored_with(reason)),
            Grade::Fail(_) => {
                let finding = self.whole()?.findings.iter().find(|finding| finding.cases.contains(&case.id));
                let cause = finding.map(|finding| format!("\n{finding}\n"));
                let file = self.corpus.file_of(case).map(|file| format!("\nFrom {}", file.display()));
                Err((describe_failure(&graded) + &cause.unwrap_or_default() + &file.unwrap_or_default()).into())
            }
        }
    }
}
