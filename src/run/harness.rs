#![doc = include_str!("../../docs/harness.md")]

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::check::{Checked, check, run_and_grade};
use super::describe::{describe_failure, describe_symptom};
use super::known::{KnownFailure, KnownFailures, KnownMatch};
use crate::core::{Positive, Quota, Rate};
use crate::corpus::{Case, Corpus, Grade, Graded};
use crate::drivers::{Driver, DriverError, InProcess, Limiter};
use crate::faults::Harm;
use crate::faults::{Finding, Symptom};
use crate::grade::Strictness;

/// A test binary's worth of trials.
#[derive(Debug)]
pub struct Harness {
    start: fn() -> Result<InProcess, DriverError>,
    strictness: Strictness,
    embedded: bool,
    folders: Vec<PathBuf>,
    quotas: Vec<(f64, String)>,
    only_quotas: bool,
    /// Each pattern, with the ways in which it may fail and the reason.
    known: Vec<(String, Vec<String>, String)>,
}

impl Harness {
    /// The built-in corpus against `L`.
    pub fn new<L: Limiter>() -> Self {
        Self::of(|| InProcess::new::<L>(std::any::type_name::<L>()))
    }

    fn of(start: fn() -> Result<InProcess, DriverError>) -> Self {
        Self {
            start,
            strictness: Strictness::Tolerant,
            embedded: true,
            folders: Vec::new(),
            quotas: Vec::new(),
            only_quotas: false,
            known: Vec::new(),
        }
    }

    /// The goldens under `folder`, and no others, against the core.
    pub fn core(folder: impl AsRef<Path>) -> Self {
        Self { embedded: false, ..Self::of(|| Ok(InProcess::core())) }.goldens(folder).exact()
    }

    /// Adds the scenarios, played at this quota. The rate is text, such as `"100/min"`.
    #[must_use]
    pub fn quota(mut self, capacity: impl Into<f64>, rate: &str) -> Self {
        self.quotas.push((capacity.into(), rate.to_owned()));
        self
    }

    /// Leaves out the corpus's own numbers, for a limiter that takes only the quotas given with [`Self::quota`].
    #[must_use]
    pub fn only_quotas(self) -> Self {
        Self { only_quotas: true, ..self }
    }

    /// Adds your own cases.
    #[must_use]
    pub fn goldens(mut self, folder: impl AsRef<Path>) -> Self {
        self.folders.push(folder.as_ref().to_owned());
        self
    }

    /// Lets the cases that match an id, a group or a glob fail in these `ways`, such as `"denies too much"`, and in no
    /// other. A trial that fails prints the line to add. It is an error if none of them fails.
    #[must_use]
    pub fn known_failure(mut self, pattern: &str, ways: &[&str], reason: &str) -> Self {
        self.known.push((pattern.to_owned(), ways.iter().map(|&way| way.to_owned()).collect(), reason.to_owned()));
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
        let mut corpus = if self.embedded && !self.only_quotas { Corpus::embedded() } else { Corpus::default() };
        self.folders.iter().try_for_each(|folder| corpus.merge(Corpus::load(folder)?))?;
        corpus.merge(corpus.at_quotas(&self.parsed_quotas()?)?)?;
        let known = self.known_failures()?;
        let shared = Arc::new(Shared { harness: self, corpus, known, whole: OnceLock::new() });
        // nextest takes what to skip from the list, and would show a case that is skipped as it runs as a pass.
        let listing = std::env::args().any(|word| word == "--list");
        let passed_over = if listing { shared.whole()?.passed_over.clone() } else { HashSet::new() };
        let trial = |(index, case): (usize, &Case)| {
            let skipped =
                passed_over.contains(&case.id) || hello.skip_reason(case, shared.harness.strictness).is_some();
            let shared = Arc::clone(&shared);
            Trial::ignorable_test(&case.id, move || shared.judge(&shared.corpus.cases()[index]))
                .with_ignored_flag(skipped)
        };
        let mut trials: Vec<_> = shared.corpus.cases().iter().enumerate().map(trial).collect();
        if !shared.known.entries.is_empty() {
            let shared = Arc::clone(&shared);
            trials.push(Trial::test("known-failures-still-fail", move || none_of(&shared.whole()?.stale)));
        }
        trials.push(Trial::test("enough-cases-run", move || {
            let whole = shared.whole()?;
            whole.unchecked.iter().for_each(|line| println!("Not checked: {line}."));
            none_of(&whole.gaps)
        }));
        Ok(trials)
    }

