//! Which column is what. One is used if it is chosen, or if it is the only one that can be that thing.

use std::net::IpAddr;

use csv::ByteRecord;

use super::names::*;
use super::options::LogOptions;
use crate::text::excerpt;
use crate::traffic::error::{Choice, Error, quoted};

const STATUSES: [&str; 16] =
    ["200", "201", "202", "204", "301", "302", "304", "400", "401", "403", "404", "429", "500", "502", "503", "504"];

/// A column, and its cells in the first rows, less the empty ones.
struct Column {
    index: usize,
    /// Empty if there is no header.
    name: String,
    cells: Vec<String>,
}

impl Column {
    /// By most cells, so that a damaged one does not change what the column is.
    fn holds(&self, such: impl Fn(&str) -> bool) -> bool {
        !self.cells.is_empty() && 2 * self.cells.iter().filter(|cell| such(cell)).count() >= self.cells.len()
    }

    fn holds_instants(&self) -> bool {
        // From 2001 to 2033, in seconds or in thousandths of them, and so on.
        let since_1970 = |cell: &str| {
            cell.starts_with('1') && [10, 13, 16, 19].contains(&cell.find(['.', ',']).unwrap_or(cell.len()))
        };
        let is_id = names_client(&self.name) || plain(&self.name).ends_with("id");
        self.holds(|cell| (is_day(cell) && cell.contains(':')) || (is_number(cell) && since_1970(cell) && !is_id))
    }

    fn may_name_clients(&self) -> bool {
        let is_word = |cell: &str| !is_number(cell) && !is_day(cell) && !cell.starts_with('/');
        names_client(&self.name)
            || self.holds(|cell| cell.parse::<IpAddr>().is_ok())
            || (self.name.is_empty() && self.holds(is_word))
    }
}

/// The place of each part of a request in a row.
#[derive(Default, PartialEq)]
pub(super) struct Columns {
    pub time: usize,
    /// The rest of the time, where that takes two columns.
    pub clock: Option<usize>,
    pub cost: Option<usize>,
    pub key: Option<usize>,
    pub decision: Option<usize>,
    /// These are a doubt once they hold a number other than 1.
    pub possible_costs: Vec<usize>,
    /// These are a doubt once they hold two values.
    pub possible_keys: Vec<usize>,
}

/// The columns that have no use yet.
struct Unused<'a> {
    names: &'a [String],
    columns: Vec<Column>,
}

/// What a flag would call a column: its name, or else its number.
pub(super) fn label(names: &[String], index: usize) -> String {
    Some(names[index].clone()).filter(|name| !name.is_empty()).unwrap_or_else(|| (index + 1).to_string())
}

pub(super) fn describe(names: &[String], index: usize) -> String {
    if names[index].is_empty() { format!("column {}", index + 1) } else { quoted(&names[index]) }
}

impl Columns {
    /// `decision` is `None` if decisions are not wanted, and else the column that was chosen for them, if any.
    pub fn choose(
        names: &[String],
        rows: &[(u64, ByteRecord)],
        options: &LogOptions,
        decision: Option<Option<&str>>,
    ) -> Result<Self, Error> {
        let column = |(index, name): (usize, &String)| {
            let cells = rows.iter().filter_map(|(_, row)| row.get(index)).map(String::from_utf8_lossy);
            let cells = cells.map(|cell| cell.trim().to_owned()).filter(|cell| !cell.is_empty()).collect();
            Column { index, name: name.clone(), cells }
        };
        let mut unused = Unused { names, columns: names.iter().enumerate().map(column).collect() };
        let time = unused.chosen(options.time_column.as_deref(), Choice::TimeColumn)?;
        let cost = unused.chosen(options.cost_column.as_deref(), Choice::CostColumn)?;
        let key = unused.chosen(options.key_column.as_deref(), Choice::KeyColumn)?;
        let decided = unused.chosen(decision.flatten(), Choice::DecisionColumn)?;
        let time = time.map_or_else(|| unused.time(), Ok)?;
        let mut columns = Self { key: key.map(|key| key.index), ..Self::default() };
        (columns.time, columns.clock) = unused.with_other_half(&time);
        if decision.is_some() {
            let named = |column: &Column| names_decision(&column.name);
            let found = decided.map_or_else(|| unused.only(named, "decision", Choice::DecisionColumn), Ok)?;
            columns.decision = Some(found.index);
        }
        columns.cost = match options.cost_column {
            Some(_) => cost.map(|cost| cost.index),
            None => unused.cost(&time, rows[0].0)?,
        };
        if options.cost_column.is_none() && columns.cost.is_none() {
            columns.possible_costs = unused.all(|column| column.holds(is_number) && !names_no_cost(&column.name));
        }
        if options.key_column.is_none() {
            columns.possible_keys = unused.all(Column::may_name_clients);
        }
        Ok(columns)
    }
}

