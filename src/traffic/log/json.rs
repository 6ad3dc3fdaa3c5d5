//! The rows of a JSON log: objects one after another, or in an array. A nested key is a column such as `usage.tokens`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use csv::ByteRecord;
use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::names::plain;
use super::records::{COMMENT, MAX_ROW_BYTES, Records, row_too_long};
use crate::text::excerpt;
use crate::traffic::error::{Error, quoted};

const MAX_COLUMNS: usize = 1000;
const MAX_DEPTH: usize = 4;

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Values stay text, since a double would round a time.
type Object<'a> = BTreeMap<Text<'a>, &'a RawValue>;

pub(super) struct Json<R> {
    input: Option<R>,
    buffer: Vec<u8>,
    start: usize,
    line: u64,
    in_array: bool,
    row: Row,
}

#[derive(Default)]
struct Row {
    names: Vec<String>,
    /// The column of each spelling: `cost` and `Cost` are one.
    columns: HashMap<String, usize>,
    cells: Vec<String>,
}

impl Row {
    fn fill(&mut self, object: Object<'_>, path: &str, depth: usize) -> Result<(), Error> {
        for (Text(key), value) in object {
            let (name, value) = (if path.is_empty() { key } else { format!("{path}.{key}").into() }, value.get());
            let text = match value.as_bytes()[0] {
                b'n' => continue,
                b'{' if depth < MAX_DEPTH => {
                    self.fill(serde_json::from_str(value).unwrap_or_default(), &name, depth + 1)?;
                    continue;
                }
                b'"' => serde_json::from_str(value).map_or(value.into(), |Text(text)| text),
                _ => value.into(),
            };
            let column = self.columns.get(&*name).copied().map_or_else(|| self.column_for(&name), Ok)?;
            if !self.cells[column].is_empty() && self.cells[column] != text {
                return Err(Error::new(format!("{} is given twice, in two spellings", quoted(&*name))));
            }
            self.cells[column].replace_range(.., &text);
        }
        Ok(())
    }

    fn column_for(&mut self, name: &str) -> Result<usize, Error> {
        if self.columns.len() == MAX_COLUMNS {
            return Err(Error::new(format!("the log is over the limit of {MAX_COLUMNS} different JSON keys")));
        }
        let is_same = |other: &String| {
            plain(other) == plain(name) && other.starts_with(['@', '_']) == name.starts_with(['@', '_'])
        };
        let column = self.names.iter().position(is_same).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.cells.push(String::new());
            self.names.len() - 1
        });
        self.columns.insert(name.to_owned(), column);
        Ok(column)
    }
}

impl<R: Read> Json<R> {
    pub fn new(input: R) -> Self {
        Self { input: Some(input), buffer: Vec::new(), start: 0, line: 1, in_array: false, row: Row::default() }
    }

    /// Keeps the longest row that is allowed in the buffer.
    fn top_up(&mut self) -> Result<(), Error> {
        if let Some(input) = self.input.as_mut().filter(|_| self.buffer.len() - self.start < MAX_ROW_BYTES) {
            self.buffer.drain(..std::mem::take(&mut self.start));
            if input.take(MAX_ROW_BYTES as u64).read_to_end(&mut self.buffer).map_err(Error::unreadable)? == 0 {
                self.input = None;
            }
        }
        Ok(())
    }
}

impl<R: Read> Records for Json<R> {
    fn next(&mut self, record: &mut ByteRecord) -> Result<Option<u64>, Error> {
        loop {
            self.top_up()?;
            let (line, rest) = (self.line, &self.buffer[self.start..]);
            let this_line = || &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
            let length = match rest {
                [] if self.in_array => return Err(Error::new("the JSON array is cut short").on_line(line)),
                [] => return Ok(None),
                [b' ' | b'\t' | b'\r' | b'\n' | b',', ..] => 1,
                [bracket @ (b'[' | b']'), ..] if self.in_array == (*bracket == b']') => {
                    self.in_array = !self.in_array;
                    1
                }
                _ if rest.starts_with("\u{feff}".as_bytes()) => 3,
                _ if rest.starts_with(COMMENT.as_bytes()) => this_line().len(),
                _ => {
                    let mut objects = serde_json::Deserializer::from_slice(rest).into_iter();
                    let object = objects.next().and_then(Result::ok).ok_or_else(|| {
                        let text = excerpt(&String::from_utf8_lossy(this_line()));
                        let error = Error::new(format!("each row must be one JSON object, and this is not: {text}"));
                        if this_line().len() < MAX_ROW_BYTES { error.on_line(line) } else { row_too_long(line) }
                    })?;
                    self.row.cells.iter_mut().for_each(String::clear);
                    self.row.fill(object, "", 0).map_err(|error| error.on_line(line))?;
                    record.clear();
                    record.extend(&self.row.cells);
                    self.line += memchr::memchr_iter(b'\n', &rest[..objects.byte_offset()]).count() as u64;
                    self.start += objects.byte_offset();
                    return Ok(Some(line));
                }
            };
            self.line += u64::from(rest[0] == b'\n');
            self.start += length;
        }
    }

    fn names(&self) -> &[String] {
        &self.row.names
    }

    fn format(&self) -> &str {
        "JSON"
    }
}
