//! Recorded traffic: CSV or JSON Lines, read as a stream.

mod cells;
mod fractions;
mod json;
mod layout;
mod names;
mod options;
mod order;
mod problems;
mod rows;
mod table;

use std::io::{Cursor, Read};

use self::order::InOrder;
use self::problems::{no_requests, unreadable};
use self::rows::Rows;
use super::Error;
use super::request::Request;

pub use options::{LogOptions, TimeUnit};

/// The header must be within this much of the start.
const HEAD_BYTES: u64 = 1 << 16;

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
