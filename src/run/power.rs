//! Whether enough ran for a pass, judged by the faults that it would have caught.
//!
//! A fault counts as lost when a case that was skipped catches it, and no case that ran does. So a fault that this
//! kind of limiter cannot have is never asked for, and a run that skips nothing costs nothing.

use std::collections::BTreeMap;

use crate::core::{Output, Traits};
use crate::corpus::{Case, Grade, Graded, Reply, Suite, grade, outside_traits};
use crate::drivers::Hello;
use crate::faults::{self, Fault};
use crate::grade::Strictness;
use crate::text::excerpt;

/// The faults that show at everyday quotas, so that no sensible limit keeps them from being caught.
#[rustfmt::skip]
pub const COMMON_FAULTS: [&str; 32] = [
    "part-tokens-dropped", "refill-rounded-up", "refill-rounded-to-nearest", "refill-after-decision", "never-refills",
    "refills-only-when-short", "one-refill-per-call", "fixed-window", "rate-too-fast", "rate-too-slow",
    "units-too-fast", "units-too-slow", "period-ignored", "rate-inverted", "timestamp-stalls-when-full",
    "timestamp-never-moves", "denial-credits-twice", "denial-forgets-refill", "elapsed-cut-to-seconds", "no-cap",
    "cap-on-refill-alone", "cap-one-too-high", "cap-one-too-low", "first-request-free", "allows-everything",
    "denies-everything", "tie-denied", "only-one-token-checked", "oversize-passes-when-full", "cost-ignored",
    "denial-charged", "nothing-stored",
];

/// The same, for calls that wait.
pub const COMMON_WAITING_FAULTS: [&str; 5] =
    ["never-sleeps", "sleep-too-short", "sleep-too-long", "sleep-is-free", "sleep-charged-twice"];

/// To accept a bug is to hide it, and its near relatives. But with one of these hidden, next to nothing is checked.
const GROSS_FAULTS: [&str; 7] = [
    "allows-everything",
    "never-sleeps",
    "denies-everything",
    "never-refills",
    "nothing-stored",
    "units-too-fast",
    "units-too-slow",
];
const NAMED: usize = 3;

/// What a run could not have caught.
#[derive(Clone, Debug, Default)]
pub struct Power {
    /// Each way in which too little ran for a pass, with what to do.
    pub gaps: Vec<String>,
    /// The common faults that only known failures catch, if none is so gross as to be a gap.
    pub hidden: Vec<&'static str>,
}

