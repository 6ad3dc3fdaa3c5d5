//! Cells made into requests, in the order of the file.

use csv::ByteRecord;

use super::cells::Cells;
use super::columns::{Columns, describe, label};
use super::keys::Keys;
use super::names::{is_number, names_denial, split_unit};
use super::options::LogOptions;
use super::records::Records;
use super::row::{Recorded, Row};
use crate::traffic::error::{Choice, Error, quoted};

/// The rows whose cells show what each column holds.
const SAMPLE_ROWS: usize = 200;

pub(super) struct Reader<'a> {
    pub records: Box<dyn Records + 'a>,
    options: LogOptions,
    /// As [`Columns::choose`] takes it.
    decision: Option<Option<String>>,
    sample: Vec<(u64, ByteRecord)>,
    record: ByteRecord,
    count: u64,
    /// How many columns there were when these were chosen. JSON may bring more with any row.
    width: usize,
    pub columns: Columns,
    true_denies: bool,
    /// The first value of each column that may name clients.
    first_values: Vec<Vec<u8>>,
    pub cells: Cells,
    keys: Keys,
}

impl<'a> Reader<'a> {
    pub fn new(
        mut records: Box<dyn Records + 'a>,
        options: &LogOptions,
        decision: Option<Option<String>>,
    ) -> Result<Self, Error> {
        let (mut sample, mut record) = (Vec::new(), ByteRecord::new());
        while sample.len() < SAMPLE_ROWS
            && let Some(line) = records.next(&mut record)?
        {
            sample.push((line, record.clone()));
        }
        if sample.is_empty() {
            return Err(Error::new("the log has no requests"));
        }
        let (options, cells) = (options.clone(), Cells::new(options));
        let (count, width, columns, true_denies, first_values, keys) = Default::default();
        Ok(Self {
            records,
            options,
            decision,
            sample,
            record,
            count,
            width,
            columns,
            true_denies,
            first_values,
            cells,
            keys,
        })
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<Row>, Error> {
        let line = match self.sample.get(self.count as usize) {
            Some((line, record)) => {
                self.record.clone_from(record);
                *line
            }
            None => match self.records.next(&mut self.record)? {
                Some(line) => line,
                None => return Ok(None),
            },
        };
        if self.count == 0 || (self.record.len() > self.width && self.records.names().len() > self.width) {
            self.choose_columns(line)?;
        }
        self.count += 1;
        self.read_row(line).map(Some).map_err(|error| error.on_line(line))
    }

    #[cold]
    fn choose_columns(&mut self, line: u64) -> Result<(), Error> {
        let names = self.records.names();
        let mut rows = self.sample.clone();
        rows.extend((self.count > 0).then(|| (line, self.record.clone())));
        self.columns = Columns::choose(names, &rows, &self.options, self.decision.as_ref().map(Option::as_deref))?;
        self.width = names.len();
        self.first_values.resize(names.len(), Vec::new());
        self.cells.unit = self.options.time_unit.or(split_unit(&names[self.columns.time]).1);
        self.true_denies = self.columns.decision.is_some_and(|column| names_denial(&names[column]));
        Ok(())
    }

    #[inline(always)]
    fn read_row(&mut self, line: u64) -> Result<Row, Error> {
        let Columns { time, clock, cost, key, decision, ref possible_costs, ref possible_keys } = self.columns;
        let cell = |column: usize| self.record.get(column).unwrap_or_default().trim_ascii();
        let time = match clock {
            Some(clock) => self.cells.time(&[cell(time), cell(clock)].join(&b' '))?,
            None => self.cells.time(cell(time).strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell(time)))?,
        };
        let doubt = |column: usize, problem: String, choice| {
            let names = self.records.names();
            let error = Error::new(format!("{} {problem}", describe(names, column)));
            Err(error.settled_by(choice, [label(names, column), "none".to_owned()]))
        };
        for &column in possible_costs {
            if cell(column) != b"1" && is_number(&String::from_utf8_lossy(cell(column))) {
                return doubt(
                    column,
                    format!("holds {}, which may be a cost", quoted(cell(column))),
                    Choice::CostColumn,
                );
            }
        }
        for &column in possible_keys {
            let (first, value) = (&mut self.first_values[column], cell(column));
            if first.is_empty() {
                first.extend(value);
            } else if !value.is_empty() && value != first {
                let (first, value) = (quoted(first), quoted(value));
                let problem = format!("holds {first} and {value}, which may be clients with a bucket each");
                return doubt(column, problem, Choice::KeyColumn);
            }
        }
        let key = match key.map(cell) {
            Some([]) => {
                return Err(Error::new("the key is empty, so its bucket is unknown; name it, or drop such rows"));
            }
            name => name.map(|name| self.keys.get(name)),
        };
        let cost = self.cells.cost(cost.map_or(&[], cell))?;
        let recorded = decision.map(|column| Recorded::read(cell(column), self.true_denies)).transpose()?;
        Ok(Row { time, line, place: self.count, cost, key, recorded })
    }

    /// How the log was read, so that a wrong choice shows.
    pub fn describe(&self) -> String {
        let Columns { time, clock, cost, key, decision, .. } = self.columns;
        let name = |column| describe(self.records.names(), column);
        let clock = clock.filter(|&clock| self.records.names()[clock] != "zone");
        let time = clock.map_or(name(time), |clock| format!("{} and {}", name(time), name(clock)));
        let key = key.map(|key| format!(", keys from {}", name(key))).unwrap_or_default();
        let meaning = if self.true_denies { " (true is a denial)" } else { "" };
        let decision = decision.map(|column| format!(", decisions from {}{meaning}", name(column))).unwrap_or_default();
        let cost = cost.map_or("a cost of 1 each".into(), |cost| format!("costs from {}", name(cost)));
        format!("{} with {} from {time}{key}{decision} and {cost}", self.records.format(), self.cells.describe_times())
    }
}