    fn parsed_quotas(&self) -> Result<Vec<Quota>, Failed> {
        if self.only_quotas && self.quotas.is_empty() {
            return Err("`only_quotas` needs a `quota`".into());
        }
        let parse = |(capacity, rate): &(f64, String)| {
            let capacity = Positive::try_from(*capacity).map_err(|problem| format!("the capacity {problem}"))?;
            let refill_rate = rate.parse::<Rate>()?.in_whole_terms().ok_or("the rate is no ratio of whole numbers")?;
            Ok(Quota { capacity, refill_rate })
        };
        self.quotas.iter().map(parse).collect()
    }

    fn known_failures(&self) -> Result<KnownFailures, Failed> {
        let entry = |(key, ways, reason): &(String, Vec<String>, String)| {
            let accepted = Some(ways.iter().map(|way| (way.clone(), usize::MAX)).collect());
            Ok(KnownFailure { key: key.clone(), pattern: key.parse()?, reason: reason.clone(), accepted })
        };
        Ok(KnownFailures {
            entries: self.known.iter().map(entry).collect::<Result<_, Failed>>()?,
            ..Default::default()
        })
    }
}

fn none_of(problems: &[String]) -> Result<(), Failed> {
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n").into()) }
}

struct Shared {
    harness: Harness,
    corpus: Corpus,
    known: KnownFailures,
    whole: OnceLock<Result<Whole, Failed>>,
}

/// What only a run of all cases can tell.
struct Whole {
    symptoms: Vec<Symptom>,
    findings: Vec<Finding>,
    gaps: Vec<String>,
    stale: Vec<String>,
    unchecked: Vec<String>,
    /// The ids of the cases that are skipped or known to fail.
    passed_over: HashSet<String>,
}

impl Shared {
    fn whole(&self) -> Result<&Whole, Failed> {
        let run = || {
            let cases = self.corpus.select(&[])?;
            let checked = check(&mut (self.harness.start)()?, &cases, self.harness.strictness, &|_| ())?;
            let fit = KnownMatch::of(&self.known, &checked, &cases);
            let is_known = |graded: &Graded<'_>| fit.cover(graded).is_some();
            let passed_over =
                checked.results.iter().filter(|graded| matches!(graded.grade, Grade::Skip(_)) || is_known(graded));
            Ok(Whole {
                gaps: checked.power(&is_known).gaps,
                stale: fit
                    .stale
                    .iter()
                    .map(|(entry, why)| format!("the known failure `{}` {why}", entry.key))
                    .collect(),
                unchecked: checked.unchecked(),
                passed_over: passed_over.map(|graded| graded.case.id.clone()).collect(),
                symptoms: checked.symptoms,
                findings: checked.findings,
            })
        };
        self.whole.get_or_init(run).as_ref().map_err(Failed::clone)
    }

    fn judge(&self, case: &Case) -> Result<Completion, Failed> {
        let (mut driver, strictness) = ((self.harness.start)()?, self.harness.strictness);
        let results = run_and_grade(&mut driver, &[case], strictness, &|_| ())?;
        let checked = Checked::of(driver.hello().clone(), strictness, results);
        let (graded, fit) = (&checked.results[0], KnownMatch::of(&self.known, &checked, &[case]));
        match (&graded.grade, fit.cover(graded)) {
            (Grade::Pass, _) => Ok(Completion::Completed),
            (Grade::Skip(reason), _) => Ok(Completion::ignored_with(reason)),
            (_, Some(entry)) => Ok(Completion::ignored_with(format!("known failure: {}", entry.reason))),
            (Grade::Fail(_), None) => {
                let finding = self.whole()?.findings.iter().find(|finding| finding.cases.contains(&case.id));
                let symptom = self.whole()?.symptoms.iter().find(|symptom| symptom.cases.contains(&case.id));
                let harms = checked.harms(graded);
                let ways: Vec<_> = harms.keys().map(Harm::to_string).collect();
                let to_accept = format!("To live with it: .known_failure({:?}, &{ways:?}, \"the reason\")", case.id);
                let lines = [
                    symptom.map(|symptom| format!("It {}.\n{}", symptom.harm, describe_symptom(symptom))),
                    Some(describe_failure(graded)),
                    finding.map(Finding::to_string),
                    fit.uncovered.get(case.id.as_str()).cloned(),
                    (!harms.contains_key(&Harm::Breaks)).then_some(to_accept),
                    self.corpus.file_of(case).map(|file| format!("From {}", file.display())),
                ];
                Err(lines.into_iter().flatten().collect::<Vec<_>>().join("\n").into())
            }
        }
    }
}
