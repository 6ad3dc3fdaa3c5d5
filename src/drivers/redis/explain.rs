//! What happened at one step, for people.

use redis::Value;

use super::binding::Binding;
use super::call::{Call, Purpose};
use super::player::{Job, Transcript};
use super::template::Template;
use super::value::{number, show, text};
use crate::core::{Nanos, Number};
use crate::corpus::Trace;
use crate::text::excerpt;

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
    lines.extend(played.commands.iter().filter_map(command));
    lines.extend(played.replies.get(job.calls.len() - 1).map(|reply| format!("  reply: {}", show(reply))));
    lines.join("\n")
}

fn command(entry: &Value) -> Option<String> {
    let (words, reply) = entry.as_sequence()?.split_first()?;
    let word = |word| match text(word) {
        Some(plain) if !plain.is_empty() && !plain.contains([' ', '"']) => plain.into_owned(),
        _ => show(word),
    };
    let words = excerpt(&words.as_sequence()?.iter().map(word).collect::<Vec<_>>().join(" "));
    Some(format!("  {words}{}", reply.first().map(|reply| format!("  -> {}", show(reply))).unwrap_or_default()))
}

/// The latest expiry that bears on the job's last step: of a key that the step used, and either just before it or while
/// the bucket was not yet full.
pub(super) fn expiry(trace: &Trace, job: &Job<'_>, played: &Transcript) -> Option<String> {
    let failing = job.calls.last()?;
    let words = played.commands.iter().filter_map(|entry| entry.as_sequence()?.first()?.as_sequence());
    let words: Vec<_> = words.flatten().collect();
    let balances: Vec<_> = trace.play().take(failing.step + 1).collect();
    played.expiries.iter().rev().find_map(|expiry| {
        let [key, call, deadline_ms, at_once] = expiry.as_sequence()? else { return None };
        let (index, at_once) = (number(call)? as usize, *at_once != Value::Nil);
        // What the last call deletes is the next one's loss.
        let call = job.calls.get(index).filter(|_| !at_once || index + 1 < job.calls.len())?;
        let exact = Some(&balances[call.step]).filter(|exact| exact.step.action.cost().is_some())?;
        let balance = if at_once { &exact.left } else { &exact.balance }.down();
        let early = balance < call.quota.capacity.get();
        if !words.contains(&key) || !(early || call.step + usize::from(at_once) >= failing.step) {
            return None;
        }
        let when = if at_once {
            format!("at step {}: the TTL it got there was 0 or less, which deletes a key at once", call.step + 1)
        } else {
            let nanos = (number(deadline_ms)? as u64 * 1_000_000).saturating_sub(trace.epoch_s * 1_000_000_000);
            format!("before step {}: its TTL ran out at {}", call.step + 1, Nanos(nanos))
        };
        let full = call.quota.capacity;
        let loss = format!(
            "\nThe bucket was not full at that step: it should have held {} of {full} tokens.",
            Number(balance)
        );
        Some(format!("Key {} had expired {when}.{}", show(key), if early { &loss } else { "" }))
    })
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
