//! Stored expectations, and how they differ from what the core says.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::case::{Case, ExpectedField, Scenario};
use super::trace::{Action, Played, Run};
use crate::core::{NonNegative, decide};

/// What a golden stores about one line of a trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    admitted: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens_remaining: Option<NonNegative>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wait_seconds: Option<NonNegative>,
    #[serde(skip_serializing_if = "Option::is_none")]
    can_satisfy: Option<bool>,
}

impl Expected {
    fn of(run: &Run, played: &[Played<'_>]) -> Option<Self> {
        let last = played.last()?.outcome?;
        let balance = Self { tokens_remaining: NonNegative::new(last.tokens_remaining), ..Self::default() };
        Some(if run.repeat == 1 && matches!(run.action, Action::Take(_)) {
            let wait_seconds = NonNegative::new(last.wait_seconds);
            Self { allowed: Some(last.allowed), wait_seconds, can_satisfy: Some(last.can_satisfy), ..balance }
        } else {
            Self { admitted: Some(played.iter().map(|played| played.admitted).sum()), ..balance }
        })
    }
}

impl Case {
    /// This case with every expected value as the core gives it.
    pub fn regenerated(&self) -> Self {
        let mut case = self.clone();
        match &mut case.scenario {
            Scenario::Step(input, expect) => *expect = Some(decide(*input).outcome),
            Scenario::Validation(input, expect) => *expect = Some(ExpectedField { field: input.field() }),
            Scenario::Trace(trace) => {
                let original = trace.clone();
                let mut played = original.play();
                for run in &mut trace.runs {
                    run.expect = Expected::of(run, &played.by_ref().take(run.repeat as usize).collect::<Vec<_>>());
                }
            }
        }
        case
    }

    /// Each stored value that the core disagrees with, such as `step 2: allowed is stored as true, and the core gives false`.
    pub fn drift(&self) -> Vec<String> {
        let mut differences = Vec::new();
        for (index, (stored, fresh)) in self.expectations().iter().zip(self.regenerated().expectations()).enumerate() {
            let place = if self.trace().is_some() { format!("step {}: ", index + 1) } else { String::new() };
            let changed = stored.as_object().into_iter().flatten().filter(|(key, value)| fresh[key] != **value);
            differences.extend(
                changed.map(|(key, value)| {
                    format!("{place}{key} is stored as {value}, and the core gives {}", fresh[key])
                }),
            );
        }
        differences
    }

    fn expectations(&self) -> Vec<Value> {
        match &self.scenario {
            Scenario::Step(_, expect) => vec![serde_json::json!(expect)],
            Scenario::Validation(_, expect) => vec![serde_json::json!(expect)],
            Scenario::Trace(trace) => trace.runs.iter().map(|run| serde_json::json!(run.expect)).collect(),
        }
    }
}
