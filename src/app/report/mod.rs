//! The report on a whole run, in each format. `docs/ci.md` describes them.

mod causes;
mod content;
mod file;
mod format;
mod fuzzed;
mod html;
mod html_failures;
mod json;
mod junit;
mod markdown;
mod matrix;
mod text;
mod wording;

pub use content::{Report, Rerun};
pub use file::ReportFile;
pub use format::Format;
pub use fuzzed::FuzzReport;
