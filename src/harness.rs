#![doc = include_str!("../docs/harness.md")]

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::check::{Graded, gaps};
use crate::corpus::{Case, Corpus, CorpusError};
use crate::drivers::{Driver, InProcess, Limiter, Reference};
use crate::faults::{Finding, diagnose};
use crate::grade::{Strictness, Verdict, skip_reason};
use crate::protocol::{Hello, Reply};
use crate::report::describe_failure;

/// A test binary's worth of trials.
#[derive(Debug)]
pub struct Harness {
    hello: Hello,
    reply: fn(&Case) -> Reply,
    strictness: Strictness,
    embedded: bool,
    folders: Vec<PathBuf>,
}

impl Harness {
    /// The built-in corpus against `L`.
    pub fn new<L: Limiter>() -> Self {
        let hello = Hello::new(std::any::type_name::<L>(), L::SUITES, L::traits());
        Self {
            hello,
            reply: InProcess::<L>::reply,
            strictness: Strictness::Tolerant,
            embedded: true,
            folders: Vec::new(),
        }
    }

    /// The goldens under `folder`, and no others, against the core.
    pub fn core(folder: impl AsRef<Path>) -> Self {
        let hello = Reference::default().hello().clone();
        Self {
            hello,
            reply: Reference::reply_checked,
            strictness: Strictness::Exact,
            embedded: false,
            folders: Vec::new(),
        }
        .goldens(folder)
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
        let corpus = match self.hello.traits.validate().and_then(|()| self.load().map_err(|error| error.to_string())) {
            Ok(corpus) => corpus,
            Err(problem) => return vec![Trial::test("load", move || Err(problem.into()))],
        };
        let run = Arc::new(Run { harness: self, corpus, findings: OnceLock::new() });
        let trial = |(index, case): (usize, &Case)| {
            let shared = Arc::clone(&run);
            let skipped = skip_reason(case, &run.harness.hello, run.harness.strictness).is_some();
            Trial::ignorable_test(&case.id, move || shared.judge(&shared.corpus.cases()[index]))
                .with_ignored_flag(skipped)
        };
        let mut trials: Vec<_> = run.corpus.cases().iter().enumerate().map(trial).collect();
        trials.push(Trial::test("enough-cases-run", move || run.check_enough_ran()));
        trials
    }

    fn load(&self) -> Result<Corpus, CorpusError> {
        let mut corpus = if self.embedded { Corpus::embedded() } else { Corpus::default() };
        self.folders.iter().try_for_each(|folder| corpus.merge(Corpus::load(folder)?))?;
        Ok(corpus)
    }
}

struct Run {
    harness: Harness,
    corpus: Corpus,
    findings: OnceLock<Vec<Finding>>,
}

impl Run {
    fn grade<'a>(&self, case: &'a Case) -> Graded<'a> {
        let Harness { hello, reply, strictness, .. } = &self.harness;
        let reply = skip_reason(case, hello, *strictness).map_or_else(|| reply(case), Reply::Unsupported);
        Graded::new(case, reply, hello, *strictness)
    }

    fn grade_all(&self) -> Vec<Graded<'_>> {
        self.corpus.cases().iter().map(|case| self.grade(case)).collect()
    }

    fn judge(&self, case: &Case) -> Result<Completion, Failed> {
        let graded = self.grade(case);
        match &graded.verdict {
            Verdict::Pass => Ok(Completion::Completed),
            Verdict::Skip(reason) => Ok(Completion::ignored_with(reason)),
            Verdict::Fail(_) => {
                let findings = self.findings.get_or_init(|| diagnose(&self.harness.hello, &self.grade_all()));
                let cause = findings
                    .iter()
                    .find(|finding| finding.cases.contains(&case.id))
                    .map(|finding| format!("\n{finding}\n"));
                let file = self.corpus.file_of(case).map(|file| format!("\nFrom {}", file.display()));
                Err((describe_failure(&graded) + &cause.unwrap_or_default() + &file.unwrap_or_default()).into())
            }
        }
    }

    fn check_enough_ran(&self) -> Result<(), Failed> {
        let gaps = gaps(&self.harness.hello, &self.grade_all());
        if gaps.is_empty() { Ok(()) } else { Err(gaps.join("; ").into()) }
    }
}
