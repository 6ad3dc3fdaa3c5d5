//! Recorded traffic: CSV, JSON or an access log, read as a stream.

mod cells;
mod columns;
mod fractions;
mod json;
mod keys;
mod names;
mod options;
mod order;
mod reader;
mod records;
mod row;
mod table;
mod time;

use std::io::{Cursor, Read};

use serde::Serialize;

use self::columns::label;
use self::fractions::Fractions;
use self::order::InOrder;
use self::reader::Reader;
use self::records::Records;
use super::Error;
use super::request::Request;
use crate::core::Exact;

pub(super) use keys::{Key, SWEEP_FLOOR};
pub use options::{LogOptions, TimeUnit};
pub(super) use row::{Recorded, Row};
pub(super) use time::Time;

/// The header must be within this much of the start.
const HEAD_BYTES: u64 = 1 << 16;

/// A log of requests, each with a time, and perhaps a cost, a key and a decision.
pub struct Log<'a> {
    reader: Box<Reader<'a>>,
    in_order: InOrder,
    at_end: bool,
}

/// A log's columns, and those that were used, each as a flag would name it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnsRead {
    pub all: Vec<String>,
    pub time: String,
    pub cost: Option<String>,
    pub key: Option<String>,
}

impl<'a> Log<'a> {
    /// Reads the start of the log, to see how it is laid out.
    pub fn new(input: impl Read + 'a, options: &LogOptions) -> Result<Self, Error> {
        Self::open(input, options, None)
    }

    pub(super) fn open(
        mut input: impl Read + 'a,
        options: &LogOptions,
        decision: Option<Option<String>>,
    ) -> Result<Self, Error> {
        let mut head = Vec::new();
        input.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(Error::unreadable)?;
        if head.contains(&0) {
            return Err(Error::new("the log must be text, saved as UTF-8 and not compressed"));
        }
        let text = String::from_utf8_lossy(&head).into_owned();
        let (whole, head) = (Cursor::new(head).chain(input), crate::text::without_bom(&text));
        let opens_object = |text: &str| text.trim_start_matches(['[', ' ', '\t', '\r', '\n']).starts_with('{');
        let is_json =
            head.trim().is_empty() || (head.lines().take(3).chain([head]).any(opens_object) && head.contains("\":"));
        let records: Box<dyn Records> =
            if is_json { Box::new(json::Json::new(whole)) } else { Box::new(table::Table::new(whole, head, options)?) };
        Ok(Self {
            reader: Reader::new(records, options, decision)?.into(),
            in_order: InOrder::default(),
            at_end: false,
        })
    }

    /// The next row in order of time.
    #[inline(always)]
    pub(super) fn next_row(&mut self) -> Result<Option<Row>, Error> {
        while !self.at_end && self.in_order.wants_more() {
            match self.reader.next().map_err(|error| Error { columns: self.labels(), ..error })? {
                Some(row) => self.in_order.push(row)?,
                None => self.at_end = true,
            }
        }
        Ok(self.in_order.pop())
    }

    /// The times of the rows that have been read ahead, in no order.
    pub(super) fn times_ahead(&self) -> impl Iterator<Item = Time> {
        self.in_order.held().map(|row| row.time)
    }

    pub(super) fn omits_seconds(&self) -> bool {
        self.reader.cells.omits_seconds
    }

    pub(super) fn is_access_log(&self) -> bool {
        self.reader.records.format() == table::ACCESS_LOG
    }

    fn labels(&self) -> Vec<String> {
        let names = self.reader.records.names();
        (0..names.len()).map(|column| label(names, column)).collect()
    }

    pub(super) fn columns(&self) -> ColumnsRead {
        let (all, used) = (self.labels(), &self.reader.columns);
        let name = |column: usize| all[column].clone();
        ColumnsRead { time: name(used.time), cost: used.cost.map(name), key: used.key.map(name), all }
    }

    pub(super) fn describe(&self) -> String {
        self.reader.describe() + if self.in_order.any_late { ", sorted by time" } else { "" }
    }

    /// Sends its requests in order of time.
    pub(super) fn play(&mut self, max_requests: u64, mut send: impl FnMut(Request)) -> Result<(), Error> {
        let (mut origin, mut fractions) = (None, Fractions::new());
        for _ in 0..=max_requests {
            let Some(Row { time, line, cost, key, .. }) = self.next_row()? else { return Ok(()) };
            let (origin, tokens) = (*origin.get_or_insert(time), cost.get() as u32);
            let whole =
                time.whole_nanos_since(origin).zip((f64::from(tokens) == cost.get()).then_some(u64::from(tokens)));
            let (at, cost) = match whole {
                Some((nanos, tokens)) => (Exact::from_nanos(nanos), Exact::ratio(tokens, 1)),
                None => (time.since(origin), fractions.meaning(cost)),
            };
            send(Request { at, cost, line: Some(line), whole, key });
        }
        Err(Error::new(format!("the log is over the limit of {max_requests} requests")))
    }
}
