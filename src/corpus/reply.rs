//! What an implementation makes of a case.

mod claim;
mod recording;

pub use claim::{Claim, Subject};
pub use recording::{Exchange, Recording};

use super::case::{Case, Content};
use super::suite::Suite;
use crate::core::{Action, Answer, Output, decide};

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// An answer for each step; one for a step case.
    Answers(Vec<Answer>),
    /// What a running service did, on the real clock.
    Recorded(Recording),
    /// The input was refused, and this field named.
    Invalid(Option<String>),
    Unsupported(String),
    Broken(Broken),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Broken {
    pub kind: Breakage,
    pub problem: String,
    /// The end of what the implementation logged, if anything.
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breakage {
    Error,
    /// Its process or connection ended.
    Crash,
    Hang,
    Malformed,
    /// The case was given up on, after others broke.
    NotRun,
}

impl Reply {
    pub fn broken(kind: Breakage, problem: impl Into<String>) -> Self {
        Self::Broken(Broken { kind, problem: problem.into(), stderr: String::new() })
    }

    /// The core's reply.
    pub fn exact(case: &Case) -> Self {
        match &case.content {
            Content::Step(input, _) => Self::Answers(vec![decide(*input).outcome.into()]),
            Content::Validation(input, _) => Self::Invalid(input.field().map(|field| field.to_string())),
            Content::Trace(trace) => Self::Answers(trace.play().map(|played| played.answer).collect()),
        }
    }

    /// The answers, or none if it is another kind of reply.
    pub fn answers(&self) -> &[Answer] {
        if let Self::Answers(answers) = self { answers } else { &[] }
    }
}

/// Checks that there is an answer for each step, with what that step requires.
pub fn check_shape(answers: &[Answer], case: &Case) -> Result<(), String> {
    let steps = case.trace().map_or(1, |trace| trace.step_count());
    if answers.len() != steps {
        return Err(format!("the reply has {} answers for {steps} steps", answers.len()));
    }
    let mut actions = case.trace().into_iter().flat_map(|trace| trace.steps()).map(|step| step.action);
    for (index, answer) in answers.iter().enumerate() {
        let required = match actions.next() {
            None | Some(Action::Take(_)) => Output::Allowed,
            Some(Action::Race { .. }) => Output::Admitted,
            Some(Action::Acquire { .. }) if case.suite == Suite::Acquire => Output::GrantedNs,
            Some(Action::Retune(_) | Action::Acquire { .. }) => continue,
        };
        if answer.get(required).is_none() {
            return Err(format!("the answer to step {} has no \"{required}\"", index + 1));
        }
    }
    Ok(())
}
