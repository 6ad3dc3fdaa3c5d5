//! Naming the cause of failures: the faults and undeclared traits whose model best reproduces the answers.

use std::fmt;

use serde::Serialize;

use super::catalogue::parts::DENIALS_STORE_NOTHING;
use super::evidence::{Evidence, Fit};
use super::model::Model;
use super::state::{SECOND, Stage, Tweak};
use super::{Fault, all};
use crate::core::{Positive, Refill, Remaining, Traits};
use crate::corpus::{Failure, Graded};
use crate::drivers::Hello;

const MOST_CAUSES: usize = 5;

/// A likely cause of failures. Displays as the lines that a report prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The id of the fault, or the name of the trait.
    pub id: String,
    pub cause: String,
    /// The usual fix, or the trait to declare.
    pub fix: String,
    /// The ids of the failures that it explains.
    pub cases: Vec<String>,
    /// How many cases failed in all.
    pub failures: usize,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cause, fix, cases, failures, .. } = self;
        write!(f, "Likely cause: {cause} (explains {} of {failures} failures).\nFix: {fix}.", cases.len())
    }
}

type Declare = fn(&mut Traits);

/// Designs that are right once they are declared.
#[rustfmt::skip]
const UNDECLARED: &[(&str, Declare)] = &[
    ("balances are reported as whole tokens", |traits| traits.remaining = Remaining::Floor),
    ("waits are rounded up to whole milliseconds", |traits| traits.wait_resolution_ns = Some(1_000_000)),
    ("waits are rounded up to whole seconds", |traits| traits.wait_resolution_ns = Some(1_000_000_000)),
    ("the clock is read in whole milliseconds", |traits| traits.clock_resolution_ns = Some(1_000_000)),
    ("the clock is read in ticks of 10 ms", |traits| traits.clock_resolution_ns = Some(10_000_000)),
    ("the clock is read in ticks of 100 ms", |traits| traits.clock_resolution_ns = Some(100_000_000)),
    ("the clock is read in whole seconds", |traits| traits.clock_resolution_ns = Some(1_000_000_000)),
    ("tokens arrive in a batch once per period", |traits| traits.refill = Refill::Interval),
    ("tokens arrive whole, on a steady tick", |traits| traits.refill = Refill::Ticked),
    ("a fractional capacity or cost goes wrong", |traits| traits.whole_tokens = true),
    ("a cost under a millionth of a token goes wrong", |traits| traits.min_cost = Positive::new(1e-6)),
    ("a cost under a thousandth of a token goes wrong", |traits| traits.min_cost = Positive::new(0.001)),
    ("a frozen bucket, with a rate of 0, goes wrong", |traits| traits.zero_rate = false),
    ("a capacity or cost past 32 bits goes wrong", |traits| traits.max_tokens = Positive::new(i32::MAX.into())),
];

/// Ways to place ticks that are all correct: from the start, afresh whenever the bucket is full, or from 1970.
const PHASES: [&[Tweak]; 3] = [
    &[],
    &[(Stage::Cap, |b| {
        if b.available >= b.capacity {
            b.next_stamp = b.next_stamp.max(b.now)
        }
    })],
    &[(Stage::Setup, |b| b.stamp = -((b.epoch / SECOND).round() % b.period) * SECOND)],
];

/// Choices that change nothing in a correct limiter, and change how a fault shows: whether denials are stored, whether
/// the bucket is made at its first use, and whether a wait comes from the rate as it was given.
const HABITS: [Tweak; 3] = [
    DENIALS_STORE_NOTHING,
    (Stage::Request, |b| b.stamp = if b.written.is_none() { b.now } else { b.stamp }),
    (Stage::Report, |b| b.wait *= if b.batch > 0.0 { b.rate * b.period / b.batch } else { 1.0 }),
];
/// Habits are tried on this many of the best theories.
const FINALISTS: usize = 6;

