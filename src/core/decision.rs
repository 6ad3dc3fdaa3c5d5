//! One decision, from five numbers.

use std::cmp::Ordering;

use super::exact::Exact;
use super::input::{Input, NonNegative};
use super::number::Number;
use super::outcome::Outcome;
use super::rule::{self, Carry};

/// The update rule, as every answer restates it.
pub const FORMULA: &str = "tokens_available = min(capacity, tokens + elapsed * refill_rate)";

/// The answer to one input: the input again, then the outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    /// What was asked.
    pub input: Input,
    /// What it comes to.
    pub outcome: Outcome,
}

/// Refills, then spends.
///
/// ```
/// use bucketproof::{Input, decide};
///
/// // In plain doubles, 0.1 + 3 * 0.3 falls short of 1.
/// let input = Input::new(10.0, 0.3, 0.1, 3.0, 1.0)?;
/// assert!(decide(input).outcome.allowed);
/// # Ok::<(), bucketproof::InvalidInput>(())
/// ```
pub fn decide(input: Input) -> Decision {
    let (capacity, rate) = (Exact::from(input.capacity), Exact::from(input.refill_rate));
    let balance = rule::refill(&input.tokens.into(), &input.elapsed.into(), &rate, &capacity);
    let (outcome, _) = rule::spend(&balance, input.request_count, &rate, &capacity, Carry::Rounded);
    Decision { input, outcome }
}

impl Decision {
    /// Appends the answer as one JSON object, with no line end.
    ///
    /// Written by hand because `eval` and the endpoint spend most of their time here, and serde escapes each key anew.
    pub fn write_json(&self, out: &mut Vec<u8>) {
        let Self { input, outcome } = self;
        let mut field = |before: &str, value: f64| {
            out.extend_from_slice(before.as_bytes());
            Number(value).write(out);
        };
        field("{\"capacity\":", input.capacity.get());
        field(",\"refill_rate\":", input.refill_rate.get());
        field(",\"tokens\":", input.tokens.get());
        field(",\"elapsed\":", input.elapsed.get());
        field(",\"request_count\":", input.request_count.get());
        field(",\"tokens_available\":", outcome.tokens_available);
        let [yes, no] = [",\"allowed\":true,\"tokens_remaining\":", ",\"allowed\":false,\"tokens_remaining\":"];
        field(if outcome.allowed { yes } else { no }, outcome.tokens_remaining);
        field(",\"tokens_consumed\":", outcome.tokens_consumed);
        field(",\"deficit\":", outcome.deficit);
        field(",\"wait_seconds\":", outcome.wait_seconds);
        let can_satisfy = if outcome.can_satisfy { ",\"can_satisfy\":true" } else { ",\"can_satisfy\":false" };
        for text in [can_satisfy, ",\"formula\":\"", FORMULA, "\"}"] {
            out.extend_from_slice(text.as_bytes());
        }
    }

    /// The working, a line for each output that had to be worked out. A result that no double holds is said to be rounded.
    pub fn working(&self) -> Vec<String> {
        let Input { capacity, refill_rate, tokens, elapsed, request_count } = self.input;
        let [capacity, rate, tokens, elapsed, cost] =
            [capacity.into(), refill_rate, tokens, elapsed, request_count.into()].map(Exact::from);
        let outcome = &self.outcome;
        let [available, remaining, deficit, wait] =
            [outcome.tokens_available, outcome.tokens_remaining, outcome.deficit, outcome.wait_seconds]
                .map(|output| NonNegative::new(output).map_or(Exact::ZERO, Exact::from));
        let refilled = comes_to(&rule::refill(&tokens, &elapsed, &rate, &capacity), &available);
        let mut lines = vec![format!("tokens_available = min({capacity}, {tokens} + {elapsed} * {rate}){refilled}")];
        if outcome.allowed {
            let left = comes_to(&available.saturating_sub(&cost), &remaining);
            lines.push(format!("allowed, since {available} >= {cost}"));
            lines.push(format!("tokens_remaining = {available} - {cost}{left}"));
            return lines;
        }
        lines.push(format!("denied, since {available} < {cost}; nothing is spent"));
        lines.push(format!("deficit = {cost} - {available}{}", comes_to(&cost.saturating_sub(&available), &deficit)));
        lines.push(if outcome.can_satisfy {
            format!("wait_seconds = {deficit} / ({rate} a second){}", comes_to(&(&deficit / &rate), &wait))
        } else if cost > capacity {
            format!("no wait will do, since the bucket holds at most {capacity}")
        } else {
            "no wait will do, since the bucket never refills".to_owned()
        });
        lines
    }
}

/// The end of a line of working, whose sum is `exact` and whose output is `reported`.
fn comes_to(exact: &Exact, reported: &Exact) -> String {
    match reported.cmp(exact) {
        Ordering::Equal => format!(" = {reported}"),
        Ordering::Less => format!(", rounded down to {reported}"),
        Ordering::Greater => format!(", rounded up to {reported}"),
    }
}
