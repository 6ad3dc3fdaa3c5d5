//! The words for what is wrong with a log.

use std::io;

use crate::traffic::Error;

pub(super) const MAX_ROW_BYTES: u64 = 1 << 20;

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", crate::text::excerpt(text))
}

pub(super) fn no_requests() -> Error {
    Error("the log has no requests".into())
}

pub(super) fn unreadable(error: impl Into<io::Error>) -> Error {
    Error(format!("cannot read the log: {}", error.into()))
}

pub(super) fn row_too_long(line: u64) -> Error {
    Error::on_line(line, format!("the row is over the limit of {} MiB", MAX_ROW_BYTES >> 20))
}
