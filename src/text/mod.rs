//! Plumbing for text and files. It knows nothing of buckets.

mod file;
mod secrets;
mod shown;
mod table;
#[cfg(feature = "cli")]
pub mod toml_file;

pub use file::*;
pub use secrets::{Secrets, without_secrets, words_without_secrets};
pub use shown::*;
pub use table::align_columns;
