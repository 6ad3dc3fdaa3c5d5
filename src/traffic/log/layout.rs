//! The separator, header and columns of a table, found from its first rows.

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::LogOptions;
use super::cells::is_value;
use super::names::{find_cost, find_time};
use super::problems::quoted;
use crate::traffic::Error;

/// On a tie the later wins: a comma may be decimal, and the others never are.
const SEPARATORS: [u8; 4] = *b",|;\t";
/// The header must be among this many rows.
const HEAD_ROWS: usize = 50;

/// With the space, since `#N/A` is a cell that must not go unseen.
pub(super) const COMMENT: &str = "# ";

pub(super) struct Layout {
    pub dialect: ReaderBuilder,
    pub line_end: u8,
    /// The records before the first request.
    pub skip: usize,
    /// Empty if there is no header.
    pub names: Vec<String>,
    pub width: usize,
    pub time: usize,
    pub cost: Option<usize>,
    /// Whether rows such as `1,5` could as well be one number.
    pub comma_may_be_decimal: bool,
}

/// Where the table starts, if `separator` is the right one.
struct Start {
    separator: u8,
    skip: usize,
    names: Vec<String>,
    names_the_time: bool,
    /// The first rows under them, unless the names tell all.
    rows: Vec<Vec<String>>,
}

impl Layout {
    pub fn find(head: &str, line_end: u8, options: &LogOptions) -> Result<Self, Error> {
        let start = (SEPARATORS.into_iter())
            .filter_map(|separator| Start::find(head, separator, line_end, options))
            .filter(|start| !(options.decimal_comma && start.separator == b',' && start.names.is_empty()))
            .max_by_key(|start| (start.names_the_time, start.width() > 1))
            .ok_or_else(|| {
                Error("the log has no column of times; it must be CSV or JSON Lines, with seconds or dates".into())
            })?;
        let time = start.time_column(options)?;
        let cost = start.cost_column(time, options)?;
        let digits_only =
            start.rows.iter().take(1).flatten().all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()));
        Ok(Self {
            dialect: dialect(start.separator, line_end),
            line_end,
            skip: start.skip,
            width: start.width(),
            time,
            cost,
            comma_may_be_decimal: start.separator == b',' && start.names.is_empty() && cost.is_some() && digits_only,
            names: start.names,
        })
    }

    pub fn label(&self, column: usize) -> String {
        self.names.get(column).map_or(format!("column {}", column + 1), |name| quoted(name))
    }
}

impl Start {
    fn find(head: &str, separator: u8, line_end: u8, options: &LogOptions) -> Option<Self> {
        let cells = |record: ByteRecord| -> Vec<String> {
            record.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect()
        };
        let records = dialect(separator, line_end).from_reader(head.as_bytes()).into_byte_records();
        let rows: Vec<_> = (records.map_while(Result::ok).map(cells).enumerate())
            .filter(|(_, row)| row.iter().any(|cell| !cell.is_empty()))
            .take(HEAD_ROWS)
            .collect();
        let has_value = |row: &[String]| row.iter().any(|cell| is_value(cell));
        let chosen = options.time_column.as_deref().filter(|chosen| chosen.parse::<usize>().is_err());
        let first_full = rows.iter().position(|(_, row)| is_value(&row[0])).unwrap_or(rows.len());
        let named = rows[..first_full].iter().rposition(|(_, row)| !has_value(row) && find_time(row, chosen).is_some());
        if let Some(header) = named {
            let (index, names) = rows[header].clone();
            return Some(Self { separator, skip: index + 1, names, names_the_time: true, rows: Vec::new() });
        }
        let first = rows.iter().position(|(_, row)| has_value(row) && !row[0].starts_with(COMMENT))?;
        let (skip, first_row) = rows[first].clone();
        let fits = |row: &&Vec<String>| row.len() == first_row.len() && row[1..].iter().all(|cell| !cell.is_empty());
        let names = rows[..first].last().map(|(_, row)| row).filter(fits).cloned().unwrap_or_default();
        let rows = rows.into_iter().skip(first).map(|(_, row)| row).collect();
        Some(Self { separator, skip, names, names_the_time: false, rows })
    }

    fn width(&self) -> usize {
        self.rows.first().unwrap_or(&self.names).len()
    }

    /// The columns that have such a cell in any row, so that one bad cell cannot change the layout.
    fn columns_with(&self, such: impl Fn(&str) -> bool) -> Vec<usize> {
        let has_one = |&column: &usize| self.rows.iter().filter_map(|row| row.get(column)).any(|cell| such(cell));
        (0..self.width()).filter(has_one).collect()
    }

    fn time_column(&self, options: &LogOptions) -> Result<usize, Error> {
        if let Some(chosen) = &options.time_column {
            return self.chosen_column(chosen);
        }
        let filled = self.columns_with(|cell| !cell.is_empty()).len();
        match (find_time(&self.names, None), &self.columns_with(is_value)[..]) {
            (Some(column), _) | (None, &[column]) => Ok(column),
            (None, &[column, _]) if self.names.is_empty() && filled == 2 => Ok(column),
            _ => Err(Error(format!("cannot tell which column has the time; give --time-column: {}", self.choices()))),
        }
    }

    fn cost_column(&self, time: usize, options: &LogOptions) -> Result<Option<usize>, Error> {
        let column = match &options.cost_column {
            _ if options.ignores_cost() => None,
            Some(chosen) => Some(self.chosen_column(chosen)?),
            None if !self.names.is_empty() => find_cost(&self.names, None),
            None if options.time_column.is_none() || self.width() == 2 => {
                self.columns_with(is_value).into_iter().find(|&column| column != time)
            }
            None => None,
        };
        Ok(column.filter(|&column| column != time))
    }

    fn chosen_column(&self, chosen: &str) -> Result<usize, Error> {
        let numbered = chosen.parse().ok().filter(|number| (1..=self.width()).contains(number));
        (find_time(&self.names, Some(chosen)).or(numbered.map(|number: usize| number - 1)))
            .ok_or_else(|| Error(format!("the log has no column {}: {}", quoted(chosen), self.choices())))
    }

    fn choices(&self) -> String {
        if self.names.is_empty() {
            return format!("with no header, its columns are 1 to {}", self.width());
        }
        format!("its columns are {}", crate::text::excerpt(&self.names.join(", ")))
    }
}

fn dialect(separator: u8, line_end: u8) -> ReaderBuilder {
    let mut dialect = ReaderBuilder::new();
    // With one byte as the line end, the reader's count of lines is right for CRLF too.
    dialect.delimiter(separator).terminator(Terminator::Any(line_end)).has_headers(false).flexible(true);
    dialect
}
