//! One implementation against a set of cases.

use std::collections::{BTreeMap, HashMap, HashSet};

#[cfg(feature = "internals")]
use super::counts::{Counts, Status};
use super::power::Power;
use super::unchecked::unchecked;
use crate::core::Output;
use crate::corpus::{Breakage, Case, Failure, Grade, Graded, Reply};
use crate::drivers::{Driver, DriverError, Hello, Measured};
use crate::faults::{Diagnosis, Finding, Symptom, examine};
use crate::faults::{Harms, harms};
use crate::grade::Strictness;

/// The driver is asked to explain no more failures than this, since it may have to play each again.
const EXPLAINED: usize = 100;

#[derive(Clone, Debug)]
pub struct Checked<'a> {
    pub hello: Hello,
    pub strictness: Strictness,
    pub results: Vec<Graded<'a>>,
    /// What a run on the real clock showed.
    pub measured: Option<Measured>,
    /// What it was seen to do wrong, the worst harm first.
    pub symptoms: Vec<Symptom>,
    /// The likely causes of its failures, the worst harm first. Empty when nothing fits.
    pub findings: Vec<Finding>,
    /// The end of its log, if anything failed.
    pub stderr: String,
    /// What its driver has to say, which fails nothing.
    pub notes: Vec<String>,
}

/// Runs the cases that bind this implementation, and grades them. `done` is called with the number of cases just
/// finished, skipped ones too.
pub fn check<'a>(
    driver: &mut dyn Driver,
    cases: &[&'a Case],
    strictness: Strictness,
    done: &dyn Fn(usize),
) -> Result<Checked<'a>, DriverError> {
    check_part(driver, cases, cases, strictness, done)
}

/// [`check`] for some cases out of `all`. If one fails, the rest are played too, so that it gets the same diagnosis as
/// in a run of all.
pub fn check_part<'a>(
    driver: &mut dyn Driver,
    cases: &[&'a Case],
    all: &[&'a Case],
    strictness: Strictness,
    done: &dyn Fn(usize),
) -> Result<Checked<'a>, DriverError> {
    let hello = driver.hello().clone();
    let mut results = run_and_grade(driver, cases, strictness, done)?;
    for graded in results.iter_mut().filter(|graded| graded.failure().is_some()).take(EXPLAINED) {
        graded.explanation = explain(driver, graded);
    }
    let any_failed = results.iter().any(|graded| graded.failure().is_some());
    let notes = driver.notes();
    let stderr = if any_failed { driver.stderr() } else { String::new() };
    let measured = driver.measured();
    let Diagnosis { symptoms, findings } = match &measured {
        Some(measured) => Diagnosis::of_measured(measured, &results),
        None => diagnose_among(driver, &results, all, strictness)?,
    };
    Ok(Checked { hello, strictness, results, measured, symptoms, findings, stderr, notes })
}

