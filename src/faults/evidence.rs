//! What an implementation answered, and how well a model accounts for it.

use std::borrow::Cow;

use super::model::Model;
use super::state::State;
use crate::core::{Answer, Output, Traits};
use crate::corpus::{Case, Failure, Grade, Graded, Reply, Suite, grade};
use crate::grade::{Mismatch, REPORTED_TOKENS, Strictness};

/// One case that ran, under tolerant grading.
#[derive(Clone)]
pub(super) struct Exhibit<'a> {
    pub case: Cow<'a, Case>,
    pub reply: Cow<'a, Reply>,
    pub failure: Option<Failure>,
    /// Whether it was graded as a limiter that lends.
    lends: bool,
}

/// What one case says about one model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Agreement {
    /// The case failed, and the model gives the same answers throughout.
    Whole,
    /// The case failed, and the model gives the same answers up to and with the one that is shown as wrong.
    UpToFailure,
    /// The model passes the case, whatever the implementation did.
    Silent,
    /// Both fail, in different ways.
    Different,
    /// The model fails a case that the implementation passed.
    Refuted,
}

impl Agreement {
    pub fn explains(self) -> bool {
        matches!(self, Self::Whole | Self::UpToFailure)
    }

    pub fn weight(self) -> i64 {
        match self {
            Self::Whole => 3,
            Self::UpToFailure => 2,
            Self::Silent => 0,
            Self::Different => -1,
            Self::Refuted => -4,
        }
    }
}

/// The first step at which a model answers otherwise than the implementation.
#[derive(Clone, Copy)]
pub(super) struct Parting {
    step: usize,
    /// Whether the model's answer is the one that more tokens would give.
    pub is_generous: bool,
}

impl<'a> Exhibit<'a> {
    /// `None` if it was skipped.
    pub fn new(case: Cow<'a, Case>, reply: Cow<'a, Reply>, traits: &Traits) -> Option<Self> {
        let failure = match grade(&case, &reply, traits, Strictness::Tolerant) {
            Grade::Skip(_) => return None,
            Grade::Pass => None,
            Grade::Fail(failure) => Some(failure),
        };
        Some(Self { case, reply, failure, lends: traits.lends })
    }

    pub fn of(graded: &'a Graded<'_>, traits: &Traits) -> Option<Self> {
        let (case, reply) = (Cow::Borrowed(graded.case), Cow::Borrowed(&graded.reply));
        if graded.grade == Grade::Pass {
            Some(Self { case, reply, failure: None, lends: traits.lends })
        } else {
            Self::new(case, reply, traits)
        }
    }

    pub fn steps(&self) -> usize {
        self.case.trace().map_or(1, |trace| trace.step_count())
    }

    pub fn mismatch(&self) -> Option<&Mismatch> {
        if let Some(Failure::Wrong(mismatch)) = &self.failure { Some(mismatch) } else { None }
    }

    /// An adapter may serve each part from other code.
    pub fn part(&self) -> Suite {
        match self.case.suite {
            Suite::Step | Suite::Validation | Suite::Acquire | Suite::Queue => self.case.suite,
            _ => Suite::Trace,
        }
    }

    pub fn fit(&self, model: &Model, declared: &Traits) -> Agreement {
        if let Some(fit) = self.explanation(model) {
            return fit;
        }
        match (&self.failure, self.mismatch()) {
            (None, _) if self.refutation(model, declared).is_some() => Agreement::Refuted,
            (_, Some(_)) if self.is_failed_by(model, declared) => Agreement::Different,
            _ => Agreement::Silent,
        }
    }

    /// How the model explains its failure, if it does.
    pub fn explanation(&self, model: &Model) -> Option<Agreement> {
        match self.failure.as_ref()? {
            Failure::Wrong(mismatch) => match self.parting(model) {
                None => Some(Agreement::Whole),
                Some(parting) => (parting.step > mismatch.step).then_some(Agreement::UpToFailure),
            },
            Failure::Broken(..) => model.throws(&self.case).then_some(Agreement::Whole),
            Failure::Accepted(_) | Failure::Refused(_) => None,
        }
    }

    /// Where the model goes against this case: by another failure, or by failing where the implementation passed.
    pub fn objection(&self, model: &Model, declared: &Traits) -> Option<Parting> {
        if self.failure.is_some() { self.parting(model) } else { self.refutation(model, declared) }
    }

