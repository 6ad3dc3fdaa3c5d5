//! A case as the line that an adapter gets.

use crate::core::Number;
use crate::corpus::{Action, Case, Quota, Scenario};

/// Appends the request for `case`, with its line end. No expected value is in it.
///
/// Written by hand, since this is the hot loop of `fuzz`.
pub fn write_request(id: u64, case: &Case, out: &mut Vec<u8>) {
    whole(out, "{\"id\":", id);
    match &case.scenario {
        Scenario::Step(input, _) => {
            out.extend_from_slice(b",\"kind\":\"step\",\"input\":");
            serde_json::to_writer(&mut *out, input).expect("an input is five numbers");
        }
        Scenario::Validation(input, _) => {
            out.extend_from_slice(b",\"kind\":\"step\",\"input\":");
            out.extend_from_slice(input.body.as_bytes());
        }
        Scenario::Trace(trace) => {
            out.extend_from_slice(b",\"kind\":\"trace\",");
            quota(out, trace.quota);
            whole(out, ",\"epoch_s\":", trace.epoch_s);
            out.extend_from_slice(b",\"steps\":[");
            for (index, step) in trace.steps().enumerate() {
                whole(out, if index == 0 { "{\"at_ns\":" } else { ",{\"at_ns\":" }, step.at_ns);
                if let Some(cost) = step.action.cost() {
                    number(out, ",\"request_count\":", cost.get());
                }
                match step.action {
                    Action::Take(_) => {}
                    Action::Race { callers, .. } => whole(out, ",\"callers\":", callers.into()),
                    Action::Retune(retuned) => {
                        out.extend_from_slice(b",\"retune\":{");
                        quota(out, retuned);
                        out.push(b'}');
                    }
                }
                if let Some(key) = step.key {
                    out.extend_from_slice(b",\"key\":");
                    serde_json::to_writer(&mut *out, key).expect("a key is a string");
                }
                out.push(b'}');
            }
            out.push(b']');
        }
    }
    out.extend_from_slice(b"}\n");
}

fn quota(out: &mut Vec<u8>, quota: Quota) {
    number(out, "\"capacity\":", quota.capacity.get());
    number(out, ",\"refill_rate\":", quota.refill_rate.per_second());
    whole(out, ",\"refill_tokens\":", quota.refill_rate.tokens());
    whole(out, ",\"refill_period_s\":", quota.refill_rate.period_s());
}

#[inline]
fn whole(out: &mut Vec<u8>, before: &str, value: u64) {
    out.extend_from_slice(before.as_bytes());
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

#[inline]
fn number(out: &mut Vec<u8>, before: &str, value: f64) {
    out.extend_from_slice(before.as_bytes());
    Number(value).write(out);
}
