//! The rows of a CSV log.

use std::borrow::Cow;
use std::io::{self, Chain, Read, Take};

use csv::ByteRecord;

use super::LogOptions;
use super::cells::Cells;
use super::layout::{COMMENT, Layout};
use super::order::Row;
use super::problems::{MAX_ROW_BYTES, row_too_long, unreadable};
use super::rows::{Rows, describe_source};
use crate::text::without_bom;
use crate::traffic::Error;

pub(super) struct Table<R> {
    reader: csv::Reader<Take<Chain<R, io::Cursor<[u8; 1]>>>>,
    record: ByteRecord,
    line: u64,
    first_line: Option<u64>,
    layout: Layout,
    cells: Cells,
}

impl<R: Read> Table<R> {
    pub fn new(input: R, layout: Layout, options: &LogOptions) -> Self {
        let mut cells = Cells::new(options);
        cells.name_unit(layout.names.get(layout.time).map_or("", String::as_str));
        let reader = layout.dialect.from_reader(input.chain(io::Cursor::new([layout.line_end])).take(0));
        Self { reader, record: ByteRecord::new(), line: 0, first_line: None, layout, cells }
    }

    fn next_record(&mut self) -> Result<bool, Error> {
        self.reader.get_mut().set_limit(MAX_ROW_BYTES);
        let found = self.reader.read_byte_record(&mut self.record).map_err(unreadable)?;
        if self.reader.get_ref().limit() == 0 {
            return Err(row_too_long(self.line + 1));
        }
        if self.ends_inside_quotes() {
            return Err(Error::on_line(self.line + 1, "a quote is never closed"));
        }
        let position = self.reader.position();
        self.line = position.record().max(position.line() - 1);
        Ok(found)
    }

    /// The line end that is added to the file lands in a cell only if a quote is open.
    fn ends_inside_quotes(&self) -> bool {
        let (_, last_line_end) = self.reader.get_ref().get_ref().get_ref();
        last_line_end.position() == 1 && self.record.as_slice().ends_with(&[self.layout.line_end])
    }

    /// The request in the current record, unless that is blank, a comment or the header again.
    fn read_row(&mut self) -> Result<Option<Row>, String> {
        let Layout { time, cost, width, ref names, .. } = self.layout;
        let cell = |column: usize| -> Cow<'_, str> {
            String::from_utf8_lossy(self.record.get(column).unwrap_or_default().trim_ascii())
        };
        let text = self.record.as_slice().trim_ascii_start();
        let time_text = cell(time);
        let time_text = without_bom(&time_text).trim();
        if text.is_empty()
            || text.starts_with(COMMENT.as_bytes())
            || names.get(time).is_some_and(|name| name == time_text)
        {
            return Ok(None);
        }
        let overflows = self.record.iter().skip(width).any(|extra| !extra.trim_ascii().is_empty());
        if overflows || (self.layout.comma_may_be_decimal && self.record.len() < width) {
            return Err(format!(
                "the table has {width} columns, and this row {}; is a decimal comma, or a separator in a cell, not quoted?",
                self.record.len()
            ));
        }
        let cost = self.cells.cost(cost.map(cell).unwrap_or_default().trim())?;
        Ok(Some(Row::new(self.cells.time(time_text)?, cost, self.line)))
    }
}

impl<R: Read> Rows for Table<R> {
    fn next_row(&mut self) -> Result<Option<Row>, Error> {
        while self.next_record()? {
            if self.reader.position().record() > self.layout.skip as u64
                && let Some(row) = self.read_row().map_err(|problem| Error::on_line(self.line, problem))?
            {
                self.first_line.get_or_insert(self.line);
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    fn describe(&self) -> String {
        let layout = &self.layout;
        let format = match self.first_line {
            Some(line) if layout.skip > usize::from(!layout.names.is_empty()) => format!("CSV from line {line}"),
            _ => "CSV".to_owned(),
        };
        let cost = layout.cost.map(|cost| layout.label(cost));
        let doubt = if layout.comma_may_be_decimal { " (if the commas are decimal, give --decimal-comma)" } else { "" };
        describe_source(&format, &layout.label(layout.time), cost.as_deref(), &self.cells) + doubt
    }
}
