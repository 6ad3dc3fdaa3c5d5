//! Plumbing for text and files. It knows nothing of buckets.

mod file;
mod shown;
mod table;
#[cfg(feature = "cli")]
pub mod toml_file;

pub use file::*;
pub use shown::*;
pub use table::align_columns;
