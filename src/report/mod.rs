//! What people and programs read after a run.

mod case;
#[cfg(feature = "cli")]
mod run;
mod table;
mod working;

pub use case::{describe_case, describe_failure};
#[cfg(feature = "cli")]
pub use run::{Format, Report, ReportFile, Rerun};
pub use table::align_columns;
