//! What an implementation says about itself.

use serde::{Deserialize, Deserializer, Serialize};

use crate::core::Traits;
use crate::corpus::{Case, Content, Suite, outside_traits};
use crate::grade::Strictness;
use crate::text::{excerpt, printable, without_bom};

pub const VERSION: u32 = 1;
const MAX_HELLO_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub name: String,
    pub suites: Vec<Suite>,
    /// Its deliberate limits and designs.
    #[serde(default, deserialize_with = "nullable")]
    pub traits: Traits,
    /// Whether it reads a validation case as raw text. The core and HTTP endpoints do, and adapters cannot.
    #[serde(skip)]
    pub raw_bodies: bool,
    /// Whether what runs is a sample that `init` wrote, and nothing of the user's.
    #[serde(default)]
    pub sample: bool,
    /// Whether it tells a private Redis of each case and step.
    #[serde(default)]
    pub redis_events: bool,
}

impl Hello {
    pub fn new(name: impl Into<String>, suites: &[Suite], traits: Traits) -> Self {
        Self {
            name: name.into(),
            suites: suites.to_vec(),
            traits,
            raw_bodies: false,
            sample: false,
            redis_events: false,
        }
    }

    /// Why `case` is not sent to this implementation, if it is not.
    pub fn skip_reason(&self, case: &Case, strictness: Strictness) -> Option<String> {
        if !self.suites.contains(&case.suite) {
            return Some(format!("it does not take the {} suite", case.suite));
        }
        let reason = match &case.content {
            Content::Validation(input, _) if input.raw && !self.raw_bodies => {
                Some("raw text, which the adapter protocol cannot carry")
            }
            _ if strictness.is_exact_for(&self.traits) || !case.is_exact_only() => outside_traits(case, &self.traits),
            _ if strictness == Strictness::Exact => {
                Some("only exact arithmetic can pass, and its traits rule that out")
            }
            _ => Some("only exact arithmetic can pass (see --exact)"),
        };
        reason.map(str::to_owned)
    }

    /// Reads an adapter's first line, or says what is wrong with it.
    pub fn parse(line: &str) -> Result<Self, String> {
        let line = without_bom(line);
        let shown = excerpt(line.trim_end());
        if line.len() > MAX_HELLO_BYTES {
            return Err(format!(
                "its first line is over the limit of {} KiB for a hello: {shown}",
                MAX_HELLO_BYTES >> 10
            ));
        }
        let fields: serde_json::Map<_, _> = serde_json::from_str(line).map_err(|_| {
            format!(
                "its first line is not a hello: {shown}\nStdout is for the protocol alone; send debug prints to stderr."
            )
        })?;
        match fields.get("protocol") {
            Some(version) if *version == VERSION => {}
            Some(other) => {
                return Err(format!(
                    "it speaks protocol {}, and this bucketproof speaks {VERSION}",
                    excerpt(&other.to_string())
                ));
            }
            None => return Err(format!("its first line is not a hello, which has \"protocol\":{VERSION}: {shown}")),
        }
        let hello: Self = serde_json::from_str(line)
            .map_err(|error| format!("its hello is wrong: {}", printable(&error.to_string())))?;
        hello.traits.validate().map_err(|problem| format!("its hello is wrong: {problem}"))?;
        Ok(hello)
    }
}

fn nullable<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Traits, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
