//! What the kit and an implementation say to each other. `docs/protocol.md` has the wire format.

mod reply;
mod request;
mod traits;

use serde::{Deserialize, Serialize};

pub(crate) use reply::check_shape;
pub use reply::{Answer, Output, Reply};
pub use request::write_request;
pub use traits::{Refill, Remaining, Traits};

use crate::corpus::Suite;

/// The version of the protocol.
pub const VERSION: u32 = 1;
/// The path of the HTTP endpoint.
pub const DECIDE_PATH: &str = "/v1/token-bucket";
const MAX_HELLO_BYTES: usize = 64 << 10;

/// What an implementation says about itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    /// Its name in reports.
    pub name: String,
    /// The suites that it takes.
    pub suites: Vec<Suite>,
    /// Its deliberate limits and designs.
    #[serde(default, deserialize_with = "traits::nullable")]
    pub traits: Traits,
    /// Whether it reads a validation case as raw text. The core and HTTP endpoints do, and adapters cannot.
    #[serde(skip)]
    pub raw_bodies: bool,
}

impl Hello {
    /// The hello of an implementation that takes no raw bodies.
    pub fn new(name: impl Into<String>, suites: &[Suite], traits: Traits) -> Self {
        Self { name: name.into(), suites: suites.to_vec(), traits, raw_bodies: false }
    }

    /// Reads an adapter's first line, or says what is wrong with it.
    pub fn parse(line: &str) -> Result<Self, String> {
        let line = crate::text::without_bom(line);
        let shown = crate::text::excerpt(line.trim_end());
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
            Some(version) => {
                return Err(format!(
                    "it speaks protocol {}, and this bucketproof speaks {VERSION}",
                    crate::text::excerpt(&version.to_string())
                ));
            }
            None => return Err(format!("its first line is not a hello, which has \"protocol\":{VERSION}: {shown}")),
        }
        let hello: Self = serde_json::from_str(line)
            .map_err(|error| format!("its hello is wrong: {}", crate::text::printable(&error.to_string())))?;
        hello.traits.validate().map_err(|problem| format!("its hello is wrong: {problem}"))?;
        Ok(hello)
    }
}
