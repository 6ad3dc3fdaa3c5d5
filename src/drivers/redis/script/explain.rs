//! What happened at one step, for people.

use redis::Value;

use super::player::{Job, Transcript};
use crate::corpus::Trace;
use crate::drivers::redis::binding::Binding;
use crate::drivers::redis::binding::call::{Call, Purpose};
use crate::drivers::redis::binding::template::Template;
use crate::drivers::redis::clock::{Event, Expiry};
use crate::drivers::redis::value::show;

fn sent(call: &Call<'_>, binding: &Binding) -> String {
    let list = |templates: &[Template]| {
        show(&Value::Array(templates.iter().map(|it| Value::BulkString(it.text(call).into_bytes())).collect()))
    };
    match (call.purpose, binding.templates(call)) {
        (Purpose::Setup(_), [_, words]) => format!("setup {}", list(words)),
        (_, [keys, args]) => format!("KEYS {}  ARGV {}", list(keys), list(args)),
    }
}

/// The last call that was made: what went in, the commands that it ran, and what came out.
pub(super) fn last_call(job: &Job<'_>, played: &Transcript, binding: &Binding) -> String {
    let call = job.last_call(played);
    let caller = if call.purpose == Purpose::Race { ", last caller" } else { "" };
    let mut lines = vec![format!("Step {}{caller}: {}", call.step + 1, sent(call, binding))];
    lines.extend(played.commands.iter().filter_map(Event::shown).map(|line| format!("  {line}")));
    lines.extend(played.replies.get(job.calls.len() - 1).map(|reply| format!("  reply: {}", show(reply))));
    lines.join("\n")
}

/// The expired key that may be behind the job's last step.
pub(super) fn expiry(trace: &Trace, job: &Job<'_>, played: &Transcript) -> Option<Expiry> {
    let events = played.events.iter().filter_map(|(call, event)| Some((job.calls.get(*call)?.step, event)));
    let words: Vec<_> = played.commands.iter().flat_map(Event::words).collect();
    Expiry::find(trace, &events.collect::<Vec<_>>(), job.calls.last()?.step, &words)
}

/// How to declare that the script cannot do what `call` asks, if that is a usual limit.
pub(super) fn limit_to_declare(call: &Call<'_>) -> Option<&'static str> {
    if call.quota.refill_rate.tokens() == 0 {
        return Some("If it is not meant to take a rate of 0, add `zero_rate = false` under [traits].");
    }
    if !call.is_satisfiable() {
        return Some(
            "If this error is how it refuses too large a request, give its text as `denial_error` under [reply].",
        );
    }
    (call.cost.fract() != 0.0 || call.quota.capacity.get().fract() != 0.0)
        .then_some("If it is meant for whole tokens only, add `whole_tokens = true` under [traits].")
}

/// A line of the binding that would change how the job's last reply is read, where that may be what is wrong.
pub(super) fn reading_hint(job: &Job<'_>, played: &Transcript, binding: &Binding) -> Option<&'static str> {
    let (call, reply) = (job.calls.last()?, played.replies.get(job.calls.len() - 1)?);
    let answer = binding.reply.read(reply, call).ok().filter(|answer| answer.allowed == Some(false))?;
    if call.step == 0 && call.cost <= call.quota.capacity.get() {
        return Some("The binding reads this reply as a denial. If it is none, correct `allowed` under [reply].");
    }
    if answer.tokens_remaining.is_some_and(|tokens| tokens < 0.0) {
        return Some("If a denial does not report the balance, add `when = \"allowed\"` to `tokens_remaining`.");
    }
    (answer.wait_seconds.is_some() && !call.is_satisfiable()).then_some(
        "No wait lets this request pass, so a client that obeys this one retries for ever.\n\
         If your callers never send such a request, add `when = \"satisfiable\"` to `wait_seconds`.",
    )
}
