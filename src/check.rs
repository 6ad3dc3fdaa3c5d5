//! One implementation against a set of cases.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::corpus::Case;
use crate::drivers::{Driver, DriverError};
use crate::faults::{Finding, diagnose};
use crate::grade::{Failure, Strictness, Verdict, grade, skip_reason};
use crate::protocol::{Hello, Output, Reply};

/// A run that skips one of these whole has shown too little to pass.
const ESSENTIAL_GROUPS: [&str; 3] = ["full-bucket", "partial-refill", "oversize-request"];
/// The driver is asked to explain no more failures than this, since it may have to play each again.
const EXPLAINED: usize = 100;

/// One case with its reply and verdict.
#[derive(Clone, Debug)]
pub struct Graded<'a> {
    /// The case.
    pub case: &'a Case,
    /// The reply. A case that was not sent has [`Reply::Unsupported`].
    pub reply: Reply,
    /// How it went.
    pub verdict: Verdict,
    /// What the implementation did at the failing step, where its driver can see that.
    pub explanation: Option<String>,
}

impl<'a> Graded<'a> {
    /// Grades a reply.
    pub fn new(case: &'a Case, reply: Reply, hello: &Hello, strictness: Strictness) -> Self {
        Self { case, verdict: grade(case, &reply, &hello.traits, strictness), reply, explanation: None }
    }

    /// Asks the driver what the implementation did at the wrong step, if there is one.
    pub fn explain(&mut self, driver: &mut dyn Driver) {
        if let Some(Failure::Wrong(mismatch)) = self.failure() {
            self.explanation = driver.explain(self.case, mismatch.step);
        }
    }

    /// How it failed, if it did.
    pub fn failure(&self) -> Option<&Failure> {
        if let Verdict::Fail(failure) = &self.verdict { Some(failure) } else { None }
    }
}

/// How many cases went which way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Summary {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl Summary {
    /// Counts verdicts.
    pub fn of<'a>(results: impl IntoIterator<Item = &'a Graded<'a>>) -> Self {
        let mut summary = Self::default();
        for graded in results {
            *match graded.verdict {
                Verdict::Pass => &mut summary.passed,
                Verdict::Fail(_) => &mut summary.failed,
                Verdict::Skip(_) => &mut summary.skipped,
            } += 1;
        }
        summary
    }
}

impl std::ops::AddAssign for Summary {
    fn add_assign(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
    }
}

/// What came of checking one implementation.
#[derive(Clone, Debug)]
pub struct Checked<'a> {
    /// What it said about itself.
    pub hello: Hello,
    /// Each case, in the order given.
    pub results: Vec<Graded<'a>>,
    /// The likely causes of its failures, the one that explains most first. Empty when nothing fits.
    pub findings: Vec<Finding>,
    /// The end of its log, if anything failed.
    pub stderr: String,
}

/// Runs the cases that bind this implementation, and grades them. `done` is called with the number of cases just
/// finished, skipped ones too.
///
/// ```
/// use bucketproof::check::check;
/// use bucketproof::corpus::Corpus;
/// use bucketproof::drivers::Reference;
/// use bucketproof::grade::Strictness;
///
/// let corpus = Corpus::embedded();
/// let checked = check(&mut Reference::default(), &corpus.select(&[])?, Strictness::Exact, &|_| ())?;
/// assert!(checked.conforms());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check<'a>(
    driver: &mut dyn Driver,
    cases: &[&'a Case],
    strictness: Strictness,
    done: &dyn Fn(usize),
) -> Result<Checked<'a>, DriverError> {
    let hello = driver.hello().clone();
    let mut results = run_and_grade(driver, cases, strictness, done)?;
    results
        .iter_mut()
        .filter(|graded| graded.failure().is_some())
        .take(EXPLAINED)
        .for_each(|graded| graded.explain(driver));
    let any_failed = results.iter().any(|graded| graded.failure().is_some());
    let (findings, stderr) =
        if any_failed { (diagnose(&hello, &results), driver.stderr()) } else { Default::default() };
    Ok(Checked { hello, results, findings, stderr })
}

/// [`check`] with no explanations or diagnosis.
pub fn run_and_grade<'a>(
    driver: &mut dyn Driver,
    cases: &[&'a Case],
    strictness: Strictness,
    done: &dyn Fn(usize),
) -> Result<Vec<Graded<'a>>, DriverError> {
    let skips: Vec<_> = cases.iter().map(|case| skip_reason(case, driver.hello(), strictness)).collect();
    let sent: Vec<_> = cases.iter().zip(&skips).filter(|(_, skip)| skip.is_none()).map(|(case, _)| *case).collect();
    done(cases.len() - sent.len());
    let mut replies = driver.run(&sent, done)?.into_iter();
    let mut reply = |skip: Option<String>| {
        skip.map(Reply::Unsupported).or_else(|| replies.next()).unwrap_or_else(|| Reply::broken("no reply"))
    };
    Ok(cases.iter().zip(skips).map(|(case, skip)| Graded::new(case, reply(skip), driver.hello(), strictness)).collect())
}

impl<'a> Checked<'a> {
    /// The counts.
    pub fn summary(&self) -> Summary {
        Summary::of(&self.results)
    }

    /// Whether nothing failed, and enough ran to tell.
    pub fn conforms(&self) -> bool {
        self.failures().next().is_none() && self.gaps().is_empty()
    }

    /// The cases that failed.
    pub fn failures(&self) -> impl Iterator<Item = &Graded<'a>> {
        self.results.iter().filter(|graded| graded.failure().is_some())
    }

    /// Each way in which too little ran for a pass.
    pub fn gaps(&self) -> Vec<String> {
        gaps(&self.hello, &self.results)
    }

    /// The reasons for skips with their counts, the commonest first.
    pub fn skips(&self) -> Vec<(&str, usize)> {
        let mut counts = BTreeMap::new();
        for graded in &self.results {
            if let Verdict::Skip(reason) = &graded.verdict {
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

pub(crate) fn gaps(hello: &Hello, results: &[Graded<'_>]) -> Vec<String> {
    let ran = |summary: Summary| summary.passed + summary.failed > 0;
    if !ran(Summary::of(results)) {
        return vec!["every case was skipped".to_owned()];
    }
    let skipped_whole = |group: &&str| {
        let summary = Summary::of(results.iter().filter(|graded| graded.case.group() == *group));
        summary.skipped > 0 && !ran(summary)
    };
    // A limiter that takes no cost cannot be asked for too much.
    let applies = |group: &&str| !(hello.traits.unit_cost && *group == "oversize-request");
    let groups = ESSENTIAL_GROUPS.into_iter().filter(applies).filter(skipped_whole);
    groups.map(|group| format!("every case of the {group} group was skipped")).collect()
}
