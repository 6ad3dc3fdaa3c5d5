//! What the kit and an implementation say to each other. `docs/protocol.md` has the wire format.

mod hello;
mod reply;
mod request;

pub use hello::Hello;
pub use request::{SentQuota, SentStep, write_request};

pub const DECIDE_PATH: &str = "/v1/token-bucket";