/// The diagnosis of the failures among `results`, made from the answers to `all` too.
pub(super) fn diagnose_among<'a>(
    driver: &mut dyn Driver,
    results: &[Graded<'a>],
    all: &[&'a Case],
    strictness: Strictness,
) -> Result<Diagnosis, DriverError> {
    let failures = || results.iter().filter(|graded| graded.failure().is_some());
    let failed: HashSet<_> = failures().map(|graded| graded.case.id.as_str()).collect();
    if failed.is_empty() {
        return Ok(Diagnosis::default());
    }
    let ran: HashSet<_> = results.iter().map(|graded| &graded.case.id).collect();
    let rest: Vec<_> = all.iter().copied().filter(|case| !ran.contains(&case.id)).collect();
    // Each further hang would cost a timeout, and no cause is named for one.
    if rest.is_empty() || failures().any(|graded| matches!(graded.failure(), Some(Failure::Broken(Breakage::Hang, _))))
    {
        return Ok(examine(driver, results));
    }
    let mut whole = [results.to_vec(), run_and_grade(driver, &rest, strictness, &|_| ())?].concat();
    let places: HashMap<_, _> = all.iter().enumerate().map(|(place, case)| (&case.id, place)).collect();
    whole.sort_by_key(|graded| places.get(&graded.case.id).copied().unwrap_or(usize::MAX));
    Ok(examine(driver, &whole).of_only(&failed))
}

/// What the implementation did at the wrong step, if there is one and its driver can see that.
pub(super) fn explain(driver: &mut dyn Driver, graded: &Graded<'_>) -> Option<String> {
    let Some(Failure::Wrong(mismatch)) = graded.failure() else { return None };
    driver.explain(graded.case, mismatch.step)
}

/// [`check`] with no explanations or diagnosis.
pub fn run_and_grade<'a>(
    driver: &mut dyn Driver,
    cases: &[&'a Case],
    strictness: Strictness,
    done: &dyn Fn(usize),
) -> Result<Vec<Graded<'a>>, DriverError> {
    let skips: Vec<_> = cases.iter().map(|case| driver.hello().skip_reason(case, strictness)).collect();
    let sent: Vec<_> = cases.iter().zip(&skips).filter(|(_, skip)| skip.is_none()).map(|(case, _)| *case).collect();
    done(cases.len() - sent.len());
    let mut replies = driver.run(&sent, done)?.into_iter();
    let mut reply = |skip: Option<String>| {
        skip.map(Reply::Unsupported)
            .or_else(|| replies.next())
            .unwrap_or_else(|| Reply::broken(Breakage::NotRun, "no reply"))
    };
    Ok(cases
        .iter()
        .zip(skips)
        .map(|(case, skip)| Graded::new(case, reply(skip), &driver.hello().traits, strictness))
        .collect())
}

impl<'a> Checked<'a> {
    /// These results, with no diagnosis.
    pub fn of(hello: Hello, strictness: Strictness, results: Vec<Graded<'a>>) -> Self {
        let (measured, symptoms, findings, stderr, notes) = Default::default();
        Self { hello, strictness, results, measured, symptoms, findings, stderr, notes }
    }

    #[cfg(feature = "internals")]
    pub fn summary(&self) -> Counts {
        self.results.iter().map(Status::of).collect()
    }

    /// Whether nothing failed, and enough ran to tell.
    #[cfg(feature = "internals")]
    pub fn conforms(&self) -> bool {
        self.failures().next().is_none() && self.gaps().is_empty()
    }

    pub fn failures(&self) -> impl Iterator<Item = &Graded<'a>> {
        self.results.iter().filter(|graded| graded.failure().is_some())
    }

    /// Each way in which too little ran for a pass, if these are all of its cases and no failure is known.
    #[cfg(feature = "internals")]
    pub fn gaps(&self) -> Vec<String> {
        self.power(&|_| false).gaps
    }

    /// Whether any case got an error or a broken reply, or was not run.
    pub fn breaks(&self) -> bool {
        self.results.iter().any(|graded| matches!(graded.failure(), Some(Failure::Broken(..))))
    }

    pub fn power(&self, is_known: &dyn Fn(&Graded<'_>) -> bool) -> Power {
        let Some(measured) = &self.measured else { return Power::of(&self.hello, &self.results, is_known) };
        let gap = measured.undecided.clone().filter(|_| self.failures().all(is_known));
        Power { gaps: gap.into_iter().collect(), ..Power::default() }
    }

    pub fn harms(&self, graded: &Graded<'_>) -> Harms {
        harms(graded, &self.hello.traits, self.strictness)
    }

    /// What a pass would not speak for, and how to turn it on.
    pub fn unchecked(&self) -> Vec<String> {
        self.measured.as_ref().map_or_else(|| unchecked(&self.hello, &self.results), |it| it.unchecked.clone())
    }

    /// The reasons for skips with their counts, the commonest first.
    pub fn skips(&self) -> Vec<(&str, usize)> {
        let mut counts = BTreeMap::new();
        for graded in &self.results {
            if let Grade::Skip(reason) = &graded.grade {
                *counts.entry(reason.as_str()).or_default() += 1;
            }
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        counts
    }

    /// The outputs that no answer had, and that were therefore not graded.
    pub fn never_given(&self) -> Vec<Output> {
        let answers = || self.results.iter().flat_map(|graded| graded.reply.answers());
        let never =
            |output: &Output| answers().next().is_some() && answers().all(|answer| answer.get(*output).is_none());
        Output::OPTIONAL.into_iter().filter(never).collect()
    }
}
