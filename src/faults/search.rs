//! The search for the suspects whose model gives the implementation's answers.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::distortion::Distortion;
use super::evidence::{Agreement, Exhibit};
use super::lab::Lab;
use super::model::Model;
use super::screening::{Candidate, Screening};
use super::suspect::Suspect;
use super::theory::{Theory, convinces, perfect_score};
use crate::core::Traits;
use crate::corpus::{Case, Grade, Reply, Suite, grade};
use crate::grade::Strictness;

const MOST_CAUSES: usize = 4;
/// Of more cases than this, an even sample is used.
const MOST_CASES: usize = 2000;
/// With this many failures to explain, a suspect that gives every answer is unlikely to do so by chance.
const MANY: usize = 12;
/// How many new cases are played to tell two theories apart.
const QUESTIONS: usize = 8;
const PINNING_ROUNDS: usize = 2;
/// Longer cases are played on a model only where few shorter ones fail.
const SHORT: usize = 64;
const FEW: usize = 3;
/// With fewer failures than this behind it, a fitted number is likely to be chance.
const LEAST_FOR_A_NUMBER: usize = 3;

/// Adds one suspect at a time while each makes the model fit better. `None` if the result does not convince.
pub(super) fn best_theory(mut theory: Theory, seen: &[Exhibit<'_>], lab: &mut Lab<'_>) -> Option<Theory> {
    let mut convincing = None;
    while theory.suspects.len() < MOST_CAUSES
        && let Some(better) = best_addition(&theory, seen, lab, true)
    {
        theory = better;
        let exhibits = telling(seen, lab, usize::MAX);
        let fits = theory.fits(&exhibits);
        // A float clock may tick a hair away from the model's. What its design excuses does not count against it.
        let counts = |&(exhibit, fit): &(&Exhibit<'_>, Agreement)| fit.explains() || !theory.excuses(exhibit);
        let (counted, fits): (Vec<_>, Vec<_>) = exhibits.iter().copied().zip(fits).filter(counts).unzip();
        let excused = exhibits.len() - counted.len();
        if excused <= fits.iter().filter(|fit| fit.explains()).count() && convinces(&counted, &fits) {
            convincing = Some(theory.clone());
        }
    }
    convincing
}

/// The cases that a model of one bucket has a say in: failures first, then the shortest.
fn telling<'a>(seen: &'a [Exhibit<'a>], lab: &'a Lab<'_>, longest: usize) -> Vec<&'a Exhibit<'a>> {
    let is_modelled = |exhibit: &&Exhibit<'_>| {
        !matches!(exhibit.case.suite, Suite::Validation | Suite::Keys | Suite::Race) && !exhibit.case.is_exact_only()
    };
    let mut all: Vec<_> = seen.iter().chain(&lab.exhibits).filter(is_modelled).collect();
    let mut failing: BTreeSet<_> = all.iter().filter(|it| it.failure.is_some()).map(|it| it.part()).collect();
    // Callers that wait use the same bucket as those that do not, so a fault of the bucket must show in both.
    failing.extend(failing.iter().any(|part| part.waits()).then_some(Suite::Trace));
    all.retain(|exhibit| failing.contains(&exhibit.part()));
    all.sort_by_cached_key(|exhibit| (exhibit.failure.is_none(), exhibit.steps()));
    let is_wanted = |&(index, exhibit): &(usize, &Exhibit<'_>)| {
        exhibit.steps() <= longest || (exhibit.failure.is_some() && index < FEW)
    };
    let wanted: Vec<_> = all.into_iter().enumerate().filter(is_wanted).map(|(_, exhibit)| exhibit).collect();
    wanted.iter().copied().step_by(wanted.len().div_ceil(MOST_CASES).max(1)).collect()
}

fn best_addition(theory: &Theory, seen: &[Exhibit<'_>], lab: &mut Lab<'_>, may_settle: bool) -> Option<Theory> {
    let exhibits = telling(seen, lab, SHORT);
    let open = left_open(theory, &exhibits)?;
    let suites: BTreeSet<_> = open.iter().map(|exhibit| exhibit.case.suite).collect();
    let may_settle = may_settle && open.len() >= MANY && lab.only_quotas.is_empty();
    let (finalists, is_settled) =
        Screening { so_far: theory, open: &open, exhibits: &exhibits, may_settle }.finalists();
    let mut pool = if finalists.is_empty() { return None } else { lab.questions(&Vec::from_iter(suites)) };
    let mut ranked = cross_examine(theory, finalists, &mut pool, seen, lab)?;
    if is_settled && ranked[0].0 < perfect_score(&telling(seen, lab, SHORT)) {
        return best_addition(theory, seen, lab, false);
    }
    ranked.retain(|(score, _)| *score > 0);
    let best = pinned_down(choose(&ranked, lab)?, &mut pool, seen, lab);
    let exhibits = telling(seen, lab, SHORT);
    let (before, after) = (theory.fits(&exhibits), best.fits(&exhibits));
    let newly =
        |is: fn(Agreement) -> bool| before.iter().zip(&after).filter(|&(&old, &new)| is(new) && !is(old)).count();
    let least = if matches!(best.newest(), Suspect::Distortion(_)) { LEAST_FOR_A_NUMBER } else { 1 };
    let gain: i64 = before.iter().zip(&after).map(|(old, new)| new.weight() - old.weight()).sum();
    let explained = newly(Agreement::explains);
    // Two distortions together can imitate much, so a later one must account for failures that nothing foresaw.
    let unforeseen =
        before.iter().zip(&after).filter(|&(&old, new)| old == Agreement::Silent && new.explains()).count();
    let is_patch = least > 1 && !theory.suspects.is_empty() && unforeseen * 2 <= explained;
    (!is_patch && explained >= least && gain >= 2 && newly(|fit| fit == Agreement::Refuted) * 4 <= explained)
        .then_some(best)
}

/// The failures that call for another cause, if there are enough.
fn left_open<'a>(theory: &Theory, exhibits: &[&'a Exhibit<'a>]) -> Option<Vec<&'a Exhibit<'a>>> {
    let failures = &exhibits[..exhibits.partition_point(|exhibit| exhibit.failure.is_some())];
    let mut open: Vec<_> =
        failures.iter().copied().zip(theory.fits(failures)).filter(|(_, fit)| !fit.explains()).collect();
    let explained = failures.len() - open.len();
    open.retain(|(exhibit, _)| !theory.excuses(exhibit));
    // A few failures that the theory gets nearly right are its own bug, modelled loosely.
    if open.len() * 6 < explained {
        open.retain(|(_, fit)| *fit == Agreement::Silent);
    }
    (!open.is_empty() && !is_sliver(open.len(), explained))
        .then(|| open.into_iter().map(|(exhibit, _)| exhibit).collect())
}

/// So few failures beside the main cause's are often fitted by chance. A real cause shows once the main one is mended.
pub(super) fn is_sliver(failures: usize, of_main_cause: usize) -> bool {
    failures < 5 && failures < of_main_cause / 7
}

/// Plays new cases on which the leading theory differs from each rival, and from the theory so far. Gives the
/// finalists with their scores after that, the best first. `None` if rivals tie that only an experiment could part.
fn cross_examine(
    so_far: &Theory,
    finalists: Vec<Candidate>,
    pool: &mut Vec<Case>,
    seen: &[Exhibit<'_>],
    lab: &mut Lab<'_>,
) -> Option<Vec<(i64, Theory)>> {
    let rank = |finalists: Vec<Candidate>, lab: &Lab<'_>| {
        let exhibits = telling(seen, lab, SHORT);
        let mut ranked: Vec<_> =
            finalists.into_iter().map(|(place, theory)| (place, theory.refitted(&exhibits))).collect();
        ranked.sort_by_key(|(place, (score, _))| (Reverse(*score), *place));
        ranked
    };
    let ranked = rank(finalists, lab);
    let (_, (top, leader)) = ranked.first()?;
    let (leader, mut questions) = (leader.model(), Vec::new());
    let rivals = ranked[1..]
        .iter()
        .filter(|(_, (score, _))| score * 10 >= top * 9)
        .map(|(_, (score, rival))| (score == top, rival));
    for (is_tied, rival) in rivals.chain([(false, so_far)]) {
        let rival = rival.model();
        let parting: Vec<_> =
            pool.extract_if(.., |case| differ(&leader, &rival, case, lab.traits())).take(QUESTIONS).collect();
        if is_tied && !parting.is_empty() && lab.driver().is_none() {
            return None;
        }
        questions.extend(parting);
    }
    lab.ask(questions);
    let ranked = rank(ranked.into_iter().map(|(place, (_, theory))| (place, theory)).collect(), lab);
    Some(ranked.into_iter().map(|(_, scored)| scored).collect())
}

/// Narrows a fitted number by experiment, and notes how loose it still is.
fn pinned_down(mut theory: Theory, pool: &mut Vec<Case>, seen: &[Exhibit<'_>], lab: &mut Lab<'_>) -> Theory {
    for rounds_left in (0..=PINNING_ROUNDS).rev() {
        let Suspect::Distortion(fitted) = theory.newest() else { break };
        let exhibits = telling(seen, lab, SHORT);
        let (score, number) = (theory.score(&exhibits), fitted.bend.number);
        let with = |number: f64| theory.instead(Suspect::Distortion(fitted.with(number)));
        let furthest = |power: i32| {
            let further = [1.1, 1.25, 1.5, 2.0, 4.0, 10.0, 100.0, 1e4].map(|step: f64| number * step.powi(power));
            further.into_iter().take_while(|&other| with(other).score(&exhibits) >= score).last().unwrap_or(number)
        };
        let ends = [furthest(-1), furthest(1)];
        if ends[0] == ends[1] {
            break;
        }
        let [least, most] = ends.map(|end| with(end).model());
        let questions: Vec<_> =
            pool.extract_if(.., |case| differ(&least, &most, case, lab.traits())).take(QUESTIONS).collect();
        if rounds_left == 0 || lab.ask(questions).is_empty() {
            return theory.instead(Suspect::Distortion(Distortion { leeway: Some(ends), ..fitted }));
        }
        theory = theory.refitted(&telling(seen, lab, SHORT)).1;
    }
    theory
}

/// Whether one of them fails the case, and the other passes it or gives other verdicts.
fn differ(one: &Model, other: &Model, case: &Case, declared: &Traits) -> bool {
    let replies = [one.reply(case), other.reply(case)];
    let fails = |reply: &Reply| matches!(grade(case, reply, declared, Strictness::Tolerant), Grade::Fail(_));
    let verdicts = |reply: &Reply| reply.answers().iter().map(|answer| answer.allowed).collect::<Vec<_>>();
    replies[0] != replies[1]
        && match (fails(&replies[0]), fails(&replies[1])) {
            (true, true) => verdicts(&replies[0]) != verdicts(&replies[1]),
            (one, other) => one != other,
        }
}

/// Of theories that no experiment has parted, a fault's story says more than a distortion's plain statement. But the
/// statement wins if it puts a number to that fault, if two stories fit, or if a few quotas cannot bear a story out.
fn choose(ranked: &[(i64, Theory)], lab: &Lab<'_>) -> Option<Theory> {
    let (top, first) = ranked.first()?;
    let tied = || ranked.iter().filter(|(score, _)| score == top).map(|(_, theory)| theory);
    let Suspect::Fault(fault, _) = first.newest() else { return Some(first.clone()) };
    let is_disputed = tied().any(|other| matches!(other.newest(), Suspect::Fault(rival, _) if rival.id != fault.id));
    let statement = tied().find(|other| match other.newest() {
        Suspect::Distortion(distortion) => {
            distortion.fault_id() == Some(fault.id) || (!lab.only_quotas.is_empty() && distortion.fault_id().is_some())
        }
        _ => false,
    });
    let any_statement = || tied().find(|other| matches!(other.newest(), Suspect::Distortion(_)));
    statement.or(if is_disputed && !lab.only_quotas.is_empty() { any_statement() } else { Some(first) }).cloned()
}
