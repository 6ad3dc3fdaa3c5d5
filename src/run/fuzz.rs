//! Looking for a failure in generated cases, and shrinking it.

use std::time::{Duration, Instant};

use super::check::{explain, run_and_grade};
use super::counts::{Counts, Status};
use super::shrink::shrink;
use crate::corpus::{Case, Failure, Generator, Graded, Reply, Suite, complexity};
use crate::drivers::{Driver, DriverError};
use crate::faults::{Finding, diagnose};
use crate::grade::Strictness;

/// Batches double from the first size to the last, so that an early failure comes at once and memory stays flat.
const BATCHES: (u64, u64) = (512, 4096);
/// Shrinking starts from this many failures, since any one may get stuck.
const STARTS: usize = 6;
const SHRINK_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    /// The same seed gives the same cases.
    pub seed: u64,
    /// The suites to generate, of those that the implementation takes.
    pub suites: &'a [Suite],
    pub cases: u64,
    /// No new batch starts after this long.
    pub time: Option<Duration>,
    pub strictness: Strictness,
}

#[derive(Clone, Debug)]
pub struct Fuzzed {
    /// How the generated cases went. The run ends with the first batch that has a failure.
    pub summary: Counts,
    pub counterexample: Option<Counterexample>,
}

impl Fuzzed {
    /// Whether nothing failed, and something ran.
    pub fn conforms(&self) -> bool {
        self.summary.failed == 0 && self.summary.passed > 0
    }
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub case: Case,
    /// The implementation's reply to it, and what its driver saw of the wrong step.
    pub reply: Reply,
    pub explanation: Option<String>,
    /// The likely causes of the failures in its batch.
    pub findings: Vec<Finding>,
}

/// Runs generated cases until one fails or the plan is done. `done` is called with the number just finished.
pub fn fuzz(driver: &mut dyn Driver, plan: Plan<'_>, done: &dyn Fn(usize)) -> Result<Fuzzed, DriverError> {
    let began = Instant::now();
    let mut hello = driver.hello().clone();
    hello.suites.retain(|suite| plan.suites.contains(suite));
    let mut generator = Generator::new(plan.seed, &hello.suites, hello.traits);
    let (mut summary, mut left, mut size) = (Counts::default(), plan.cases, BATCHES.0);
    loop {
        let cases: Vec<_> = generator.by_ref().take(size.min(left) as usize).collect();
        let batch_began = Instant::now();
        let results = run_and_grade(driver, &cases.iter().collect::<Vec<_>>(), plan.strictness, done)?;
        results.iter().for_each(|graded| summary.add(Status::of(graded)));
        left -= cases.len() as u64;
        if summary.failed > 0 {
            return Ok(Fuzzed { summary, counterexample: simplest_failure(driver, &results, plan.strictness)? });
        }
        // Under a time limit, a batch must not run far past it.
        let time_left = plan.time.map(|time| time.saturating_sub(began.elapsed()));
        if cases.is_empty() || left == 0 || time_left == Some(Duration::ZERO) {
            return Ok(Fuzzed { summary, counterexample: None });
        }
        if time_left.is_none_or(|left| left > 4 * batch_began.elapsed()) {
            size = (size * 2).min(BATCHES.1);
        }
    }
}

fn simplest_failure(
    driver: &mut dyn Driver,
    results: &[Graded<'_>],
    strictness: Strictness,
) -> Result<Option<Counterexample>, DriverError> {
    let (began, traits) = (Instant::now(), driver.hello().traits);
    let findings = diagnose(driver.hello(), results);
    let mut failures: Vec<_> = results.iter().filter_map(|graded| Some((graded, graded.failure()?))).collect();
    // A trace says more than a step case, and a wrong answer more than a crash.
    let rank = |case: &Case, failure: &Failure| {
        (matches!(failure, Failure::Broken(..)), case.trace().is_none(), complexity(&case.scenario))
    };
    failures.sort_by_cached_key(|(graded, failure)| rank(graded.case, failure));
    let mut shrunk = Vec::new();
    for (graded, failure) in failures.into_iter().take(STARTS) {
        let case = shrink(driver, graded.case.clone(), failure, strictness, &|| began.elapsed() < SHRINK_TIME)?;
        let again = run_and_grade(driver, &[&case], strictness, &|_| ())?.remove(0);
        // A failure that comes and goes is shown as it was first seen.
        let shown = if again.failure().is_some() { &again } else { graded };
        shrunk.push((rank(shown.case, failure), shown.case.clone(), shown.reply.clone()));
        if matches!(failure, Failure::Broken(..)) {
            break;
        }
    }
    Ok(shrunk.into_iter().min_by_key(|(rank, ..)| *rank).map(|(_, case, reply)| Counterexample {
        explanation: explain(driver, &Graded::new(&case, reply.clone(), &traits, strictness)),
        case,
        reply,
        findings,
    }))
}
