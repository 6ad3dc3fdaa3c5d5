//! A case as the line that an adapter gets. An export has the same fields.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::core::{Action, Input, Number, Positive, Quota};
use crate::corpus::{Case, Content, Step, Suite, Trace};

/// Appends the request for `case`, with its line end. No expected value is in it.
pub fn write_request(id: u64, case: &Case, out: &mut Vec<u8>) {
    let asked = match &case.content {
        Content::Step(input, _) => Asked::Step { input },
        Content::Validation(input, _) => {
            Asked::Validation { input: serde_json::from_str(&input.body).unwrap_or(RawValue::NULL) }
        }
        Content::Trace(trace) => {
            let until_ns = (case.suite == Suite::Queue).then(|| trace.horizon().0);
            let sent = SentTrace { quota: trace.quota.into(), epoch_s: trace.epoch_s, until_ns, steps: trace };
            match case.suite {
                Suite::Acquire => Asked::Acquire(sent),
                Suite::Queue => Asked::Queue(sent),
                _ => Asked::Trace(sent),
            }
        }
    };
    serde_json::to_writer(&mut *out, &Request { id, asked }).expect("a request is plain data");
    out.push(b'\n');
}

#[derive(Serialize)]
struct Request<'a> {
    id: u64,
    #[serde(flatten)]
    asked: Asked<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Asked<'a> {
    Step {
        input: &'a Input,
    },
    /// Its kind must not give the answer away.
    #[serde(rename = "step")]
    Validation {
        input: &'a RawValue,
    },
    Trace(SentTrace<'a>),
    Acquire(SentTrace<'a>),
    Queue(SentTrace<'a>),
}

#[derive(Serialize)]
struct SentTrace<'a> {
    #[serde(flatten)]
    quota: SentQuota,
    epoch_s: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    until_ns: Option<u64>,
    #[serde(serialize_with = "unfolded")]
    steps: &'a Trace,
}

fn unfolded<S: Serializer>(trace: &Trace, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(trace.steps().map(SentStep::from))
}

#[derive(Serialize)]
pub struct SentQuota {
    capacity: Positive,
    refill_rate: Number,
    refill_tokens: u64,
    refill_period_s: u64,
}

impl From<Quota> for SentQuota {
    fn from(Quota { capacity, refill_rate: rate }: Quota) -> Self {
        let refill_rate = Number(rate.per_second());
        Self { capacity, refill_rate, refill_tokens: rate.tokens(), refill_period_s: rate.period_s() }
    }
}

#[derive(Serialize)]
pub struct SentStep<'a> {
    at_ns: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_count: Option<Positive>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callers: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retune: Option<SentQuota>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cancel_ns: Option<u64>,
}

impl<'a> From<Step<'a>> for SentStep<'a> {
    fn from(Step { at_ns, action, key }: Step<'a>) -> Self {
        Self {
            at_ns,
            key,
            request_count: action.cost(),
            callers: if let Action::Race { callers, .. } = action { Some(callers) } else { None },
            retune: if let Action::Retune(quota) = action { Some(quota.into()) } else { None },
            cancel_ns: if let Action::Acquire { cancel_at: Some(at), .. } = action { Some(at.0) } else { None },
        }
    }
}
