//! The rows of a table: CSV, or an access log, which is a table with spaces and known columns.

use std::io::{self, Chain, Read, Take};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::names::{is_day, is_number, is_value, names_time, plain};
use super::options::LogOptions;
use super::records::{COMMENT, MAX_ROW_BYTES, Records, row_too_long};
use crate::traffic::Error;

pub(super) const ACCESS_LOG: &str = "an access log";
/// The columns of Apache's `vhost_combined`, by nginx's names. `combined` lacks the first, and `common` the last two too.
const ACCESS_COLUMNS: &str =
    "host remote_addr ident remote_user time_local zone request status body_bytes_sent http_referer http_user_agent";
/// On a tie the later wins: a comma may be decimal, and the others never are.
const SEPARATORS: [u8; 4] = *b",|;\t";
/// The header must be among this many rows.
const HEAD_ROWS: usize = 50;

struct Layout {
    separator: u8,
    line_end: u8,
    /// The records before the first request.
    skip: u64,
    names: Vec<String>,
    format: String,
}

impl Layout {
    fn new(separator: u8, line_end: u8) -> Self {
        Self { separator, line_end, skip: 0, names: Vec::new(), format: "CSV".to_owned() }
    }

    fn reader<R: Read>(&self, input: R) -> csv::Reader<R> {
        let escape = (self.separator == b' ').then_some(b'\\');
        let mut dialect = ReaderBuilder::new();
        // With one byte as the line end, the reader's count of lines is right for CRLF too.
        dialect.delimiter(self.separator).terminator(Terminator::Any(self.line_end)).escape(escape);
        dialect.has_headers(false).flexible(true).buffer_capacity(1 << 16).from_reader(input)
    }

    /// The first rows that are not blank, each with the count of records before it.
    fn first_rows(&self, head: &str) -> Vec<(u64, Vec<String>)> {
        let cells =
            |record: ByteRecord| record.iter().map(|cell| String::from_utf8_lossy(cell).trim().into()).collect();
        let rows = (0..).zip(self.reader(head.as_bytes()).into_byte_records().map_while(Result::ok).map(cells));
        rows.filter(|(_, row): &(_, Vec<String>)| !row.concat().is_empty()).take(HEAD_ROWS).collect()
    }

    fn of_access_log(mut self, head: &str) -> Option<Self> {
        let (_, row) = self.first_rows(head).into_iter().find(|(_, row)| row[0] != COMMENT.trim())?;
        let time = (3..=4).find(|&at| row.len() >= at + 5 && row[at].starts_with('[') && is_day(&row[at]))?;
        self.names = ACCESS_COLUMNS.split(' ').skip(4 - time).take(row.len()).map(str::to_owned).collect();
        self.names.resize(row.len(), String::new());
        Some(Self { format: ACCESS_LOG.to_owned(), ..self })
    }

    /// Where the table starts if the separator is right, and whether a header that names the time says so.
    fn of_csv(mut self, head: &str, options: &LogOptions) -> Option<(bool, Self)> {
        let rows = self.first_rows(head);
        let has_value = |row: &[String]| row.iter().any(|cell| is_value(cell));
        let is_data = |row: &[String]| has_value(row) && !row[0].starts_with(COMMENT);
        let is_chosen = |name: &str| options.time_column.as_ref().is_some_and(|chosen| plain(chosen) == plain(name));
        let is_header = |row: &[String]| !has_value(row) && row.iter().any(|name| names_time(name) || is_chosen(name));
        // A title may hold a date, but does not start with one.
        let titles = rows.iter().take_while(|(_, row)| !is_value(&row[0])).count();
        let is_above_data =
            |at: usize| rows[at + 1..].iter().take_while(|(_, row)| !is_data(row)).all(|(_, row)| !is_header(row));
        let named = (0..titles).find(|&at| is_header(&rows[at].1) && is_above_data(at));
        if let Some(header) = named {
            (self.skip, self.names) = (rows[header].0 + 1, rows[header].1.clone());
        } else {
            let first = rows.iter().position(|(_, row)| is_data(row))?;
            let width = rows[first].1.len();
            let fits = |row: &&Vec<String>| row.len() == width && row[1..].iter().all(|cell| !cell.is_empty());
            let above = rows[..first].last().map(|(_, row)| row).filter(fits);
            (self.skip, self.names) = (rows[first].0, above.cloned().unwrap_or(vec![String::new(); width]));
        }
        let has_header = !self.names.concat().is_empty();
        if self.skip > u64::from(has_header) {
            self.format = format!("CSV from row {}", self.skip + 1);
        } else if self.separator == b',' && self.names == ["", ""] && is_number(&rows[0].1.join(",")) {
            self.format = "CSV (if its commas are decimal, give --decimal-comma)".to_owned();
        }
        (has_header || self.separator != b',' || !options.decimal_comma).then_some((named.is_some(), self))
    }
}

