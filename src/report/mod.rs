//! What people and programs read after a run.

mod case;
#[cfg(feature = "cli")]
mod run;
mod table;
mod working;

pub use case::{describe_case, describe_failure, describe_working};
#[cfg(feature = "cli")]
pub use run::{Format, Report, ReportFile, Rerun};
pub use table::align_columns;
#[cfg(feature = "web")]
pub(crate) use working::{Worked, work_out};
