//! A trace as calls of the script.

use std::collections::BTreeSet;

use serde::ser::{Error, SerializeSeq, Serializer};

use crate::core::Action;
use crate::corpus::Trace;
use crate::drivers::redis::binding::Binding;
use crate::drivers::redis::binding::call::{Call, Purpose};

pub fn plan<'a>(trace: &'a Trace, binding: &Binding) -> Vec<Call<'a>> {
    let mut calls = Vec::with_capacity(trace.step_count());
    let (mut quota, mut latest_ns, mut keys_set_up) = (trace.quota, 0, BTreeSet::new());
    let callers_keep_time = binding.clock_tick_ns().is_some();
    let setup = |call| (0..binding.setup.len()).map(move |index| Call { purpose: Purpose::Setup(index), ..call });
    for (index, step) in trace.steps().enumerate() {
        let now_ns = trace.epoch_s * 1_000_000_000 + step.at_ns;
        latest_ns = now_ns.max(latest_ns);
        // When it is a caller's clock that steps back, the server's does not.
        let expiry_ms = if callers_keep_time { latest_ns } else { now_ns } / 1_000_000;
        let cost = step.action.cost().map_or(0.0, |cost| cost.get());
        let call = Call {
            number: 0,
            step: index,
            purpose: Purpose::Take,
            quota,
            cost,
            key: step.key,
            at_ns: step.at_ns,
            now_ns,
            expiry_ms,
        };
        if !binding.setup.is_empty() && keys_set_up.insert(step.key) {
            calls.extend(setup(call));
        }
        match step.action {
            Action::Race { callers, .. } => calls.extend((0..callers).map(|_| Call { purpose: Purpose::Race, ..call })),
            Action::Retune(retuned) => {
                quota = retuned;
                calls.push(Call { purpose: Purpose::Create, ..call });
                calls.extend(setup(Call { quota, ..call }));
                calls.push(Call { purpose: Purpose::Retune, quota, ..call });
            }
            Action::Acquire { .. } => calls.push(Call { purpose: Purpose::Acquire, ..call }),
            Action::Take(_) => calls.push(call),
        }
    }
    (1..).zip(&mut calls).for_each(|(number, call)| call.number = number);
    calls
}

/// The JSON that `play.lua` reads, or why the binding cannot express these calls.
pub(super) fn encode(calls: &[Call<'_>], binding: &Binding) -> Result<Vec<u8>, String> {
    let mut json = Vec::new();
    write(calls, binding, &mut serde_json::Serializer::new(&mut json)).map_err(|error| error.to_string())?;
    Ok(json)
}

fn write<S: Serializer>(calls: &[Call<'_>], binding: &Binding, json: S) -> Result<S::Ok, S::Error> {
    let (mut items, mut word, mut digits) = (json.serialize_seq(None)?, Vec::new(), itoa::Buffer::new());
    for call in calls {
        items.serialize_element(&match call.purpose {
            Purpose::Take | Purpose::Acquire | Purpose::Race | Purpose::Retune => 0,
            Purpose::Create => 1,
            Purpose::Setup(_) => 2,
        })?;
        items.serialize_element(&call.expiry_ms)?;
        items.serialize_element(digits.format(call.now_ns / 1_000_000_000))?;
        items.serialize_element(digits.format(call.now_ns / 1000 % 1_000_000))?;
        let [keys, args] = binding.templates(call);
        items.serialize_element(&keys.len())?;
        items.serialize_element(&args.len())?;
        for template in keys.iter().chain(args) {
            word.clear();
            template.write(call, &mut word).map_err(S::Error::custom)?;
            items.serialize_element(&String::from_utf8_lossy(&word))?;
        }
    }
    items.end()
}
