//! What a limiter answers to one request.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use super::quota::Action;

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
    /// Whether the request got through. `None` in a race, a retune and a call that waits.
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
    /// In a trace, the time until the bucket is full, after this request.
    pub reset_seconds: Option<f64>,
    /// For a call that waits: when it was served, in nanoseconds since the start.
    pub granted_ns: Option<f64>,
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
            tokens_available: Some(outcome.tokens_available),
            tokens_remaining: Some(outcome.tokens_remaining),
            tokens_consumed: Some(outcome.tokens_consumed),
            deficit: Some(outcome.deficit),
            wait_seconds: Some(outcome.wait_seconds),
            can_satisfy: Some(outcome.can_satisfy),
            ..Self::default()
        }
    }
}

impl Answer {
    /// The same verdict, with none of the optional outputs but these.
    #[doc(hidden)]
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
            reset_seconds: kept(Output::ResetSeconds),
            ..*self
        }
    }

    /// One of its outputs, with true and false as 1 and 0.
    #[doc(hidden)]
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
            Output::ResetSeconds => self.reset_seconds,
            Output::GrantedNs => self.granted_ns,
        }
    }
}

/// The name of something in an [`Answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    Allowed,
    Admitted,
    TokensAvailable,
    TokensRemaining,
    TokensConsumed,
    Deficit,
    CanSatisfy,
    WaitSeconds,
    ResetSeconds,
    GrantedNs,
}

impl Output {
    /// The outputs that may be left out: four numbers, then the advice.
    pub const OPTIONAL: [Self; 7] = [
        Self::TokensAvailable,
        Self::TokensRemaining,
        Self::TokensConsumed,
        Self::Deficit,
        Self::CanSatisfy,
        Self::WaitSeconds,
        Self::ResetSeconds,
    ];
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a limiter decided, whatever else it reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    Deny,
    /// In a race: this many callers got through.
    Admit(u32),
}

impl Verdict {
    /// The verdict that `action` asks for, if `answer` has it. A step case has no action, and is one request.
    pub fn of(answer: &Answer, action: Option<Action>) -> Option<Self> {
        match action {
            None | Some(Action::Take(_)) => {
                answer.allowed.map(|allowed| if allowed { Self::Allow } else { Self::Deny })
            }
            Some(Action::Race { .. }) => answer.admitted.map(Self::Admit),
            Some(Action::Retune(_) | Action::Acquire { .. }) => None,
        }
    }

    /// How many requests got through.
    pub fn admitted(self) -> u32 {
        match self {
            Self::Allow => 1,
            Self::Deny => 0,
            Self::Admit(callers) => callers,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Allow => f.write_str("allow"),
            Self::Deny => f.write_str("deny"),
            Self::Admit(callers) => write!(f, "admit {callers}"),
        }
    }
}
