//! Looking for a failure in generated cases, and shrinking it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::check::{Checked, diagnose_among, explain, run_and_grade};
use super::counts::{Counts, Status};
use super::known::{KnownFailures, KnownMatch};
use super::power::{Power, main_suite};
use super::shrink::shrink;
use super::unchecked::unchecked;
use crate::core::Quota;
use crate::corpus::{Case, Content, Failure, Generator, Grade, Graded, Reply, Suite, complexity};
use crate::drivers::{Driver, DriverError, Hello};
use crate::faults::Diagnosis;
use crate::faults::{Harm, harms};
use crate::grade::Strictness;

/// Batches double from the first size to the last, so that an early failure comes at once and memory stays flat.
const BATCHES: (u64, u64) = (512, 4096);
/// Shrinking starts from this many failures, since any one may get stuck.
const STARTS: usize = 6;
/// Power is judged on about this many cases. In fewer, a fault may slip through by chance.
const SAMPLE_SIZE: usize = 3000;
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

/// What `check` would hold the implementation to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting<'a> {
    pub cases: &'a [&'a Case],
    /// Every case that a known failure may name.
    pub all: &'a [&'a Case],
    /// The user's quotas, and whether to keep to them. If not, every other case is at one of them.
    pub quotas: &'a [Quota],
    pub only_quotas: bool,
    pub known: Option<&'a KnownFailures>,
}

#[derive(Clone, Debug, Default)]
pub struct Fuzzed {
    /// How the generated cases went. The run ends with the first batch that has a new failure.
    pub summary: Counts,
    pub counterexample: Option<Counterexample>,
    /// Each way in which too little ran for a pass.
    pub gaps: Vec<String>,
    /// What a pass does not speak for.
    pub unchecked: Vec<String>,
    /// The ways to fail that were passed over, since known failures have them.
    pub known_harms: BTreeSet<Harm>,
}

impl Fuzzed {
    /// Whether nothing new failed, and enough ran.
    pub fn conforms(&self) -> bool {
        self.summary.failed == 0 && self.summary.passed > 0 && self.gaps.is_empty()
    }
}

/// A way in which a known failure fails, and where.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Excuse {
    harm: Harm,
    suite: Suite,
    frozen: bool,
}

impl Excuse {
    /// A bug in plain requests shows in every suite. One seen only in another suite, or at a rate of 0, stays there.
    fn covers(self, harm: Harm, case: &Case) -> bool {
        self.harm == harm
            && (self.suite == case.suite || matches!(self.suite, Suite::Step | Suite::Trace))
            && (!self.frozen || is_frozen(case))
    }
}

fn is_frozen(case: &Case) -> bool {
    match &case.content {
        Content::Step(input, _) => input.refill_rate.get() == 0.0,
        _ => case.trace().is_some_and(|trace| trace.quotas().any(|quota| quota.refill_rate.tokens() == 0)),
    }
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub case: Case,
    /// The implementation's reply to it, and what its driver saw of the wrong step.
    pub reply: Reply,
    pub explanation: Option<String>,
    /// What `check` would say of it, as one more of its cases.
    pub diagnosis: Diagnosis,
}

/// [`fuzz_in`] with no known failures.
#[cfg(feature = "internals")]
pub fn fuzz(driver: &mut dyn Driver, plan: Plan<'_>, done: &dyn Fn(usize)) -> Result<Fuzzed, DriverError> {
    fuzz_in(Setting::default(), driver, plan, done)
}