#[derive(Clone, Copy)]
enum Cause {
    Fault(&'static Fault),
    Trait(&'static str, Traits),
}

struct Theory {
    model: Model,
    fits: Vec<Fit>,
    score: i64,
}

impl Theory {
    fn new(model: Model, evidence: &Evidence<'_>) -> Self {
        let fits = evidence.fits(&model);
        Self { model, score: fits.iter().map(|fit| fit.weight()).sum(), fits }
    }

    fn with_best_habits(self, evidence: &Evidence<'_>) -> Self {
        HABITS.iter().fold(self, |theory, habit| {
            let mut other = Self::new(theory.model.clone().with(&[*habit]), evidence);
            // Of two theories that fit alike, the one that assumes less wins.
            other.score -= 1;
            if other.score > theory.score { other } else { theory }
        })
    }

    fn convinces(&self, evidence: &Evidence<'_>) -> bool {
        let count = |which: Fit| self.fits.iter().filter(|&&fit| fit == which).count();
        let explained = self.fits.iter().filter(|fit| fit.explains()).count();
        // Crashes that nothing explains say nothing about the wrong answers, but a cause must explain most crashes or none.
        let is_crash = |graded: &Graded<'_>| matches!(graded.failure(), Some(Failure::Broken(..)));
        let crashes_count =
            evidence.cases.iter().zip(&self.fits).any(|(graded, fit)| is_crash(graded) && fit.explains());
        let counts = |graded: &&&Graded<'_>| {
            matches!(graded.failure(), Some(Failure::Wrong(_))) || (crashes_count && is_crash(graded))
        };
        let failures = evidence.cases.iter().filter(counts).count();
        // A float clock may tick a hair away from the model's, so less is asked where the traits cure everything.
        if evidence.is_cured_by(&self.model) {
            return explained * 2 >= failures && count(Fit::Refuted) * 4 <= explained;
        }
        explained * 5 >= failures * 4
            && count(Fit::Refuted) * 12 + count(Fit::Different) * 6 <= explained
            && count(Fit::UpToFailure) * 2 <= explained
    }
}

/// The likely causes of the failures among `results`, the one that explains most first.
///
/// Causes are added one at a time while each makes the model fit better. A wrong diagnosis is worse than none, so the
/// answer is empty unless together they explain most failures and are seldom contradicted.
pub fn diagnose(hello: &Hello, results: &[Graded<'_>]) -> Vec<Finding> {
    let evidence = Evidence::new(hello, results);
    let mut theory = Theory::new(Model::correct(hello.traits), &evidence);
    let mut findings = Vec::new();
    while findings.len() < MOST_CAUSES
        && let Some((cause, better)) = best_addition(&theory, &evidence, &findings)
    {
        let newly_explained =
            (0..evidence.cases.len()).filter(|&index| better.fits[index].explains() && !theory.fits[index].explains());
        let cases = newly_explained.map(|index| evidence.cases[index].case.id.clone()).collect();
        let failures = results.iter().filter(|graded| graded.failure().is_some()).count();
        findings.push(cause.finding(&theory.model.traits, cases, failures));
        theory = better;
    }
    if !theory.convinces(&evidence) {
        findings.clear();
    }
    findings.sort_by_key(|finding: &Finding| std::cmp::Reverse(finding.cases.len()));
    // Unless all is explained, a sliver beside the main cause is often a chance fit. A real one shows on the next run.
    let most = findings.first().map_or(0, |finding| finding.cases.len());
    let fits_all =
        evidence.cases.iter().zip(&theory.fits).all(|(graded, fit)| graded.failure().is_some() == fit.explains());
    findings.retain(|finding| fits_all || finding.cases.len() * 7 >= most);
    findings
}

/// The one cause that improves the theory most. `None` if nothing does, or if the evidence cannot tell two faults apart.
fn best_addition(theory: &Theory, evidence: &Evidence<'_>, found: &[Finding]) -> Option<(Cause, Theory)> {
    let unexplained =
        || evidence.cases.iter().zip(&theory.fits).filter(|(_, fit)| !fit.explains()).map(|(graded, _)| graded);
    let traits = UNDECLARED.iter().map(|&(design, declare)| {
        let mut model = theory.model.clone();
        declare(&mut model.traits);
        (Cause::Trait(design, model.traits), model)
    });
    let new_faults = all().filter(|fault| found.iter().all(|finding| finding.id != fault.id));
    let faults = new_faults
        .flat_map(|fault| fault.forms.iter().map(move |form| (Cause::Fault(fault), theory.model.clone().with(form))));
    let phased = |(cause, model): (Cause, Model)| {
        let phases = if model.traits.refill == Refill::Continuous { &PHASES[..1] } else { &PHASES[..] };
        phases.iter().map(move |phase| (cause, model.clone().with(phase)))
    };
    let promise =
        |model: &Model| unexplained().filter(|graded| evidence.explanation(model, graded, 0).is_some()).count();
    let mut candidates: Vec<_> =
        traits.chain(faults).flat_map(phased).map(|(cause, model)| (promise(&model), cause, model)).collect();
    // Scoring plays every case, so only those that explain a fair share of the most are scored.
    let most = candidates.iter().map(|(promise, ..)| *promise).max()?;
    candidates.retain(|(promise, ..)| *promise > most / 3);
    let mut scored: Vec<_> =
        candidates.into_iter().map(|(_, cause, model)| (cause, Theory::new(model, evidence))).collect();
    scored.sort_by_key(|(_, theory)| std::cmp::Reverse(theory.score));
    let finalists = scored.into_iter().take(FINALISTS);
    let mut scored: Vec<_> = finalists.map(|(cause, theory)| (cause, theory.with_best_habits(evidence))).collect();
    scored.sort_by_key(|(_, theory)| std::cmp::Reverse(theory.score));
    let mut scored = scored.into_iter();
    let (cause, best) = scored.next().filter(|(_, best)| best.score > theory.score + Fit::UpToFailure.weight() - 1)?;
    let rival = |(other, theory): (Cause, Theory)| {
        theory.score == best.score
            && matches!((cause, other), (Cause::Fault(one), Cause::Fault(other)) if one.id != other.id)
    };
    (!scored.any(rival)).then_some((cause, best))
}

impl Cause {
    fn finding(self, before: &Traits, cases: Vec<String>, failures: usize) -> Finding {
        let (id, cause, fix) = match self {
            Self::Fault(fault) => (fault.id.to_owned(), fault.description, fault.fix.to_owned()),
            Self::Trait(design, traits) => {
                let before = before.declared();
                let (name, value) = traits
                    .declared()
                    .into_iter()
                    .find(|(name, value)| before.get(name) != Some(value))
                    .unwrap_or_default();
                let fix = format!(
                    "if that is intended, declare \"{name}\":{value} in the hello's traits ({name} = {value} under [traits] in a binding)"
                );
                (name, design, fix)
            }
        };
        Finding { id, cause: cause.to_owned(), fix, cases, failures }
    }
}
