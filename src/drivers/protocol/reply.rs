//! A reply as the line that an adapter writes.

use std::fmt;

use serde::{Deserialize, Deserializer, de};

use crate::core::Answer;
use crate::corpus::{Breakage, Case, MAX_STEPS, Reply, check_shape};
use crate::text::excerpt;

#[derive(Deserialize)]
struct Line {
    id: Option<f64>,
    unsupported: Option<String>,
    error: Option<String>,
    field: Option<String>,
    steps: Option<Steps>,
}

/// No more answers than a case can have: each takes thirty times the room of a `{}`.
struct Steps(Vec<Answer>);

impl<'de> Deserialize<'de> for Steps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de> de::Visitor<'de> for Steps {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut answers: A) -> Result<Self, A::Error> {
        while let Some(answer) = answers.next_element()? {
            if self.0.len() == MAX_STEPS {
                return Err(de::Error::custom(format!("over the limit of {MAX_STEPS} steps")));
            }
            self.0.push(answer);
        }
        Ok(self)
    }
}

impl Reply {
    /// Reads a reply to `case`, or says how it is malformed. `id` is the one it must carry, if any.
    pub fn parse(line: &str, id: Option<u64>, case: &Case) -> Result<Self, String> {
        let shown = || excerpt(line.trim_end());
        let stray = || format!("a line on stdout is no reply; send debug prints to stderr: {}", shown());
        if !line.trim_start().starts_with('{') {
            return Err(stray());
        }
        let malformed = |error: serde_json::Error| match line {
            _ if !line.contains('"') || line.starts_with("{'") => stray(),
            _ if error.is_syntax() && (line.contains("NaN") || line.contains("Infinity")) => {
                format!("the reply has NaN or Infinity, which JSON cannot hold: {}", shown())
            }
            _ => format!("the reply is malformed ({}): {}", excerpt(&error.to_string()), shown()),
        };
        let reply: Line = serde_json::from_str(line).map_err(malformed)?;
        match (id, reply.id) {
            (Some(_), None) => {
                return Err(format!(
                    "a line on stdout has no \"id\"; replies need one, and debug prints go to stderr: {}",
                    shown()
                ));
            }
            (Some(id), Some(got)) if id as f64 != got => {
                return Err(format!("the reply has id {got}, not {id}; replies must come in order, one per request"));
            }
            _ => {}
        }
        let answers = match reply {
            Line { error: Some(error), field, .. } if error == "invalid_input" => {
                return Ok(Self::Invalid(field.as_deref().map(excerpt)));
            }
            Line { error: Some(error), .. } => {
                return Ok(Self::broken(Breakage::Error, format!("it reported an error: {}", excerpt(&error))));
            }
            Line { unsupported: Some(why), .. } => return Ok(Self::Unsupported(excerpt(&why))),
            _ if case.trace().is_none() => vec![serde_json::from_str(line).map_err(malformed)?],
            Line { steps, .. } => steps.ok_or_else(|| format!("the reply to a trace has no \"steps\": {}", shown()))?.0,
        };
        check_shape(&answers, case).map_err(|problem| format!("{problem}: {}", shown()))?;
        Ok(Self::Answers(answers))
    }
}
