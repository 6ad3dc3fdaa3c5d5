//! `bucketproof eval`, and how a stream is cut into inputs.

mod command;
mod splitting;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;

/// A valid input that can be told from the others by its capacity.
fn input(capacity: usize) -> String {
    format!(r#"{{"capacity":{capacity},"refill_rate":2,"tokens":5,"elapsed":1.5,"request_count":3}}"#)
}

/// Each answer in a word: its capacity, or the field that it refuses.
fn gist(answers: &[u8]) -> String {
    let word = |line: &str| {
        let answer: Value = serde_json::from_str(line).unwrap();
        answer.get("capacity").unwrap_or(&answer["field"]).to_string().replace('"', "")
    };
    str::from_utf8(answers).unwrap().lines().map(word).collect::<Vec<_>>().join(" ")
}
