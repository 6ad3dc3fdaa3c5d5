//! What an implementation answers.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::core::Outcome;
use crate::corpus::{Action, Case, MAX_STEPS};
use crate::text::excerpt;

/// The answer to one step. Only `allowed` is required; the rest is graded when given.
///
/// ```
/// use bucketproof::Answer;
///
/// let denied = Answer { wait_seconds: Some(0.5), ..Answer::from(false) };
/// assert_eq!(denied.tokens_remaining, None);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an object such as {\"allowed\":true}")]
pub struct Answer {
    /// Whether the request got through. `None` only in a race or a retune.
    pub allowed: Option<bool>,
    /// In a race, how many callers got through.
    pub admitted: Option<u32>,
    /// The balance before the request.
    pub tokens_available: Option<f64>,
    /// The balance after it.
    pub tokens_remaining: Option<f64>,
    /// What it was charged.
    pub tokens_consumed: Option<f64>,
    /// The tokens missing.
    pub deficit: Option<f64>,
    /// The time until a denied request would pass; 0 if it never will.
    pub wait_seconds: Option<f64>,
    /// Whether it passes now or after a wait.
    pub can_satisfy: Option<bool>,
}

impl From<bool> for Answer {
    fn from(allowed: bool) -> Self {
        Self { allowed: Some(allowed), ..Self::default() }
    }
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self {
            allowed: Some(outcome.allowed),
            admitted: None,
            tokens_available: Some(outcome.tokens_available),
            tokens_remaining: Some(outcome.tokens_remaining),
            tokens_consumed: Some(outcome.tokens_consumed),
            deficit: Some(outcome.deficit),
            wait_seconds: Some(outcome.wait_seconds),
            can_satisfy: Some(outcome.can_satisfy),
        }
    }
}

impl Answer {
    /// The same verdict, with none of the optional outputs but these.
    #[must_use]
    pub fn only(&self, outputs: &[Output]) -> Self {
        let kept = |output| self.get(output).filter(|_| outputs.contains(&output));
        Self {
            tokens_available: kept(Output::TokensAvailable),
            tokens_remaining: kept(Output::TokensRemaining),
            tokens_consumed: kept(Output::TokensConsumed),
            deficit: kept(Output::Deficit),
            wait_seconds: kept(Output::WaitSeconds),
            can_satisfy: kept(Output::CanSatisfy).and(self.can_satisfy),
            ..*self
        }
    }

    /// One of its outputs, with true and false as 1 and 0.
    #[inline]
    pub fn get(&self, output: Output) -> Option<f64> {
        match output {
            Output::Allowed => self.allowed.map(f64::from),
            Output::Admitted => self.admitted.map(f64::from),
            Output::TokensAvailable => self.tokens_available,
            Output::TokensRemaining => self.tokens_remaining,
            Output::TokensConsumed => self.tokens_consumed,
            Output::Deficit => self.deficit,
            Output::CanSatisfy => self.can_satisfy.map(f64::from),
            Output::WaitSeconds => self.wait_seconds,
        }
    }
}

/// The name of something in an [`Answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is described on `Answer`")]
pub enum Output {
    Allowed,
    Admitted,
    TokensAvailable,
    TokensRemaining,
    TokensConsumed,
    Deficit,
    CanSatisfy,
    WaitSeconds,
}

impl Output {
    /// The outputs that may be left out, in the order in which they are graded.
    pub const OPTIONAL: [Self; 6] = [
        Self::TokensAvailable,
        Self::TokensRemaining,
        Self::TokensConsumed,
        Self::Deficit,
        Self::CanSatisfy,
        Self::WaitSeconds,
    ];
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The reply to one case.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// An answer for each step; one for a step case.
    Answers(Vec<Answer>),
    /// The input was refused, and this field named.
    Invalid(Option<String>),
    /// The case is skipped, for this reason.
    Unsupported(String),
    /// An error, a crash, a hang or garbage.
    Broken {
        /// What happened.
        problem: String,
        /// The end of what the implementation logged, if anything.
        stderr: String,
    },
}

