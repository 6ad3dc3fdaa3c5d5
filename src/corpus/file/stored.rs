//! A case as its file holds it, and the checks on the way to a [`Case`].

use std::num::NonZeroU32;
use std::ops::Not;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::inline::{line_each, one_line, raw};
use crate::core::{Action, Input, InvalidInput, Nanos, Positive, Quota, Rate};
use crate::corpus::case::check_id_and_why;
use crate::corpus::{BadInput, Case, Content, Expected, StepRun, Suite, Trace};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a case")]
pub(super) struct StoredCase {
    id: String,
    why: String,
    #[serde(default, serialize_with = "one_line")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    anchor: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    exact_only: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expect: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    capacity: Option<Positive>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refill_rate: Option<Rate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    epoch_s: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "line_each")]
    steps: Option<Vec<StoredStep>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step")]
struct StoredStep {
    at_s: Nanos,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    numbered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_count: Option<Positive>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callers: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retune: Option<Quota>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeat: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    every_s: Option<Nanos>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cancel_s: Option<Nanos>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expect: Option<Expected>,
}

impl StoredCase {
    pub(super) fn into_case(mut self, suite: Suite) -> Result<Case, String> {
        let content = self.take_content(suite).map_err(|problem| format!("case {:?} {problem}", self.id))?;
        let Self { id, why, tags, source, anchor, exact_only, .. } = self;
        Ok(Case { id, suite, why, tags, source, anchor, marked_exact_only: exact_only, content })
    }

    fn take_content(&mut self, suite: Suite) -> Result<Content, String> {
        check_id_and_why(&self.id, &self.why)?;
        let content = match suite {
            Suite::Step => Content::Step(self.take_input()?, self.take_expect()?),
            Suite::Validation => Content::Validation(self.take_bad_input()?, self.take_expect()?),
            _ => Content::Trace(self.take_trace(suite)?),
        };
        let left_over = [
            ("input", self.input.is_some()),
            ("body", self.body.is_some()),
            ("expect", self.expect.is_some()),
            ("capacity", self.capacity.is_some()),
            ("refill_rate", self.refill_rate.is_some()),
            ("epoch_s", self.epoch_s.is_some()),
            ("steps", self.steps.is_some()),
        ];
        match left_over.into_iter().find(|(_, given)| *given) {
            Some((key, _)) => Err(format!("has \"{key}\", which has no place in this {suite} case")),
            None => Ok(content),
        }
    }

    fn take_expect<T: DeserializeOwned>(&mut self) -> Result<Option<T>, String> {
        self.expect.take().map(|expect| part("expect", &expect)).transpose()
    }

    fn take_input(&mut self) -> Result<Input, String> {
        let json = required("input", &mut self.input)?;
        part("input", &json).map_err(|problem| match Input::from_json(json.get()) {
            Err(InvalidInput { field: Some(_), message, .. }) => format!("has a bad \"input\": {message}"),
            _ => problem,
        })
    }

    fn take_bad_input(&mut self) -> Result<BadInput, String> {
        let input = match self.body.take() {
            Some(body) => BadInput { body, raw: true },
            None => {
                let input = required("input", &mut self.input)?;
                part::<serde_json::Map<_, _>>("input", &input)?;
                BadInput { body: input.get().replace(['\r', '\n'], ""), raw: false }
            }
        };
        match Input::from_json(&input.body) {
            Ok(_) => Err("has a valid input, so it belongs in the step suite".to_owned()),
            Err(_) => Ok(input),
        }
    }