/// Runs generated cases until one fails in a new way, or the plan is done. `done` is called with the number just
/// finished.
pub fn fuzz_in(
    setting: Setting<'_>,
    driver: &mut dyn Driver,
    plan: Plan<'_>,
    done: &dyn Fn(usize),
) -> Result<Fuzzed, DriverError> {
    let (began, mut hello) = (Instant::now(), driver.hello().clone());
    let excuses = excuses(setting, driver, plan.strictness)?;
    let traits = hello.traits;
    let is_known = |graded: &Graded<'_>| {
        let is_excused = |&harm: &Harm| excuses.iter().any(|excuse| excuse.covers(harm, graded.case));
        !excuses.is_empty()
            && graded.failure().is_some()
            && harms(graded, &traits, plan.strictness).keys().all(is_excused)
    };
    // A counterexample at the user's quota is not shrunk to another.
    let is_beside_the_point = |graded: &Graded<'_>| {
        let is_elsewhere = graded.case.trace().is_some_and(|trace| !setting.quotas.contains(&trace.quota));
        is_known(graded) || (setting.only_quotas && is_elsewhere)
    };
    hello.suites.retain(|suite| plan.suites.contains(suite));
    let mut generator = generated(setting, Generator::new(plan.seed, &hello.suites, traits));
    let mut fuzzed = Fuzzed { known_harms: excuses.iter().map(|excuse| excuse.harm).collect(), ..Fuzzed::default() };
    let (mut left, mut size, mut sample) = (plan.cases, BATCHES.0, Vec::new());
    loop {
        let cases: Vec<_> = generator.by_ref().take(size.min(left) as usize).collect();
        let batch_began = Instant::now();
        let mut results = run_and_grade(driver, &cases.iter().collect::<Vec<_>>(), plan.strictness, done)?;
        results.retain(|graded| {
            let status = if is_known(graded) { Status::KnownFailure } else { Status::of(graded) };
            fuzzed.summary.add(status);
            status != Status::KnownFailure
        });
        left -= cases.len() as u64;
        if fuzzed.summary.failed > 0 {
            fuzzed.counterexample =
                simplest_failure(driver, &results, setting.cases, plan.strictness, &is_beside_the_point)?;
            return Ok(fuzzed);
        }
        let wanted = results.into_iter().take(SAMPLE_SIZE - sample.len());
        sample.extend(wanted.map(|graded| (graded.case.clone(), graded.reply)));
        // Under a time limit, a batch must not run far past it.
        let time_left = plan.time.map(|time| time.saturating_sub(began.elapsed()));
        if cases.is_empty() || left == 0 || time_left == Some(Duration::ZERO) {
            break;
        }
        if time_left.is_none_or(|left| left > 4 * batch_began.elapsed()) {
            size = (size * 2).min(BATCHES.1);
        }
    }
    let (cases, replies): (Vec<_>, Vec<_>) = sample.into_iter().unzip();
    let regraded = |(case, reply)| Graded::new(case, reply, &traits, plan.strictness);
    let sample: Vec<_> = cases.iter().zip(replies).map(regraded).collect();
    if fuzzed.summary.passed > 0 && plan.suites.contains(&main_suite(driver.hello())) {
        fuzzed.gaps = gaps(driver.hello(), &sample, setting.cases);
    }
    if fuzzed.summary.known_failures > 3 * fuzzed.summary.passed {
        fuzzed.gaps.push("over three in four cases fail as its known failures do".to_owned());
    }
    fuzzed.unchecked = unchecked(driver.hello(), &sample);
    Ok(fuzzed)
}

fn generated(setting: Setting<'_>, anywhere: Generator) -> impl Iterator<Item = Case> {
    let at_quotas = anywhere.clone().at_quotas(setting.quotas);
    let both = !setting.only_quotas && !setting.quotas.is_empty();
    let mut generators: Vec<_> = [at_quotas].into_iter().chain(both.then_some(anywhere)).collect();
    (1..).map_while(move |number: u64| {
        generators.rotate_left(1);
        let case = generators.iter_mut().find_map(Iterator::next)?;
        // Each counts its own cases, and ids must differ.
        Some(if both { Case { id: format!("{}-{number}", case.id), ..case } } else { case })
    })
}

