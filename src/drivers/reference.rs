//! The core as an implementation.

use super::{Driver, DriverError, reply_to_each};
use crate::core::decide;
use crate::corpus::{Action, Case, Played, Scenario, Suite};
use crate::protocol::{Answer, Hello, Reply, Traits};

/// The built-in core. It takes every suite.
#[derive(Debug)]
pub struct Reference(Hello);

impl Default for Reference {
    fn default() -> Self {
        Self(Hello { raw_bodies: true, ..Hello::new("core", &Suite::ALL, Traits::default()) })
    }
}

impl Reference {
    /// The core's reply to a case.
    pub fn reply(case: &Case) -> Reply {
        let answer = |played: Played<'_>| match played.step.action {
            Action::Race { .. } => Answer { admitted: Some(played.admitted), ..Answer::default() },
            _ => played.outcome.map(Answer::from).unwrap_or_default(),
        };
        match &case.scenario {
            Scenario::Step(input, _) => Reply::Answers(vec![decide(*input).outcome.into()]),
            Scenario::Validation(input, _) => Reply::Invalid(input.field().map(|field| field.to_string())),
            Scenario::Trace(trace) => Reply::Answers(trace.play().map(answer).collect()),
        }
    }

    /// The core's reply, or a failure where that is not what the golden stores.
    pub fn reply_checked(case: &Case) -> Reply {
        let drift = case.drift();
        if drift.is_empty() { Self::reply(case) } else { Reply::broken(drift.join("; ")) }
    }
}

impl Driver for Reference {
    fn hello(&self) -> &Hello {
        &self.0
    }

    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        reply_to_each(cases, answered, Self::reply_checked)
    }
}