#[derive(Deserialize)]
struct Line {
    id: Option<f64>,
    unsupported: Option<String>,
    error: Option<String>,
    field: Option<String>,
    steps: Option<Steps>,
}

/// No more answers than a case can have: each takes thirty times the room of a `{}`.
struct Steps(Vec<Answer>);

impl<'de> Deserialize<'de> for Steps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de> de::Visitor<'de> for Steps {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut answers: A) -> Result<Self, A::Error> {
        while let Some(answer) = answers.next_element()? {
            if self.0.len() == MAX_STEPS {
                return Err(de::Error::custom(format!("over the limit of {MAX_STEPS} steps")));
            }
            self.0.push(answer);
        }
        Ok(self)
    }
}

impl Reply {
    /// A failure with no log.
    pub fn broken(problem: impl Into<String>) -> Self {
        Self::Broken { problem: problem.into(), stderr: String::new() }
    }

    /// The answers, or none if it is another kind of reply.
    pub fn answers(&self) -> &[Answer] {
        if let Self::Answers(answers) = self { answers } else { &[] }
    }

    /// Reads a reply to `case`, or says how it is malformed. `id` is the one it must carry, if any.
    pub fn parse(line: &str, id: Option<u64>, case: &Case) -> Result<Self, String> {
        let shown = || excerpt(line.trim_end());
        let stray = || format!("a line on stdout is no reply; send debug prints to stderr: {}", shown());
        if !line.trim_start().starts_with('{') {
            return Err(stray());
        }
        let malformed = |error: serde_json::Error| match line {
            _ if !line.contains('"') || line.starts_with("{'") => stray(),
            _ if error.is_syntax() && (line.contains("NaN") || line.contains("Infinity")) => {
                format!("the reply has NaN or Infinity, which JSON cannot hold: {}", shown())
            }
            _ => format!("the reply is malformed ({}): {}", excerpt(&error.to_string()), shown()),
        };
        let reply: Line = serde_json::from_str(line).map_err(malformed)?;
        match (id, reply.id) {
            (Some(_), None) => {
                return Err(format!(
                    "a line on stdout has no \"id\"; replies need one, and debug prints go to stderr: {}",
                    shown()
                ));
            }
            (Some(id), Some(got)) if id as f64 != got => {
                return Err(format!("the reply has id {got}, not {id}; replies must come in order, one per request"));
            }
            _ => {}
        }
        let answers = match reply {
            Line { error: Some(error), field, .. } if error == "invalid_input" => {
                return Ok(Self::Invalid(field.as_deref().map(excerpt)));
            }
            Line { error: Some(error), .. } => {
                return Ok(Self::broken(format!("it reported an error: {}", excerpt(&error))));
            }
            Line { unsupported: Some(why), .. } => return Ok(Self::Unsupported(excerpt(&why))),
            _ if case.trace().is_none() => vec![serde_json::from_str(line).map_err(malformed)?],
            Line { steps, .. } => steps.ok_or_else(|| format!("the reply to a trace has no \"steps\": {}", shown()))?.0,
        };
        check_shape(&answers, case).map_err(|problem| format!("{problem}: {}", shown()))?;
        Ok(Self::Answers(answers))
    }
}

/// Checks that there is an answer for each step, with what that step requires.
pub(crate) fn check_shape(answers: &[Answer], case: &Case) -> Result<(), String> {
    let steps = case.trace().map_or(1, |trace| trace.step_count());
    if answers.len() != steps {
        return Err(format!("the reply has {} answers for {steps} steps", answers.len()));
    }
    let mut actions = case.trace().into_iter().flat_map(|trace| trace.steps()).map(|step| step.action);
    for (index, answer) in answers.iter().enumerate() {
        let required = match actions.next() {
            None | Some(Action::Take(_)) => Output::Allowed,
            Some(Action::Race { .. }) => Output::Admitted,
            Some(Action::Retune(_)) => continue,
        };
        if answer.get(required).is_none() {
            return Err(format!("the answer to step {} has no \"{required}\"", index + 1));
        }
    }
    Ok(())
}
