//! Limiters that are not wired to the kit's quota or to its clock. Any fault fitted to their answers would be invented.

use super::evidence::Exhibit;
use super::finding::Finding;
use super::lab::Lab;
use super::model::Model;
use super::suspect::Suspect;
use super::theory::Theory;
use crate::core::{Action, Answer, Positive, Quota};
use crate::corpus::{Case, Content, StepRun, Suite, Trace};

/// Two quotas that no limiter which reads them can treat alike.
const QUOTAS: [(f64, &str); 2] = [(3.0, "1/10"), (50.0, "20/1")];
const BURST: u32 = 2000;
/// In tokens a second. At faster rates, the real time that a case takes earns tokens.
const SLOW: f64 = 100.0;

fn verdicts(answers: &[Answer]) -> Vec<Option<bool>> {
    answers.iter().map(|answer| answer.allowed).collect()
}

fn plain<'a>(seen: &'a [Exhibit<'a>]) -> impl Iterator<Item = &'a Exhibit<'a>> {
    seen.iter().filter(|exhibit| exhibit.case.suite == Suite::Trace && !exhibit.reply.answers().is_empty())
}

/// If it limits and refills in the very same way at two quotas.
pub(super) fn ignored_quota(seen: &[Exhibit<'_>], lab: &mut Lab<'_>) -> Option<Finding> {
    let mostly_fails = plain(seen).filter(|exhibit| exhibit.failure.is_some()).count() * 2 > plain(seen).count();
    if !mostly_fails || !lab.only_quotas.is_empty() {
        return None;
    }
    let experiments = QUOTAS.into_iter().map(drain_and_poll).collect::<Option<_>>()?;
    let before = lab.exhibits.len();
    let answered: Vec<_> = lab.ask(experiments).iter().map(|exhibit| verdicts(exhibit.reply.answers())).collect();
    // They are too long to fit models to.
    lab.exhibits.truncate(before);
    let [one, other] = &answered[..] else { return None };
    let burst = one.iter().position(|&allowed| allowed == Some(false))?;
    (one == other && burst > 0 && one[burst..].contains(&Some(true))).then(|| Finding {
        cases: seen.iter().filter(|it| it.mismatch().is_some()).map(|it| it.case.id.clone()).collect(),
        ..Finding::new(
            "quota-ignored",
            format!("it keeps one quota, with a burst of {burst}, whatever quota it is sent"),
            "give it the capacity and the rate of each case. If its quota is fixed, check it at that one, with --capacity and --rate",
        )
    })
}

/// A burst, and then smaller ones after rests that double from a millisecond to half an hour.
fn drain_and_poll((capacity, rate): (f64, &str)) -> Option<Case> {
    let quota = Quota { capacity: Positive::new(capacity)?, refill_rate: rate.parse().ok()? };
    let take = Action::Take(Positive::new(1.0)?);
    let requests = |at_ns, repeat| StepRun { repeat, ..StepRun::once(at_ns, take) };
    let polls = (0..=22).map(|doublings| requests(1_000_000 << doublings, 10));
    let trace =
        Trace { quota, epoch_s: Trace::EPOCHS[0], runs: [requests(0, BURST)].into_iter().chain(polls).collect() };
    Some(Case::new("experiment/quota", Suite::Trace, "It shows whether the quota is read.", Content::Trace(trace)))
}

/// If next to nothing is ever refilled, and `theory` has no exact account of that, such as a wrong unit.
pub(super) fn ignored_clock(seen: &[Exhibit<'_>], theory: &Theory) -> Option<Finding> {
    let fault = super::all().find(|fault| fault.id == "never-refills").expect("it is in the catalogue");
    let (correct, frozen) = (Model::correct(theory.declared), fault.models(theory.declared).next()?);
    // Verdicts alone, since a real clock moves each balance a little.
    let modelled = |model: &Model, exhibit: &Exhibit<'_>| verdicts(model.reply(&exhibit.case).answers());
    let is_frozen = |exhibit: &Exhibit<'_>| modelled(&frozen, exhibit) == verdicts(exhibit.reply.answers());
    let needs_refill = |exhibit: &&Exhibit<'_>| {
        exhibit.case.trace().is_some_and(|trace| trace.quota.refill_rate.per_second() <= SLOW)
            && modelled(&frozen, exhibit) != modelled(&correct, exhibit)
    };
    let (mut hits, mut misses) = (0, 0);
    for exhibit in plain(seen).filter(needs_refill) {
        *(if is_frozen(exhibit) { &mut hits } else { &mut misses }) += 1;
        if misses > 2 {
            return None;
        }
    }
    let explains_all =
        |model: &Model| plain(seen).all(|exhibit| exhibit.failure.is_none() || exhibit.explanation(model).is_some());
    // A real clock gives each call about the same few microseconds, which looks like a cap.
    let is_real_time = theory.suspects.iter().any(|suspect| suspect.finding().id == "elapsed-capped");
    let is_named = theory.suspects.iter().any(|suspect| suspect.finding().id == fault.id);
    let is_exact = !is_real_time && explains_all(&theory.model()) && (is_named || !explains_all(&frozen));
    if hits < 5 + misses * 40 || is_exact {
        return None;
    }
    let takes_time = |exhibit: &Exhibit<'_>| exhibit.case.trace().is_some_and(|it| it.steps().any(|it| it.at_ns > 0));
    let explained = seen
        .iter()
        .filter(|it| it.mismatch().is_some() && (it.explanation(&frozen).is_some() || takes_time(it) && is_frozen(it)));
    Some(Finding { cases: explained.map(|it| it.case.id.clone()).collect(), ..Suspect::Fault(fault, &[]).finding() })
}
