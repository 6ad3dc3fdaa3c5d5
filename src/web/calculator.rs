//! The calculator: five typed numbers in, and all that the page says about them out.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value, json};

use super::step_plot::step_plot;
use crate::core::{Decision, Field, Input, InvalidInput, Number, decide};
use crate::corpus::{Case, GoldenFile, Scenario, Suite};

/// What a form holds, by the name of each field.
pub(super) type Typed = BTreeMap<String, String>;

pub(super) fn calculate(typed: &Typed) -> Value {
    let decision = match read(typed, &Field::ALL) {
        Ok(input) => decide(input),
        // The core names the first bad field, and a form shows them all.
        Err(_) => {
            let problem = |field: Field| Some((field.name(), read(typed, &[field]).err()?.message));
            return json!({ "errors": Field::ALL.into_iter().filter_map(problem).collect::<BTreeMap<_, _>>() });
        }
    };
    let mut answer = Vec::new();
    decision.write_json(&mut answer);
    let (tone, verdict, summary) = verdict(decision);
    let outcome = decision.outcome;
    let figures = [
        ("tokens_available", outcome.tokens_available),
        ("tokens_remaining", outcome.tokens_remaining),
        ("deficit", outcome.deficit),
        ("wait_seconds", outcome.wait_seconds),
    ];
    json!({
        "tone": tone,
        "verdict": verdict,
        "summary": summary,
        "figures": figures.map(|(name, value)| (name, Number(value).to_string())),
        "working": decision.working(),
        "plot": step_plot(decision),
        "request": serde_json::to_string(&decision.input).expect("an input is plain data"),
        "answer": String::from_utf8_lossy(&answer),
        "golden": golden(decision, &format!("{verdict}: {summary}")),
    })
}

/// Reads `fields` as typed, with a valid number standing in for each of the others.
fn read(typed: &Typed, fields: &[Field]) -> Result<Input, InvalidInput> {
    let value = |field: Field| {
        if !fields.contains(&field) {
            return Some(json!(1));
        }
        let text = typed.get(field.name()).map(|text| text.trim()).filter(|text| !text.is_empty())?;
        // People type `.5` and `5.`, which JSON has no room for.
        Some(text.parse().ok().filter(|number: &f64| number.is_finite()).map_or(json!(text), Value::from))
    };
    let body: Map<_, _> = Field::ALL.into_iter().filter_map(|field| Some((field.to_string(), value(field)?))).collect();
    Input::from_json(&Value::Object(body).to_string())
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
    let case = Case::new(id, Suite::Step, why, Scenario::Step(decision.input, Some(decision.outcome)));
    GoldenFile { path: Default::default(), suite: Suite::Step, cases: vec![case] }.to_json()
}