    fn take_trace(&mut self, suite: Suite) -> Result<Trace, String> {
        let (capacity, refill_rate) =
            (required("capacity", &mut self.capacity)?, required("refill_rate", &mut self.refill_rate)?);
        let steps = required("steps", &mut self.steps)?;
        let numbered: Vec<_> = steps.iter().map(|step| step.numbered).collect();
        let mut trace = Trace {
            quota: Quota { capacity, refill_rate },
            epoch_s: self.epoch_s.take().unwrap_or_else(|| Trace::default_epoch(&self.id)),
            runs: steps.into_iter().map(|step| step.into_run(suite)).collect::<Result<_, _>>()?,
        };
        trace.check(suite)?;
        // Only now is it known that there are not too many.
        for (run, _) in trace.runs.iter_mut().zip(numbered).filter(|(_, numbered)| *numbered) {
            let key = run
                .key
                .as_deref()
                .filter(|key| key.len() <= 256)
                .ok_or("needs a \"key\" of up to 256 bytes to number")?;
            run.numbered_keys =
                (1..=run.repeat).map(|number| [key, itoa::Buffer::new().format(number)].concat()).collect();
        }
        Ok(trace)
    }
}

fn required<T>(key: &str, value: &mut Option<T>) -> Result<T, String> {
    value.take().ok_or_else(|| format!("needs \"{key}\""))
}

fn part<T: DeserializeOwned>(key: &str, json: &RawValue) -> Result<T, String> {
    // A derived `Deserialize` would take an array too.
    if !json.get().starts_with('{') {
        return Err(format!("needs an object for \"{key}\""));
    }
    serde_json::from_str(json.get()).map_err(|error| format!("has a bad \"{key}\": {error} of that object"))
}

impl StoredStep {
    fn into_run(self, suite: Suite) -> Result<StepRun, String> {
        let action = match (self.request_count, self.callers, self.retune) {
            (Some(cost), None, None) if suite.waits() => Action::Acquire { cost, cancel_at: self.cancel_s },
            _ if self.cancel_s.is_some() => {
                return Err("cancels, which only a waiter of the queue suite may do".to_owned());
            }
            (Some(cost), None, None) => Action::Take(cost),
            (Some(cost), Some(callers), None) => Action::Race { cost, callers: callers.get() },
            (None, None, Some(quota)) => Action::Retune(quota),
            _ => return Err(format!("needs either \"request_count\" or \"retune\" in the step at {}", self.at_s)),
        };
        if self.every_s.is_some() && self.repeat.is_none() {
            return Err(format!("has \"every_s\" without \"repeat\" in the step at {}", self.at_s));
        }
        let (repeat, every) = (self.repeat.map_or(1, NonZeroU32::get), self.every_s.unwrap_or_default());
        Ok(StepRun { repeat, every, key: self.key, expect: self.expect, ..StepRun::once(self.at_s.0, action) })
    }
}

impl From<&StepRun> for StoredStep {
    fn from(run: &StepRun) -> Self {
        Self {
            at_s: run.at,
            key: run.key.clone(),
            numbered: !run.numbered_keys.is_empty(),
            cancel_s: if let Action::Acquire { cancel_at, .. } = run.action { cancel_at } else { None },
            request_count: run.action.cost(),
            callers: if let Action::Race { callers, .. } = run.action { NonZeroU32::new(callers) } else { None },
            retune: if let Action::Retune(quota) = run.action { Some(quota) } else { None },
            repeat: NonZeroU32::new(run.repeat).filter(|_| run.repeat > 1),
            every_s: Some(run.every).filter(|every| every.0 > 0 && run.repeat > 1),
            expect: run.expect,
        }
    }
}

impl From<&Case> for StoredCase {
    fn from(case: &Case) -> Self {
        let Case { id, why, tags, source, anchor, marked_exact_only: exact_only, .. } = case.clone();
        let about = Self { id, why, tags, source, anchor, exact_only, ..Self::default() };
        match &case.content {
            Content::Step(input, expect) => Self { input: Some(raw(input)), expect: expect.as_ref().map(raw), ..about },
            Content::Validation(input, expect) => Self {
                input: RawValue::from_string(input.body.clone()).ok().filter(|_| !input.raw),
                body: input.raw.then(|| input.body.clone()),
                expect: expect.as_ref().map(raw),
                ..about
            },
            Content::Trace(trace) => Self {
                capacity: Some(trace.quota.capacity),
                refill_rate: Some(trace.quota.refill_rate),
                epoch_s: Some(trace.epoch_s).filter(|&epoch_s| epoch_s != Trace::default_epoch(&case.id)),
                steps: Some(trace.runs.iter().map(StoredStep::from).collect()),
                ..about
            },
        }
    }
}
