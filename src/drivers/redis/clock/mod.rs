//! The virtual clock, which runs inside the server as Lua around the user's own.

mod expiry;
mod journal;
mod source;

pub use expiry::Expiry;
pub(super) use journal::{Event, lasting_key_note, refusal, show_command};
pub(super) use source::{Globals, Source, is_timeless, stripped_flag_note};
