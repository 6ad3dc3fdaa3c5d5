//! What people and programs read after a run.

mod case;
mod table;
mod working;

pub use case::{describe_case, describe_failure};
pub use table::align_columns;
