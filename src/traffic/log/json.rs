//! The rows of a JSON Lines log.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::LogOptions;
use super::cells::Cells;
use super::layout::COMMENT;
use super::names::{find_cost, find_time};
use super::order::Row;
use super::problems::{MAX_ROW_BYTES, quoted, row_too_long, unreadable};
use super::rows::{Rows, describe_source};
use crate::text::{excerpt, without_bom};
use crate::traffic::Error;

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

pub(super) struct JsonLines<R> {
    input: BufReader<R>,
    bytes: Vec<u8>,
    line: u64,
    line_end: u8,
    options: LogOptions,
    keys: Keys,
    cells: Cells,
}

/// The keys in use, each fixed by the first row that has one.
#[derive(Default)]
struct Keys {
    time: Option<String>,
    cost: Option<String>,
    /// Those of the last row that was searched, so that rows with no cost are not searched again and again.
    searched: Vec<String>,
}

impl<R: Read> JsonLines<R> {
    pub fn new(input: R, line_end: u8, options: &LogOptions) -> Self {
        let (input, cells) = (BufReader::new(input), Cells::new(options));
        Self { input, bytes: Vec::new(), line: 0, line_end, options: options.clone(), keys: Keys::default(), cells }
    }

    fn read_row(&mut self) -> Result<Option<Row>, String> {
        let text = String::from_utf8_lossy(&self.bytes);
        let text = without_bom(&text).trim();
        if text.is_empty() || text.starts_with(COMMENT) {
            return Ok(None);
        }
        // Values stay text, since a double would round a time.
        let object: BTreeMap<Text<'_>, &RawValue> = serde_json::from_str(text)
            .map_err(|_| format!("each line must be one JSON object, and this is not: {}", excerpt(text)))?;
        let (keys, names) = (&mut self.keys, object.keys().map(|key| &*key.0));
        if keys.cost.is_none() && !names.clone().eq(&keys.searched) {
            keys.searched = names.map(str::to_owned).collect();
            let key = |index: usize| keys.searched[index].clone();
            if keys.time.is_none() {
                keys.time = find_time(&keys.searched, self.options.time_column.as_deref()).map(key);
                self.cells.name_unit(keys.time.as_deref().unwrap_or_default());
            }
            let cost = find_cost(&keys.searched, self.options.cost_column.as_deref());
            keys.cost = cost.filter(|_| !self.options.ignores_cost()).map(key);
        }
        let value = |key: &Option<String>| {
            let raw = object.iter().find(|(name, _)| Some(&*name.0) == key.as_deref())?.1.get();
            let unquoted = raw.starts_with('"').then(|| serde_json::from_str::<Text<'_>>(raw).ok()).flatten();
            (raw != "null").then(|| unquoted.map_or(Cow::Borrowed(raw), |text| text.0))
        };
        let time = value(&keys.time).ok_or_else(|| match &keys.time {
            Some(key) => format!("it has no {}", quoted(key)),
            None => format!(
                "cannot tell which key has the time; give --time-column: its keys are {}",
                excerpt(&keys.searched.join(", "))
            ),
        })?;
        let cost = self.cells.cost(value(&keys.cost).unwrap_or_default().trim())?;
        Ok(Some(Row::new(self.cells.time(time.trim())?, cost, self.line)))
    }
}

impl<R: Read> Rows for JsonLines<R> {
    fn next_row(&mut self) -> Result<Option<Row>, Error> {
        loop {
            self.bytes.clear();
            self.line += 1;
            match self
                .input
                .by_ref()
                .take(MAX_ROW_BYTES)
                .read_until(self.line_end, &mut self.bytes)
                .map_err(unreadable)?
            {
                0 => break,
                len if len as u64 == MAX_ROW_BYTES => return Err(row_too_long(self.line)),
                _ => {}
            }
            if let Some(row) = self.read_row().map_err(|problem| Error::on_line(self.line, problem))? {
                return Ok(Some(row));
            }
        }
        match &self.options.cost_column {
            Some(chosen) if self.keys.cost.is_none() && !self.options.ignores_cost() => {
                Err(Error(format!("no line of the log has the key {}", quoted(chosen))))
            }
            _ => Ok(None),
        }
    }

    fn describe(&self) -> String {
        let [time, cost] = [&self.keys.time, &self.keys.cost].map(|key| key.as_deref().map(quoted));
        describe_source("JSON Lines", &time.unwrap_or_default(), cost.as_deref(), &self.cells)
    }
}
