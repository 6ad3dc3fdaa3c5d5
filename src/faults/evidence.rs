//! How well a model accounts for what an implementation answered.

use std::collections::HashSet;
use std::mem::discriminant;

use super::model::Model;
use super::state::State;
use crate::core::{Answer, Output};
use crate::corpus::{Failure, Grade, Graded, Reply, grade, outside_traits};
use crate::drivers::Hello;
use crate::grade::{REPORTED_TOKENS, Strictness};

/// What one case says about one model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    /// The case failed, and the model gives the same answers throughout.
    Whole,
    /// The case failed, and the model gives the same answers up to and with the first wrong one.
    UpToFailure,
    /// The case failed, and the model's traits would have kept it from being sent, or the model throws too.
    RuledOut,
    /// The model passes the case, whatever the implementation did.
    Silent,
    /// Both fail, in different ways.
    Different,
    /// The model fails a case that the implementation passed.
    Refuted,
}

impl Fit {
    pub fn explains(self) -> bool {
        matches!(self, Self::Whole | Self::UpToFailure | Self::RuledOut)
    }

    pub fn weight(self) -> i64 {
        match self {
            Self::Whole => 3,
            Self::UpToFailure | Self::RuledOut => 2,
            Self::Silent => 0,
            Self::Different => -1,
            Self::Refuted => -4,
        }
    }
}

/// The graded cases of one implementation.
pub(super) struct Evidence<'a> {
    pub hello: &'a Hello,
    pub cases: Vec<&'a Graded<'a>>,
    /// The optional outputs that it gives on an allowed request, and on a denied one.
    given: [Vec<Output>; 2],
}

impl<'a> Evidence<'a> {
    /// Steps, validation and traces each count only if they have a failure, since an adapter may serve each from other
    /// code.
    pub fn new(hello: &'a Hello, results: &'a [Graded<'a>]) -> Self {
        let kind = |graded: &Graded<'_>| discriminant(&graded.case.scenario);
        let failing_kinds: HashSet<_> = results.iter().filter(|graded| graded.failure().is_some()).map(kind).collect();
        let counts = |graded: &&Graded<'_>| {
            failing_kinds.contains(&kind(graded))
                && !matches!(graded.grade, Grade::Skip(_))
                && !graded.case.is_exact_only()
        };
        let cases: Vec<_> = results.iter().filter(counts).collect();
        let given = [true, false].map(|allowed| {
            let answers = || {
                cases
                    .iter()
                    .flat_map(|graded| graded.reply.answers())
                    .filter(move |answer| answer.allowed == Some(allowed))
            };
            Output::OPTIONAL
                .into_iter()
                .filter(|&output| answers().any(|answer| answer.get(output).is_some()))
                .collect()
        });
        Self { hello, cases, given }
    }

    pub fn fits(&self, model: &Model) -> Vec<Fit> {
        self.cases
            .iter()
            .map(|graded| self.explanation(model, graded, usize::MAX).unwrap_or_else(|| self.misfit(model, graded)))
            .collect()
    }

    /// How the model explains a failure, if it does, looking no more than `beyond` steps past it.
    pub fn explanation(&self, model: &Model, graded: &Graded<'_>, beyond: usize) -> Option<Fit> {
        let failure = graded.failure()?;
        if self.rules_out(model, graded) {
            return Some(Fit::RuledOut);
        }
        let (wrong_step, wrong_output) = match failure {
            Failure::Wrong(mismatch) => (mismatch.step, mismatch.output),
            Failure::Accepted(_) => return matches!(model.reply(graded.case), Reply::Answers(_)).then_some(Fit::Whole),
            Failure::Refused(_) => return None,
            Failure::Broken(..) => {
                return matches!(model.reply(graded.case), Reply::Broken(_)).then_some(Fit::RuledOut);
            }
        };
        let answers = graded.reply.answers();
        let lead =
            |step: usize| answers[step].allowed.filter(|_| (step, Output::Allowed) != (wrong_step, wrong_output));
        let (mut agreed, mut explains) = (0, false);
        model.play(graded.case, lead, |modelled, state| {
            let agrees = |output| agree(output, &answers[agreed], &modelled, state);
            if agreed == wrong_step {
                let is_wrong_too = |failure: &Failure| matches!(failure, Failure::Wrong(mismatch) if modelled.get(wrong_output).or((wrong_output == Output::GrantedNs).then_some(f64::INFINITY)).is_some_and(|value| !mismatch.accepted.contains(value)));
                explains = agrees(Output::Allowed) && agrees(wrong_output) && (is_wrong_too(failure) || (wrong_output == Output::WaitSeconds && state.wait_slip > 0.0));
            }
            let goes_on = agrees(Output::Allowed) && agrees(Output::Admitted) && agrees(Output::TokensRemaining) && (agreed < wrong_step || explains);
            agreed += usize::from(goes_on);
            goes_on && agreed <= wrong_step.saturating_add(beyond)
        });
        explains.then_some(if agreed == answers.len() { Fit::Whole } else { Fit::UpToFailure })
    }

    fn misfit(&self, model: &Model, graded: &Graded<'_>) -> Fit {
        let mut reply = model.reply(graded.case);
        if let Reply::Answers(answers) = &mut reply {
            for answer in answers {
                *answer = answer.only(&self.given[usize::from(answer.allowed == Some(false))]);
            }
        }
        let model_fails =
            matches!(grade(graded.case, &reply, &self.hello.traits, Strictness::Tolerant), Grade::Fail(_));
        match graded.failure() {
            // Not every case outside a limiter's range goes wrong.
            None if self.rules_out(model, graded) => Fit::Different,
            None if model_fails => Fit::Refuted,
            Some(Failure::Wrong(_)) if model_fails => Fit::Different,
            _ => Fit::Silent,
        }
    }

    /// Whether nothing would fail if the implementation declared the model's traits.
    pub fn is_cured_by(&self, model: &Model) -> bool {
        let passes =
            |graded: &Graded<'_>| grade(graded.case, &graded.reply, &model.traits, Strictness::Tolerant) == Grade::Pass;
        self.cases.iter().all(|graded| self.rules_out(model, graded) || passes(graded))
    }

    /// Whether the model's traits would have kept this case from being sent.
    fn rules_out(&self, model: &Model, graded: &Graded<'_>) -> bool {
        model.traits != self.hello.traits && outside_traits(graded.case, &model.traits).is_some()
    }
}

/// Whether an output is what the model gives, but for noise. One that is not given agrees.
fn agree(output: Output, answer: &Answer, modelled: &Answer, state: &State) -> bool {
    let (Some(got), Some(expected)) = (answer.get(output), modelled.get(output)) else { return true };
    let token_noise = state.noise() + 2.0 * REPORTED_TOKENS.0;
    let noise = match output {
        Output::Allowed | Output::Admitted | Output::CanSatisfy => 0.0,
        Output::GrantedNs => token_noise / state.rate * 1e9 + 3e3,
        Output::WaitSeconds | Output::ResetSeconds => {
            (token_noise / state.rate).min(expected.abs() * 1e-3 + 1e-5) + expected.abs() * 1e-9
        }
        _ => token_noise + expected.abs() * 1e-9,
    };
    let slip = if output == Output::WaitSeconds { state.wait_slip } else { 0.0 };
    (got - expected).abs() <= noise || (got + slip - expected).abs() <= noise
}