    fn refutation(&self, model: &Model, declared: &Traits) -> Option<Parting> {
        let throws = || model.throws(&self.case).then_some(Parting { step: 0, is_generous: false });
        self.parting(model).filter(|_| self.is_failed_by(model, declared)).or_else(throws)
    }

    /// Whether the model fails this case, when it gives the outputs that the implementation gave.
    fn is_failed_by(&self, model: &Model, declared: &Traits) -> bool {
        let mut reply = model.reply(&self.case);
        if let Reply::Answers(answers) = &mut reply {
            let given = [true, false].map(|allowed| {
                let like = self.reply.answers().iter().find(|answer| answer.allowed == Some(allowed));
                let is_given = |output: &Output| like.is_some_and(|answer| answer.get(*output).is_some());
                Output::OPTIONAL.into_iter().filter(is_given).collect::<Vec<_>>()
            });
            for answer in answers {
                *answer = answer.only(&given[usize::from(answer.allowed == Some(false))]);
            }
        }
        matches!(grade(&self.case, &reply, declared, Strictness::Tolerant), Grade::Fail(_))
    }

    /// In a failure, only the verdicts, the balance and the output that is wrong are compared: a second bug may be in
    /// the rest.
    fn parting(&self, model: &Model) -> Option<Parting> {
        use Output::*;
        let (answers, wrong) = (self.reply.answers(), self.mismatch());
        let outputs: &[Output] = match wrong {
            Some(wrong) => &[Allowed, Admitted, GrantedNs, TokensRemaining, wrong.output],
            None => &[
                Allowed,
                GrantedNs,
                TokensRemaining,
                WaitSeconds,
                CanSatisfy,
                Deficit,
                TokensConsumed,
                TokensAvailable,
                ResetSeconds,
            ],
        };
        let wrong_at = |step: usize, output: Output| wrong.filter(|wrong| (wrong.step, wrong.output) == (step, output));
        // A coarse clock, or another rule for lending, makes ties where the grader saw none. Doubles may go either way.
        let is_between_ticks = |step: usize| {
            let at_ns = || Some(self.case.trace()?.steps().nth(step)?.at_ns);
            model.traits.clock_resolution_ns.is_some_and(|tick| at_ns().is_some_and(|at| at % tick.max(1) > 0))
        };
        let is_new_tie = |step: usize| model.traits.lends != self.lends || is_between_ticks(step);
        let lead =
            |step: usize| answers.get(step)?.allowed.filter(|_| wrong_at(step, Allowed).is_none() || is_new_tie(step));
        let (mut step, mut parting) = (0, None);
        model.play(&self.case, lead, |modelled, state| {
            let Some(answer) = answers.get(step) else { return false };
            let served = |answer: &Answer| answer.granted_ns.unwrap_or(f64::INFINITY);
            parting = outputs.iter().find_map(|&output| {
                let (got, expected) = match output {
                    GrantedNs => (served(answer), served(&modelled)),
                    _ => (answer.get(output)?, modelled.get(output)?),
                };
                let may_slip = output == WaitSeconds && state.wait_slip > 0.0;
                let is_right =
                    wrong_at(step, output).is_some_and(|wrong| wrong.accepted.contains(expected) && !may_slip);
                let falls_with_tokens = matches!(output, WaitSeconds | ResetSeconds | Deficit | GrantedNs);
                (is_right || !agree(output, got, expected, state))
                    .then_some(Parting { step, is_generous: (expected > got) != falls_with_tokens })
            });
            step += 1;
            parting.is_none()
        });
        parting
    }
}

/// Whether an output is what the model gives, but for noise.
fn agree(output: Output, got: f64, expected: f64, state: &State) -> bool {
    if got == expected {
        return true;
    }
    let token_noise = state.noise() + 2.0 * REPORTED_TOKENS.0;
    let noise = match output {
        Output::Allowed | Output::Admitted | Output::CanSatisfy => 0.0,
        Output::GrantedNs => token_noise / state.rate * 1e9 + 3e3,
        Output::WaitSeconds | Output::ResetSeconds => {
            // Doubles that land a hair over a declared unit are rounded up to the next.
            let unit = if got > expected && state.wait_unit <= 1e-3 { state.wait_unit * 1.001 } else { 0.0 };
            (token_noise / state.rate).min(got.abs() * 1e-3 + 1e-5) + got.abs() * 1e-9 + unit
        }
        _ => token_noise + got.abs() * 1e-9,
    };
    let slip = if output == Output::WaitSeconds { state.wait_slip } else { 0.0 };
    (got - expected).abs() <= noise || (got + slip - expected).abs() <= noise
}
