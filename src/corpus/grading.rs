//! The grade of one case: its reply, shown to the grader a step at a time.

use std::fmt;

use super::case::{Case, Content};
use super::queue;
use super::replay::Design;
use super::reply::{Breakage, Reply, check_shape};
use super::suite::Suite;
use crate::core::{Answer, Field, Nanos, Seconds, Traits};
use crate::grade::{Bounds, Grader, Mismatch, Observation, Severity, Span, Strictness, Terms};
use crate::text::excerpt;

/// One case with its reply and grade.
#[derive(Clone, Debug)]
pub struct Graded<'a> {
    pub case: &'a Case,
    /// A case that was not sent has [`Reply::Unsupported`].
    pub reply: Reply,
    pub grade: Grade,
    /// The design that it was graded as.
    pub design: Design,
    /// What the implementation did at the failing step, where its driver can see that.
    pub explanation: Option<String>,
}

impl<'a> Graded<'a> {
    pub fn new(case: &'a Case, reply: Reply, traits: &Traits, strictness: Strictness) -> Self {
        Self { case, grade: grade(case, &reply, traits, strictness), reply, design: traits.into(), explanation: None }
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Grade::Fail(failure) = &self.grade { Some(failure) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Grade {
    Pass,
    Skip(String),
    Fail(Failure),
}

/// How a case failed. Displays as one line.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// Of the outputs that are out of bounds, the first of those that do most harm.
    Wrong(Mismatch),
    /// A bad input, which has this field to name, was accepted.
    Accepted(Option<Field>),
    /// A good input was refused, or a bad one under the wrong field.
    Refused(String),
    Broken(Breakage, String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrong(mismatch) => write!(f, "step {}: {mismatch}", mismatch.step + 1),
            Self::Accepted(field) => write!(f, "accepted, and must be refused naming {}", name(field.map(Field::name))),
            Self::Refused(problem) | Self::Broken(_, problem) => f.write_str(problem),
        }
    }
}

fn name(field: Option<&str>) -> String {
    field.map_or("no field".to_owned(), |field| format!("`{}`", excerpt(field)))
}

pub fn grade(case: &Case, reply: &Reply, traits: &Traits, strictness: Strictness) -> Grade {
    Grade::Fail(match (reply, &case.content) {
        (Reply::Unsupported(why), _) => return Grade::Skip(why.clone()),
        (Reply::Broken(broken), _) => Failure::Broken(broken.kind, broken.problem.clone()),
        (Reply::Invalid(field), Content::Validation(input, _)) => {
            match (field.as_deref(), input.field().map(Field::name)) {
                (named, due) if named == due => return Grade::Pass,
                (named, due) => {
                    Failure::Refused(format!("refused naming {}, and must name {}", name(named), name(due)))
                }
            }
        }
        (Reply::Invalid(field), _) => {
            Failure::Refused(format!("refused naming {}, and is valid", name(field.as_deref())))
        }
        (Reply::Recorded(recording), _) => match case.trace().and_then(|trace| recording.first_wrong(trace.quota)) {
            Some((mismatch, _)) => Failure::Wrong(mismatch),
            None => return Grade::Pass,
        },
        (Reply::Answers(_), Content::Validation(input, _)) => Failure::Accepted(input.field()),
        (Reply::Answers(answers), _) => match check_shape(answers, case) {
            Err(problem) => Failure::Broken(Breakage::Malformed, problem),
            Ok(()) => {
                let steps = bounds(case, answers, traits, strictness).enumerate();
                let Some(worst) = worst(steps.filter_map(|(step, bounds)| bounds.judge(step, &answers[step]).err()))
                else {
                    return Grade::Pass;
                };
                Failure::Wrong(worst)
            }
        },
    })
}

fn worst(mismatches: impl Iterator<Item = Mismatch>) -> Option<Mismatch> {
    let mut worst: Option<Mismatch> = None;
    for mismatch in mismatches {
        if worst.is_none_or(|worst| mismatch.severity() > worst.severity()) {
            worst = Some(mismatch);
        }
        if mismatch.severity() == Severity::Admission {
            break;
        }
    }
    worst
}

/// What is accepted at each step of a case, given the verdicts in `answers`. Nothing for a validation case.
pub fn bounds<'a>(
    case: &'a Case,
    answers: &'a [Answer],
    traits: &'a Traits,
    strictness: Strictness,
) -> impl Iterator<Item = Bounds> {
    // A sleep ends on a whole nanosecond at best, so none is exact.
    let strictness = if case.suite.waits() { Strictness::Tolerant } else { strictness };
    let epoch = case.trace().map(|trace| Seconds(trace.epoch_s as f64));
    let terms = Terms::new(traits, strictness);
    let terms = Terms { epoch: epoch.unwrap_or(terms.epoch), ..terms };
    let all_at_once = match (&case.content, answers) {
        (Content::Step(input, _), [answer]) => vec![Grader::step(input, answer, terms)],
        (Content::Trace(trace), _) if case.suite == Suite::Queue => queue::bounds(trace, answers, terms),
        _ => Vec::new(),
    };
    let of_trace = case.trace().filter(|_| case.suite != Suite::Queue).into_iter().flat_map(move |trace| {
        let new = Grader::new(trace.quota, terms);
        let observed = trace.replay(new, move |grader, index, step| {
            let at = Span::point(Nanos(step.at_ns));
            grader.observe(Observation { at, action: step.action, answer: &answers[index] })
        });
        observed.take(answers.len())
    });
    all_at_once.into_iter().chain(of_trace)
}
