//! What the readers of each format have in common.

use super::cells::Cells;
use super::order::Row;
use crate::traffic::Error;

/// The rows of a log, in the order of the file.
pub(super) trait Rows {
    fn next_row(&mut self) -> Result<Option<Row>, Error>;

    /// How they were read, so that a wrong guess shows.
    fn describe(&self) -> String;
}

pub(super) fn describe_source(format: &str, time: &str, cost: Option<&str>, cells: &Cells) -> String {
    let cost = cost.map_or("a cost of 1 each".into(), |cost| format!("costs from {cost}"));
    format!("{format} with {} from {time} and {cost}", cells.describe_times())
}
