//! One case.

use serde::{Deserialize, Serialize};

use super::suite::Suite;
use super::trace::{StepRun, Trace};
use crate::core::{Action, Exact, Field, Input, MAX_WHOLE, Outcome, Positive, Quota, Rate};

pub(super) const DERIVED_SUFFIX: &str = "@trace";
pub(super) const SINGLY_SUFFIX: &str = ":singly";

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// `group/name`. It never changes its meaning.
    pub id: String,
    pub suite: Suite,
    pub why: String,
    pub tags: Vec<String>,
    /// The URL of a public report that it comes from.
    pub source: Option<String>,
    /// Whether its expected values are literal, so that `regen` must not change them.
    pub anchor: bool,
    /// Whether its file marks it as `exact_only`. See [`Case::is_exact_only`].
    pub marked_exact_only: bool,
    pub content: Content,
}

/// What a case asks, with the expectation that its file stores, if any.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Step(Input, Option<Outcome>),
    Validation(BadInput, Option<ExpectedField>),
    Trace(Trace),
}

#[derive(Clone, Debug, PartialEq)]
pub struct BadInput {
    pub body: String,
    /// Whether only this very text shows the fault. Otherwise it is a JSON object on one line that any parser reads.
    pub raw: bool,
}

impl BadInput {
    pub fn field(&self) -> Option<Field> {
        Input::from_json(&self.body).err().and_then(|error| error.field)
    }
}

/// The field that a refusal must name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectedField {
    /// `None` when the body is no JSON object.
    pub field: Option<Field>,
}

impl Case {
    pub fn new(id: impl Into<String>, suite: Suite, why: impl Into<String>, content: Content) -> Self {
        let (id, why) = (id.into(), why.into());
        Self { id, suite, why, tags: Vec::new(), source: None, anchor: false, marked_exact_only: false, content }
    }

    pub fn group(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }

    /// Its trace, unless it is a step or validation case.
    pub fn trace(&self) -> Option<&Trace> {
        if let Content::Trace(trace) = &self.content { Some(trace) } else { None }
    }

    /// Whether it is a step case turned into a trace, and so is in no file.
    pub fn is_derived(&self) -> bool {
        self.id.ends_with(DERIVED_SUFFIX)
    }

    /// Whether it is a scenario, played at a quota that the user gave.
    pub fn is_scenario(&self) -> bool {
        self.id.contains('@') && !self.is_derived()
    }

    /// Whether it is the long form of a scenario, for a limiter that can only be drained a token at a time.
    pub fn is_for_unit_cost_alone(&self) -> bool {
        self.id.ends_with(SINGLY_SUFFIX)
    }

    /// Whether only exact arithmetic can pass: it is marked so, or has a number above 2^53 or below 10^-15.
    pub fn is_exact_only(&self) -> bool {
        let extreme = |value: f64| value != 0.0 && !(1e-15..=MAX_WHOLE as f64).contains(&value);
        self.marked_exact_only
            || match &self.content {
                Content::Step(input, _) => input.values().into_iter().any(extreme),
                Content::Validation(..) => false,
                Content::Trace(trace) => {
                    trace.quotas().any(|quota| extreme(quota.capacity.get()) || extreme(quota.refill_rate.per_second()))
                        || trace.costs().any(|cost| extreme(cost.get()))
                }
            }
    }

    /// This step case as drain, wait, take, if a trace can say exactly that.
    pub(super) fn as_trace(&self) -> Option<Self> {
        let Content::Step(input, _) = &self.content else { return None };
        if input.tokens.get() > input.capacity.get() {
            return None;
        }
        let missing = Exact::from(input.capacity).saturating_sub(&input.tokens.into());
        let drain = Positive::new(missing.down());
        if drain.map_or(Exact::ZERO, Exact::from) != missing {
            return None;
        }
        let take = StepRun::once(Exact::from(input.elapsed).to_nanos()?, Action::Take(input.request_count));
        let trace = Trace {
            quota: Quota { capacity: input.capacity, refill_rate: Rate::from_per_second(input.refill_rate)? },
            epoch_s: Trace::default_epoch(&self.id),
            runs: drain.map(|cost| StepRun::once(0, Action::Take(cost))).into_iter().chain([take]).collect(),
        };
        trace.check(Suite::Trace).ok()?;
        Some(Self {
            id: format!("{}{DERIVED_SUFFIX}", self.id),
            suite: Suite::Trace,
            anchor: false,
            marked_exact_only: self.is_exact_only(),
            content: Content::Trace(trace),
            ..self.clone()
        })
    }
}

/// What every case and scenario in a file needs.
pub(super) fn check_id_and_why(id: &str, why: &str) -> Result<(), String> {
    let is_name =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if !id.split_once('/').is_some_and(|(group, name)| is_name(group) && is_name(name)) {
        return Err("needs an id of the form group/name, in lower-case letters, digits and -".to_owned());
    }
    if why.trim().is_empty() {
        return Err("needs a \"why\"".to_owned());
    }
    Ok(())
}

/// An id less what follows its `@`: that of the step case or the scenario that it was made from.
pub fn base_id(id: &str) -> &str {
    id.split_once('@').map_or(id, |(base, _)| base)
}
