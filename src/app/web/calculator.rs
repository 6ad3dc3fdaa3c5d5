//! The calculator: five typed numbers in, and all that the page says about them out.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::form::Form;
use super::step_plot::step_plot;
use crate::core::{Decision, Input, NonNegative, Number, Rate, decide};
use crate::corpus::{Case, Content, GoldenFile, Suite};

pub(super) fn calculate(form: &mut Form<'_>) -> Option<Value> {
    let decision = decide(read(form)?);
    let mut answer = Vec::new();
    decision.write_json(&mut answer);
    let (tone, verdict, summary) = verdict(decision);
    let outcome = decision.outcome;
    let text = |value| Number(value).to_string();
    let figures = [
        ("tokens_available", text(outcome.tokens_available)),
        ("tokens_remaining", text(outcome.tokens_remaining)),
        ("deficit", text(outcome.deficit)),
        if outcome.can_satisfy {
            ("wait_seconds", text(outcome.wait_seconds))
        } else {
            ("wait", "for ever".to_owned())
        },
    ];
    Some(json!({
        "tone": tone,
        "verdict": verdict,
        "summary": summary,
        "figures": figures,
        "working": decision.working(),
        "plot": step_plot(decision),
        "request": serde_json::to_string(&decision.input).expect("an input is plain data"),
        "answer": String::from_utf8_lossy(&answer),
        "golden": golden(decision, &format!("{verdict}: {summary}")),
    }))
}

fn read(form: &mut Form<'_>) -> Option<Input> {
    let refill_rate = if form.text("refill_rate").is_some_and(|text| text.parse::<f64>().is_err()) {
        form.read("refill_rate", str::parse::<Rate>).and_then(|rate| NonNegative::new(rate.exact().down()))
    } else {
        form.number("refill_rate")
    };
    let (capacity, request_count) = (form.number("capacity"), form.number("request_count"));
    let (tokens, elapsed) = (form.number("tokens"), form.number("elapsed"));
    Some(Input {
        capacity: capacity?,
        refill_rate: refill_rate?,
        tokens: tokens?,
        elapsed: elapsed?,
        request_count: request_count?,
    })
}

fn verdict(Decision { input, outcome }: Decision) -> (&'static str, &'static str, String) {
    let [available, remaining, wait] =
        [outcome.tokens_available, outcome.tokens_remaining, outcome.wait_seconds].map(Number);
    let cost = input.request_count;
    if outcome.allowed {
        ("pass", "Allowed", format!("{available} covers {cost} and leaves {remaining}."))
    } else if outcome.can_satisfy {
        ("skip", "Denied", format!("{available} does not cover {cost}, so retry in {wait} s."))
    } else if cost > input.capacity {
        ("fail", "Denied for good", format!("{cost} is more than the bucket can hold."))
    } else {
        ("fail", "Denied for good", format!("{available} does not cover {cost}, and the bucket never refills."))
    }
}

/// A whole golden file. Its id follows from the input, so that several can share a folder.
fn golden(decision: Decision, why: &str) -> String {
    let mut hasher = DefaultHasher::new();
    decision.input.values().map(f64::to_bits).into_iter().for_each(|bits| bits.hash(&mut hasher));
    let id = format!("calculator/case-{:08x}", hasher.finish() >> 32);
    let case = Case::new(id, Suite::Step, why, Content::Step(decision.input, Some(decision.outcome)));
    GoldenFile { path: Default::default(), suite: Suite::Step, cases: vec![case] }.to_json()
}