pub(super) struct Table<R> {
    reader: csv::Reader<Take<Chain<R, io::Cursor<[u8; 1]>>>>,
    line: u64,
    layout: Layout,
}

impl<R: Read> Table<R> {
    pub fn new(input: R, head: &str, options: &LogOptions) -> Result<Self, Error> {
        let line_end = if head.contains('\r') && !head.contains('\n') { b'\r' } else { b'\n' };
        let csv = || {
            let layouts = SEPARATORS.iter().filter_map(|&mark| Layout::new(mark, line_end).of_csv(head, options));
            Some(layouts.max_by_key(|(names_time, layout)| (*names_time, layout.names.len() > 1))?.1)
        };
        let layout = Layout::new(b' ', line_end).of_access_log(head).or_else(csv).ok_or_else(|| {
            Error::new("the log has no column of times; it must be CSV, JSON or an access log, with seconds or dates")
        })?;
        Ok(Self { reader: layout.reader(input.chain(io::Cursor::new([line_end])).take(0)), line: 0, layout })
    }

    /// Whether a quote that was left open has swallowed the end of the file, or a line that looks like a row.
    fn has_open_quote(&self, record: &ByteRecord) -> bool {
        let Layout { separator, line_end, ref names, .. } = self.layout;
        // The line end that is added to the file lands in a cell only if a quote is open.
        let at_end = self.reader.get_ref().get_ref().get_ref().1.position() == 1;
        let is_row = |line: &[u8]| {
            let cells: Vec<_> = line.split(|&byte| byte == separator).map(String::from_utf8_lossy).collect();
            2 * cells.len() > names.len() && cells.iter().any(|cell| is_value(cell.trim()))
        };
        (at_end && record.as_slice().ends_with(&[line_end]))
            || record.iter().any(|cell| cell.split(|&byte| byte == line_end).skip(1).any(is_row))
    }

    /// Whether it is blank, a comment or the header again.
    #[inline]
    fn is_no_request(&self, record: &ByteRecord) -> bool {
        let text = record.as_slice().trim_ascii_start();
        let is_name = |(cell, name): (&[u8], &String)| !name.is_empty() && cell.trim_ascii().ends_with(name.as_bytes());
        text.first().is_none_or(|first| {
            !first.is_ascii_digit()
                && (text.starts_with(COMMENT.as_bytes())
                    || &record[0] == b"#"
                    || record.iter().zip(&self.layout.names).all(is_name))
        })
    }
}

impl<R: Read> Records for Table<R> {
    fn next(&mut self, record: &mut ByteRecord) -> Result<Option<u64>, Error> {
        loop {
            self.reader.get_mut().set_limit(MAX_ROW_BYTES as u64);
            let found = self.reader.read_byte_record(record).map_err(Error::unreadable)?;
            let (position, before) = (self.reader.position(), self.line);
            if self.reader.get_ref().limit() == 0 {
                return Err(row_too_long(before + 1));
            }
            self.line = position.record().max(position.line() - 1);
            if !found {
                return Ok(None);
            }
            // The reader counts only line feeds.
            let may_span_lines =
                self.line > before + 1 || self.layout.line_end != b'\n' || record.as_slice().ends_with(b"\n");
            if may_span_lines && self.has_open_quote(record) {
                return Err(Error::new("a quote is not closed in its row").on_line(before + 1));
            }
            if position.record() <= self.layout.skip || self.is_no_request(record) {
                continue;
            }
            let Layout { separator, ref names, .. } = self.layout;
            if record.len() == names.len() {
                return Ok(Some(self.line));
            }
            let is_short = names.iter().skip(record.len()).any(|name| !name.is_empty() || names[0].is_empty());
            let is_long = record.iter().skip(names.len()).any(|extra| !extra.trim_ascii().is_empty());
            if is_short || (is_long && separator != b' ') {
                let cause = if is_short { "is it cut short" } else { "is a separator in a cell not quoted" };
                let (width, cells) = (names.len(), record.len());
                let problem =
                    format!("the table has {width} columns, and this row {cells}; {cause}, or a comma decimal?");
                return Err(Error::new(problem).on_line(self.line));
            }
            return Ok(Some(self.line));
        }
    }

    fn names(&self) -> &[String] {
        &self.layout.names
    }

    fn format(&self) -> &str {
        &self.layout.format
    }
}