impl Power {
    /// For a run of a few chosen cases, which only has to run one of them.
    pub fn of_part(results: &[Graded<'_>]) -> Self {
        let none_ran = results.iter().all(|graded| skip_reason(graded).is_some());
        Self { gaps: none_ran.then(|| "every case was skipped".to_owned()).into_iter().collect(), hidden: Vec::new() }
    }

    /// A failure that is not known counts as having run, since it fails the run until it passes.
    pub fn of(hello: &Hello, results: &[Graded<'_>], is_known: &dyn Fn(&Graded<'_>) -> bool) -> Self {
        let mut power = Self::of_part(results);
        if !power.gaps.is_empty() {
            return power;
        }
        power.gaps = unchecked_quotas(results);
        if !power.gaps.is_empty() {
            return power;
        }
        let ran = |suite| results.iter().any(|graded| graded.case.suite == suite && skip_reason(graded).is_none());
        let waits = ran(Suite::Acquire);
        // An adapter may list every suite, and refuse all of those that its limiter has no call for.
        let main = if waits && !ran(Suite::Trace) { Suite::Acquire } else { main_suite(hello) };
        let is_judged = |suite| suite == main || (waits && suite == Suite::Acquire);
        // At a quota that it takes, max_tokens rules out only costs that it cannot be given.
        let kind = |case: &Case| Traits {
            max_tokens: hello.traits.max_tokens.filter(|_| case.is_scenario()),
            ..without_limits(hello.traits)
        };
        let binds =
            |case: &Case| is_judged(case.suite) && !case.is_exact_only() && outside_traits(case, &kind(case)).is_none();
        // Each of the user's quotas must be checked in its own right.
        let mut pools: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for graded in results.iter().filter(|graded| binds(graded.case)) {
            pools.entry((graded.case.suite, own_quota(graded.case))).or_default().push(graded);
        }
        for ((suite, quota), mut pool) in pools {
            let is_asked = |fault: &&Fault| {
                (suite == main && COMMON_FAULTS.contains(&fault.id))
                    || (suite.waits() && COMMON_WAITING_FAULTS.contains(&fault.id))
            };
            // A cost of 1 is oversize only below a capacity of 1, which is no everyday quota.
            let can_have = |fault: &&Fault| !(hello.traits.unit_cost && fault.id == "oversize-passes-when-full");
            pool.sort_by_cached_key(|graded| graded.case.trace().map(|trace| trace.step_count()));
            power.weigh(faults::all().filter(is_asked).filter(can_have), &pool, quota, hello.traits, is_known);
        }
        power.hidden.sort_unstable();
        power.hidden.dedup();
        power
    }

    fn weigh(
        &mut self,
        asked: impl Iterator<Item = &'static Fault>,
        pool: &[&Graded<'_>],
        quota: Option<String>,
        traits: Traits,
        is_known: &dyn Fn(&Graded<'_>) -> bool,
    ) {
        let (skipped, ran): (Vec<&Graded<'_>>, Vec<_>) = pool.iter().partition(|graded| skip_reason(graded).is_some());
        let (known, mut ran): (Vec<_>, Vec<_>) = ran.into_iter().partition(|graded| is_known(graded));
        if skipped.is_empty() && known.is_empty() {
            return;
        }
        let (mut lost, mut hidden, mut reasons) = (Vec::new(), Vec::new(), Vec::new());
        for fault in asked {
            for model in fault.models(traits) {
                let catches = |graded: &&Graded<'_>| fails_in_place_of(graded, model.reply(graded.case), &traits);
                if let Some(index) = ran.iter().position(catches) {
                    // A case that catches one fault tends to catch the next.
                    ran[..=index].rotate_right(1);
                } else if known.iter().any(catches) {
                    hidden.push(fault);
                } else if let Some(graded) = skipped.iter().copied().find(catches) {
                    lost.push(fault);
                    reasons.extend(skip_reason(graded));
                }
            }
        }
        [&mut lost, &mut hidden].into_iter().for_each(|faults| faults.dedup_by_key(|fault| fault.id));
        let at = quota.as_ref().map(|quota| format!("at {quota}, ")).unwrap_or_default();
        if let Some(reason) = reasons.iter().max_by_key(|reason| reasons.iter().filter(|other| other == reason).count())
        {
            let advice = if quota.is_some() { "" } else { FEW_QUOTAS };
            self.gaps.push(format!(
                "{at}the cases that ran would miss {}.\nThat is because of these skips: {}.\n\
                 Let those run. If it takes no cost, or only whole tokens, declare unit_cost or whole_tokens.{advice}",
                listed(&lost),
                excerpt(reason),
            ));
        }
        hidden.sort_by_key(|fault| !GROSS_FAULTS.contains(&fault.id));
        if hidden.iter().any(|fault| GROSS_FAULTS.contains(&fault.id)) {
            self.gaps.push(format!(
                "{at}the known failures hide {}.\nToo little is left to check: mend the limiter or its adapter.",
                listed(&hidden)
            ));
        } else {
            self.hidden.extend(hidden.iter().map(|fault| fault.id));
        }
    }
}

const FEW_QUOTAS: &str =
    "\nIf it takes only some quotas, check it at those: --capacity and --rate, or `quotas` with `corpus = false`.";

/// The user's quotas at which every case was skipped.
fn unchecked_quotas(results: &[Graded<'_>]) -> Vec<String> {
    let mut reasons = BTreeMap::new();
    for (quota, graded) in results.iter().filter_map(|graded| Some((own_quota(graded.case)?, graded))) {
        let first = reasons.entry(quota).or_insert(skip_reason(graded));
        *first = skip_reason(graded).and(*first);
    }
    let gap = |(quota, reason): (String, Option<&str>)| {
        Some(format!("at {quota}, every case was skipped: {}", excerpt(reason?)))
    };
    reasons.into_iter().filter_map(gap).collect()
}

/// The suite that must carry the verdict. The others each add one thing to it.
pub(super) fn main_suite(hello: &Hello) -> Suite {
    match [Suite::Trace, Suite::Acquire, Suite::Queue].into_iter().find(|suite| hello.suites.contains(suite)) {
        Some(suite) => suite,
        // An endpoint keeps no state, so it cannot have the faults that only a trace shows.
        None if hello.raw_bodies => Suite::Step,
        None => Suite::Trace,
    }
}

/// The traits that say what kind of limiter it is, without those that only cut its range.
fn without_limits(traits: Traits) -> Traits {
    Traits { max_tokens: None, max_rate: None, max_period_s: None, max_idle_s: None, max_keys: None, ..traits }
}

fn own_quota(case: &Case) -> Option<String> {
    case.trace().filter(|_| case.is_scenario()).map(|trace| trace.quota.to_string())
}

fn skip_reason<'a>(graded: &'a Graded<'_>) -> Option<&'a str> {
    if let Grade::Skip(reason) = &graded.grade { Some(reason) } else { None }
}

/// Whether `reply` fails the case, when it gives no more outputs than the implementation did.
fn fails_in_place_of(graded: &Graded<'_>, mut reply: Reply, traits: &Traits) -> bool {
    if let Reply::Answers(answers) = &mut reply {
        for (step, answer) in answers.iter_mut().enumerate() {
            let real = graded.reply.answers().get(step);
            let is_given = |output: &Output| real.is_some_and(|real| real.get(*output).is_some());
            *answer = answer.only(&Output::OPTIONAL.into_iter().filter(is_given).collect::<Vec<_>>());
        }
    }
    matches!(grade(graded.case, &reply, traits, Strictness::Tolerant), Grade::Fail(_))
}

fn listed(faults: &[&Fault]) -> String {
    let ids: Vec<_> = faults.iter().take(NAMED).map(|fault| fault.id).collect();
    match faults.len() {
        1 => format!("a common fault, {} (see `bucketproof faults`)", ids[0]),
        count => format!("{count} common faults, such as {} (see `bucketproof faults`)", ids.join(", ")),
    }
}