/// Runs the known failures, to see how they fail.
fn excuses(
    setting: Setting<'_>,
    driver: &mut dyn Driver,
    strictness: Strictness,
) -> Result<BTreeSet<Excuse>, DriverError> {
    let Some(known) = setting.known.filter(|known| !known.entries.is_empty()) else { return Ok(BTreeSet::new()) };
    let is_listed = |case: &&Case| known.entries.iter().any(|entry| entry.pattern.matches(&case.id));
    let listed: Vec<_> = setting.all.iter().copied().filter(is_listed).collect();
    let results = run_and_grade(driver, &listed, strictness, &|_| ())?;
    let checked = Checked::of(driver.hello().clone(), strictness, results);
    let fit = KnownMatch::of(known, &checked, setting.all);
    let of_case = |graded: &Graded<'_>| {
        let (suite, frozen) = (graded.case.suite, is_frozen(graded.case));
        checked.harms(graded).into_keys().map(move |harm| Excuse { harm, suite, frozen })
    };
    Ok(checked.failures().filter(|graded| fit.cover(graded).is_some()).flat_map(of_case).collect())
}

/// Cases are generated within its suites and limits, so what those leave out is judged on the cases of `check`.
fn gaps(hello: &Hello, sample: &[Graded<'_>], cases: &[&Case]) -> Vec<String> {
    let as_sent = |&case| {
        let grade = hello.skip_reason(case, Strictness::Tolerant).map_or(Grade::Pass, Grade::Skip);
        Graded { grade, ..Graded::new(case, Reply::Unsupported(String::new()), &hello.traits, Strictness::Tolerant) }
    };
    let declared: Vec<_> = cases.iter().map(as_sent).collect();
    let refused = sample.iter().filter(|graded| graded.grade != Grade::Pass).count();
    let is_telling = sample.len() == SAMPLE_SIZE || 2 * refused > sample.len();
    let judged = [&declared[..], if is_telling { sample } else { &[] }].into_iter().filter(|cases| !cases.is_empty());
    judged.map(|cases| Power::of(hello, cases, &|_| false).gaps).find(|gaps| !gaps.is_empty()).unwrap_or_default()
}

fn simplest_failure(
    driver: &mut dyn Driver,
    results: &[Graded<'_>],
    checked: &[&Case],
    strictness: Strictness,
    ruled_out: &dyn Fn(&Graded<'_>) -> bool,
) -> Result<Option<Counterexample>, DriverError> {
    let (began, traits) = (Instant::now(), driver.hello().traits);
    let mut failures: Vec<_> = results.iter().filter_map(|graded| Some((graded, graded.failure()?))).collect();
    // The worst harm comes first, and plain requests say more than a step case or callers that wait.
    let rank = |case: &Case, failure: &Failure| {
        (
            matches!(failure, Failure::Broken(..)),
            Reverse(Harm::of(failure).rank()),
            case.trace().is_none() || case.suite.waits(),
            complexity(&case.content),
        )
    };
    failures.sort_by_cached_key(|(graded, failure)| rank(graded.case, failure));
    let mut shrunk = Vec::new();
    for (graded, failure) in failures.into_iter().take(STARTS) {
        let case =
            shrink(driver, graded.case.clone(), failure, strictness, ruled_out, &|| began.elapsed() < SHRINK_TIME)?;
        let again = run_and_grade(driver, &[&case], strictness, &|_| ())?.remove(0);
        // A failure that comes and goes is shown as it was first seen.
        let shown = if again.failure().is_some() { &again } else { graded };
        shrunk.push((rank(shown.case, failure), shown.case.clone(), shown.reply.clone()));
        if matches!(failure, Failure::Broken(..)) {
            break;
        }
    }
    let Some((_, case, reply)) = shrunk.into_iter().min_by_key(|(rank, ..)| *rank) else { return Ok(None) };
    let graded = [Graded::new(&case, reply.clone(), &traits, strictness)];
    let explanation = explain(driver, &graded[0]);
    let mut diagnosis = diagnose_among(driver, &graded, checked, strictness)?;
    // Where the usual cases say too little, the batch may say more.
    if diagnosis.findings.is_empty() {
        let batch = results.iter().map(|graded| graded.case).filter(|other| other.id != case.id);
        let all: Vec<_> = checked.iter().copied().chain(batch).collect();
        diagnosis = diagnose_among(driver, &graded, &all, strictness)?;
    }
    Ok(Some(Counterexample { case, reply, explanation, diagnosis }))
}
