//! What the readers of each format have in common.

use csv::ByteRecord;

use crate::traffic::Error;

pub(super) const MAX_ROW_BYTES: usize = 1 << 20;
/// With the space, since `#N/A` is a cell that must not go unseen.
pub(super) const COMMENT: &str = "# ";

/// The rows of a log as cells of text, in the order of the file.
pub(super) trait Records {
    /// Fills in the next row, and gives its line.
    fn next(&mut self, record: &mut ByteRecord) -> Result<Option<u64>, Error>;

    /// The columns so far. With no header their names are empty.
    fn names(&self) -> &[String];

    fn format(&self) -> &str;
}

pub(super) fn row_too_long(line: u64) -> Error {
    Error::new(format!("the row is over the limit of {} MiB", MAX_ROW_BYTES >> 20)).on_line(line)
}
