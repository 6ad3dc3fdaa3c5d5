//! Recorded traffic: CSV or JSON Lines, read as a stream.

mod cells;
mod fractions;
mod json;
mod layout;
mod names;
mod order;
mod table;

use std::io::{self, Cursor, Read};

pub use cells::TimeUnit;

use self::cells::Cells;
use self::order::{InOrder, Row};
use super::Error;
use super::traffic::Request;

/// The header must be within this much of the start.
const HEAD_BYTES: u64 = 1 << 16;
const MAX_ROW_BYTES: u64 = 1 << 20;

/// What a log leaves open.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct LogOptions {
    /// The column or key with the time: a name, or a number from 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub time_column: Option<String>,
    /// The column or key with the cost; `none` makes every request cost 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub cost_column: Option<String>,
    /// The unit of times that are numbers; by default the one in the column's name, or else seconds
    #[cfg_attr(feature = "cli", arg(long, value_name = "UNIT", ignore_case = true))]
    pub time_unit: Option<TimeUnit>,
    /// Read 1,500 as one and a half
    #[cfg_attr(feature = "cli", arg(long))]
    pub decimal_comma: bool,
}

impl LogOptions {
    fn ignores_cost(&self) -> bool {
        self.cost_column.as_deref() == Some("none")
    }
}

/// The rows of a log, in the order of the file.
trait Rows {
    fn next_row(&mut self) -> Result<Option<Row>, Error>;

    /// How they were read, so that a wrong guess shows.
    fn describe(&self) -> String;
}

/// A log of requests, each with a time and perhaps a cost.
pub struct Log<'a>(Box<dyn Rows + 'a>);

impl<'a> Log<'a> {
    /// Reads the start of the log, to see how it is laid out.
    pub fn new(mut input: impl Read + 'a, options: &LogOptions) -> Result<Self, Error> {
        let mut head = Vec::new();
        input.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
        if head.contains(&0) {
            return Err(Error("the log must be CSV or JSON Lines, saved as UTF-8 and not compressed".into()));
        }
        let text = String::from_utf8_lossy(&head).into_owned();
        let whole = Cursor::new(head).chain(input);
        let head = crate::text::without_bom(&text);
        let line_end = if head.contains('\r') && !head.contains('\n') { b'\r' } else { b'\n' };
        Ok(Self(match head.trim_start().as_bytes() {
            [] => return Err(no_requests()),
            [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
                return Err(Error("the log is a JSON array; `jq -c '.[]'` turns it into JSON Lines".into()));
            }
            _ if head
                .lines()
                .take(3)
                .chain([head])
                .any(|line| line.trim_start().starts_with('{') && line.contains("\":")) =>
            {
                Box::new(json::JsonLines::new(whole, line_end, options))
            }
            _ => Box::new(table::Table::new(whole, layout::Layout::find(head, line_end, options)?, options)),
        }))
    }

    /// Sends its requests in order of time, and says how it was read.
    pub(super) fn play(mut self, max_requests: u64, send: impl FnMut(Request)) -> Result<String, Error> {
        let (mut in_order, mut rows) = (InOrder::new(send), 0);
        while let Some(row) = self.0.next_row()? {
            rows += 1;
            if rows > max_requests {
                return Err(Error(format!("the log is over the limit of {max_requests} requests")));
            }
            in_order.push(row)?;
        }
        if rows == 0 {
            return Err(no_requests());
        }
        let sorted = if in_order.finish() { ", sorted by time" } else { "" };
        Ok(format!("{}{sorted}", self.0.describe()))
    }
}

fn describe_source(format: &str, time: &str, cost: Option<&str>, cells: &Cells) -> String {
    let cost = cost.map_or("a cost of 1 each".into(), |cost| format!("costs from {cost}"));
    format!("{format} with {} from {time} and {cost}", cells.describe_times())
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", crate::text::excerpt(text))
}

fn no_requests() -> Error {
    Error("the log has no requests".into())
}

fn unreadable(error: impl Into<io::Error>) -> Error {
    Error(format!("cannot read the log: {}", error.into()))
}

fn row_too_long(line: u64) -> Error {
    Error::on_line(line, format!("the row is over the limit of {} MiB", MAX_ROW_BYTES >> 20))
}
