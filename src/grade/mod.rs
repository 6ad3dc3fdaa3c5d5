//! Whether a reply is right. `docs/grading.md` explains the rules.

mod bounds;
mod envelope;
mod scope;
mod slack;

use std::fmt;

pub use bounds::{Bounds, Span};
pub(crate) use scope::outside_traits;
pub use scope::skip_reason;

use self::envelope::Envelope;
use crate::core::{Number, decide};
use crate::corpus::{Action, Case, Scenario, Trace};
use crate::protocol::{Answer, Output, Reply, Traits, check_shape};
use crate::text::excerpt;

/// How closely to grade.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// Within rounding noise and the declared traits.
    #[default]
    Tolerant,
    /// The core's own verdict on every tie, and its very doubles in the step suite.
    Exact,
}

impl Strictness {
    /// Exact grading means nothing for a limiter that declares a coarse clock, refill or rate.
    fn is_exact_for(self, traits: &Traits) -> bool {
        self == Self::Exact && slack::keeps_exact_time(traits)
    }
}

/// How one case went.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Right.
    Pass,
    /// Not run, for this reason.
    Skip(String),
    /// Wrong.
    Fail(Failure),
}

/// How a case failed. Displays as one line.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// An output is out of bounds.
    Wrong(Mismatch),
    /// A bad input was accepted, a good one refused, or the wrong field named.
    Validation(String),
    /// No usable reply.
    Broken(String),
}

/// The first output of a case that is out of bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mismatch {
    /// The step, from 0.
    pub step: usize,
    /// Which output.
    pub output: Output,
    /// What would have been accepted, with true and false as 1 and 0.
    pub accepted: Span,
    /// What was given.
    pub got: f64,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrong(mismatch) => write!(f, "step {}: {mismatch}", mismatch.step + 1),
            Self::Validation(problem) | Self::Broken(problem) => f.write_str(problem),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { output, accepted, got, .. } = *self;
        match output {
            Output::Allowed if got == 1.0 => f.write_str("allowed, and must be denied"),
            Output::Allowed => f.write_str("denied, and must be allowed"),
            Output::CanSatisfy => write!(f, "{output} is {}, and must be {}", got == 1.0, got != 1.0),
            _ => write!(f, "{output} is {}, and must be {}", Number(got), accepted.describe(got)),
        }
    }
}

/// Grades one reply.
///
/// ```
/// use bucketproof::corpus::Corpus;
/// use bucketproof::grade::{Strictness, Verdict, grade};
/// use bucketproof::protocol::{Reply, Traits};
///
/// let corpus = Corpus::embedded();
/// let case = corpus.get("partial-refill/fast-polling").unwrap();
/// let always_yes = Reply::Answers(vec![true.into(); case.trace().unwrap().step_count()]);
/// let Verdict::Fail(failure) = grade(case, &always_yes, &Traits::default(), Strictness::Tolerant) else { panic!() };
/// assert_eq!(failure.to_string(), "step 2: allowed, and must be denied");
/// ```
pub fn grade(case: &Case, reply: &Reply, traits: &Traits, strictness: Strictness) -> Verdict {
    let name = |field: Option<&str>| field.map_or("no field".to_owned(), |field| format!("`{}`", excerpt(field)));
    let failure = match (reply, &case.scenario) {
        (Reply::Unsupported(why), _) => return Verdict::Skip(why.clone()),
        (Reply::Broken { problem, .. }, _) => Failure::Broken(problem.clone()),
        (reply, Scenario::Validation(input, _)) => {
            let expected = input.field().map(|field| field.name());
            Failure::Validation(match reply {
                Reply::Invalid(field) if field.as_deref() == expected => return Verdict::Pass,
                Reply::Invalid(field) => {
                    format!("refused naming {}, and must name {}", name(field.as_deref()), name(expected))
                }
                _ => format!("accepted, and must be refused naming {}", name(expected)),
            })
        }
        (Reply::Invalid(field), _) => {
            Failure::Validation(format!("refused naming {}, and is valid", name(field.as_deref())))
        }
        (Reply::Answers(answers), _) => match check_shape(answers, case) {
            Err(problem) => Failure::Broken(problem),
            Ok(()) => {
                let judged = walk(case, answers, traits, strictness, |step, bounds| bounds.judge(step, &answers[step]));
                let Err(mismatch) = judged else { return Verdict::Pass };
                Failure::Wrong(mismatch)
            }
        },
    };
    Verdict::Fail(failure)
}

/// What is accepted at each step of a case, given the verdicts in `answers`. Empty for a validation case.
pub fn bounds(case: &Case, answers: &[Answer], traits: &Traits, strictness: Strictness) -> Vec<Bounds> {
    let mut all = Vec::with_capacity(answers.len());
    let _ = walk(case, answers, traits, strictness, |_, bounds| {
        all.push(*bounds);
        Ok(())
    });
    all
}

/// Hands `visit` the bounds of each step in turn, carrying on from the implementation's own verdicts.
fn walk(
    case: &Case,
    answers: &[Answer],
    traits: &Traits,
    strictness: Strictness,
    mut visit: impl FnMut(usize, &Bounds) -> Result<(), Mismatch>,
) -> Result<(), Mismatch> {
    let exact = strictness.is_exact_for(traits);
    match (&case.scenario, answers) {
        (Scenario::Step(input, _), [_]) if exact => visit(0, &Bounds::exactly(&decide(*input).outcome, traits)),
        (Scenario::Step(input, _), [answer]) => visit(
            0,
            &Envelope::after_interval(input, traits).take(input.request_count.get(), answer.allowed == Some(true)),
        ),
        (Scenario::Trace(trace), _) if exact => {
            trace.play().enumerate().try_for_each(|(index, played)| visit(index, &Bounds::nearly(&played, traits)))
        }
        (Scenario::Trace(trace), _) => walk_trace(trace, answers, traits, visit),
        _ => Ok(()),
    }
}

fn walk_trace(
    trace: &Trace,
    answers: &[Answer],
    traits: &Traits,
    mut visit: impl FnMut(usize, &Bounds) -> Result<(), Mismatch>,
) -> Result<(), Mismatch> {
    let mut unkeyed = Envelope::full(trace, traits);
    let mut keyed = std::collections::BTreeMap::new();
    for (index, (step, answer)) in trace.steps().zip(answers).enumerate() {
        let envelope = match step.key {
            Some(key) => keyed.entry(key).or_insert_with(|| Envelope::full(trace, traits)),
            None => &mut unkeyed,
        };
        envelope.advance_to(step.at_ns);
        let bounds = match step.action {
            Action::Take(cost) => envelope.take(cost.get(), answer.allowed == Some(true)),
            Action::Race { cost, callers } => envelope.race(cost.get(), callers, answer.admitted.unwrap_or(0)),
            Action::Retune(quota) => {
                envelope.retune(quota);
                Bounds::ANY
            }
        };
        visit(index, &bounds)?;
    }
    Ok(())
}
