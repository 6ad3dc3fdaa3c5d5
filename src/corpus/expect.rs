//! Stored expectations, and how they differ from what the core says.

use serde_json::Value;

use super::case::{Case, Content, ExpectedField};
use super::replay::Played;
use super::trace::{Expected, StepRun};
use crate::core::{Action, Answer, NonNegative, Verdict, decide};

fn expected(run: &StepRun, played: &[Played<'_>]) -> Option<Expected> {
    let last = played.last().filter(|_| run.action.cost().is_some())?;
    let balance = Expected { tokens_remaining: NonNegative::new(last.left.down()), ..Expected::default() };
    let Answer { allowed, wait_seconds, can_satisfy, reset_seconds, granted_ns, .. } = last.answer;
    let reset_seconds =
        run.expect.and_then(|stored| stored.reset_seconds).and(reset_seconds).and_then(NonNegative::new);
    Some(if let Action::Acquire { .. } = run.action {
        Expected { granted_ns: granted_ns.and_then(NonNegative::new), ..Expected::default() }
    } else if run.repeat == 1 && allowed.is_some() {
        Expected {
            allowed,
            wait_seconds: wait_seconds.and_then(NonNegative::new),
            can_satisfy,
            reset_seconds,
            ..balance
        }
    } else {
        let verdicts = played.iter().filter_map(|played| Verdict::of(&played.answer, Some(run.action)));
        Expected { admitted: Some(verdicts.map(Verdict::admitted).sum()), ..balance }
    })
}

impl Case {
    /// This case with every expected value as the core gives it.
    pub fn regenerated(&self) -> Self {
        let mut case = self.clone();
        match &mut case.content {
            Content::Step(input, expect) => *expect = Some(decide(*input).outcome),
            Content::Validation(input, expect) => *expect = Some(ExpectedField { field: input.field() }),
            Content::Trace(trace) => {
                let original = trace.clone();
                let mut played = original.play();
                for run in &mut trace.runs {
                    run.expect = expected(run, &played.by_ref().take(run.repeat as usize).collect::<Vec<_>>());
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
        match &self.content {
            Content::Step(_, expect) => vec![serde_json::json!(expect)],
            Content::Validation(_, expect) => vec![serde_json::json!(expect)],
            Content::Trace(trace) => trace.runs.iter().map(|run| serde_json::json!(run.expect)).collect(),
        }
    }
}