impl Unused<'_> {
    fn all(&self, such: impl Fn(&Column) -> bool) -> Vec<usize> {
        self.columns.iter().filter(|column| such(column)).map(|column| column.index).collect()
    }

    fn take(&mut self, such: impl Fn(&Column) -> bool) -> Option<Column> {
        self.columns.iter().position(such).map(|place| self.columns.remove(place))
    }

    fn labels(&self, such: impl Fn(&Column) -> bool) -> Vec<String> {
        self.all(such).into_iter().map(|index| label(self.names, index)).collect()
    }

    fn listed(&self) -> String {
        let labels: Vec<_> = (0..self.names.len()).map(|index| label(self.names, index)).collect();
        format!("its columns are {}", excerpt(&labels.join(", ")))
    }

    fn chosen(&mut self, chosen: Option<&str>, choice: Choice) -> Result<Option<Column>, Error> {
        let may_be_none = matches!(choice, Choice::CostColumn | Choice::KeyColumn);
        let Some(chosen) = chosen.filter(|&chosen| !(may_be_none && chosen == "none")) else { return Ok(None) };
        let is_address = ["ip", "client", "clientip"].contains(&plain(chosen).as_str());
        let found = (self.take(|column| column.name == chosen))
            .or_else(|| {
                self.take(|column| plain(&column.name) == plain(chosen) || chosen.parse() == Ok(column.index + 1))
            })
            .or_else(|| self.take(|column| is_address && column.name == "remote_addr"));
        let is_taken = self.names.iter().any(|name| plain(name) == plain(chosen));
        let problem = if is_taken { "one use, not two, for the column" } else { "no column" };
        let error = || Error::new(format!("the log has {problem} {}: {}", quoted(chosen), self.listed()));
        found.map(Some).ok_or_else(|| error().settled_by(choice, self.labels(|_| true)))
    }

    fn only(&mut self, such: impl Fn(&Column) -> bool, what: &str, choice: Choice) -> Result<Column, Error> {
        let candidates = self.labels(&such);
        let only = if candidates.len() == 1 { self.take(such) } else { None };
        only.ok_or_else(|| {
            let error = Error::new(format!("cannot tell which column of the log has the {what}: {}", self.listed()));
            error.settled_by(choice, if candidates.is_empty() { self.labels(|_| true) } else { candidates })
        })
    }

    fn time(&mut self) -> Result<Column, Error> {
        let has_instants = self.columns.iter().any(Column::holds_instants);
        let has_days = self.columns.iter().any(|column| column.holds(is_day));
        let likely = |column: &Column| match column {
            _ if column.holds_instants() => true,
            _ if column.holds(is_day) => !has_instants,
            _ => names_time(&column.name) && !(has_days && column.holds(is_clock)),
        };
        let any_likely = self.columns.iter().any(likely);
        let is_bare_pair = self.names == ["", ""] && self.all(|column| column.holds(is_value)) == [0, 1];
        let is_alone = self.all(|column| column.holds(is_value)).len() == 1;
        let is_another_thing = |name: &str| names_cost(name) || names_no_cost(name);
        let candidate = |column: &Column| match (any_likely, is_bare_pair) {
            (true, _) => likely(column),
            (false, true) => column.index == 0,
            (false, false) => is_alone && column.holds(is_value) && !is_another_thing(&column.name),
        };
        self.only(candidate, "time", Choice::TimeColumn)
    }

    /// The time's column, with the one that completes it: a time of day, a day, or an access log's offset.
    fn with_other_half(&mut self, time: &Column) -> (usize, Option<usize>) {
        let is_bare_day = |cell: &str| is_day(cell) && !cell.contains(':');
        let index = |column: Column| column.index;
        if time.holds(is_bare_day) {
            (time.index, self.take(|column| column.holds(is_clock)).map(index))
        } else if time.holds(is_clock) {
            self.take(|column| column.holds(is_bare_day))
                .map_or((time.index, None), |day| (day.index, Some(time.index)))
        } else {
            (
                time.index,
                self.take(|column| column.name == "zone" && column.holds(|cell| cell.ends_with(']'))).map(index),
            )
        }
    }

    fn cost(&mut self, time: &Column, first_line: u64) -> Result<Option<usize>, Error> {
        let is_alone = self.columns.iter().filter(|column| !column.cells.is_empty()).count() == 1;
        // Beside other columns, an amount is as likely to be money.
        let likely = |column: &Column| match plain(&column.name).as_str() {
            "" => is_alone && self.names.iter().all(String::is_empty) && column.holds(is_number),
            "amount" => self.names.len() == 2,
            name => names_cost(name),
        };
        let candidates = self.all(likely);
        if candidates.is_empty() {
            return Ok(None);
        }
        let cost = self.only(|column| candidates.contains(&column.index), "cost", Choice::CostColumn)?;
        let ends_in_seconds = |cell: &str| is_day(cell) && cell.rfind(':').is_some_and(|colon| cell.len() - colon == 3);
        let three_digits = cost.cells.iter().all(|cell| cell.len() == 3);
        let or_else = match cost.name.is_empty() && three_digits {
            true if cost.holds(|cell| STATUSES.contains(&cell)) => "a status",
            true if time.holds(ends_in_seconds) => "milliseconds (--decimal-comma)",
            _ => return Ok(Some(cost.index)),
        };
        let error = Error::new(format!("{} may be a cost, or {or_else}", quoted(&cost.cells[0]))).on_line(first_line);
        Err(error.settled_by(Choice::CostColumn, [label(self.names, cost.index), "none".to_owned()]))
    }
}
