//! The times and costs of one log. What could mean two things is refused.

use std::borrow::Cow;

use super::options::{LogOptions, TimeUnit};
use super::time::Time;
use crate::core::Positive;
use crate::traffic::error::{Choice, Error, quoted};

/// As seconds since 1970 this is the year 5138, and as milliseconds 1973.
const SUSPECT_SECONDS: u64 = 100_000_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Number,
    Date,
    LocalDate,
}

impl Style {
    fn name(self) -> &'static str {
        ["a number", "a date with an offset", "a date with no offset"][self as usize]
    }
}

#[derive(Default)]
pub(super) struct Cells {
    pub unit: Option<TimeUnit>,
    decimal_comma: bool,
    style: Option<Style>,
    /// Whether the first time is a date that ends at the minute.
    pub omits_seconds: bool,
    seen_comma: bool,
    /// Whether a number such as `1.200` has come, which is 1200 where the comma is decimal.
    seen_possible_thousands: bool,
}

impl Cells {
    pub fn new(options: &LogOptions) -> Self {
        Self { unit: options.time_unit, decimal_comma: options.decimal_comma, ..Self::default() }
    }

    pub fn describe_times(&self) -> &'static str {
        match self.style {
            Some(Style::Date) => "dates",
            Some(Style::LocalDate) => "dates taken as UTC",
            _ => ["seconds", "milliseconds", "microseconds", "nanoseconds"][self.unit.map_or(0, |unit| unit as usize)],
        }
    }

    #[inline(always)]
    pub fn time(&mut self, text: &[u8]) -> Result<Time, Error> {
        // A long number with no comma raises none of the doubts below.
        if self.style == Some(Style::Number)
            && !self.decimal_comma
            && text.len() > 7
            && let Some(time) = self.plain_time(text)
        {
            return Ok(time);
        }
        self.any_time(text)
    }

    #[inline(always)]
    fn plain_time(&self, decimal: &[u8]) -> Option<Time> {
        let time = Time::from_decimal(decimal, self.unit.unwrap_or(TimeUnit::S))?;
        (self.unit.is_some() || time.seconds.unsigned_abs() < SUSPECT_SECONDS).then_some(time)
    }

    fn any_time(&mut self, text: &[u8]) -> Result<Time, Error> {
        let (time, style) = if text.contains(&b':') {
            let (time, has_offset) =
                str::from_utf8(text).ok().and_then(Time::from_date).ok_or_else(|| no_time(text))?;
            self.omits_seconds |=
                self.style.is_none() && !text.windows(4).any(|part| part[0] == b':' && part[3] == b':');
            (time, if has_offset { Style::Date } else { Style::LocalDate })
        } else {
            (self.number_as_time(text)?, Style::Number)
        };
        match *self.style.get_or_insert(style) {
            first if first == style => Ok(time),
            first => {
                Err(Error::new(format!("{} is {}, but the first time is {}", quoted(text), style.name(), first.name())))
            }
        }
    }

    /// An empty cell costs 1.
    #[inline(always)]
    pub fn cost(&mut self, text: &[u8]) -> Result<Positive, Error> {
        let cost = match text {
            [] => Some(1.0),
            [digit @ b'1'..=b'9'] => Some(f64::from(digit - b'0')),
            _ => str::from_utf8(&self.with_point(text)?).ok().and_then(|decimal| decimal.parse().ok()),
        };
        let no_cost = || Error::new(format!("the cost must be a number above 0, not {}", quoted(text)));
        cost.and_then(Positive::new).ok_or_else(no_cost)
    }

    fn number_as_time(&mut self, text: &[u8]) -> Result<Time, Error> {
        let decimal = self.with_point(text)?;
        match self.plain_time(&decimal) {
            Some(time) => Ok(time),
            _ if self.unit.is_none() && Time::from_decimal(&decimal, TimeUnit::Ns).is_some() => {
                let error = Error::new(format!("{} is too large for seconds", quoted(text)));
                Err(error.settled_by(Choice::TimeUnit, ["ms", "us", "ns"]))
            }
            _ => Err(no_time(text)),
        }
    }

    fn with_point<'a>(&mut self, text: &'a [u8]) -> Result<Cow<'a, [u8]>, Error> {
        let could_be_thousands =
            |mark| (5..=7).contains(&text.len()) && text[0] != b'0' && text[text.len() - 4] == mark;
        let has_comma = text.contains(&b',');
        self.seen_comma |= has_comma;
        self.seen_possible_thousands |= could_be_thousands(b'.');
        let marks = || text.iter().filter(|byte| b",.".contains(byte)).count();
        let refuse = |problem| Error::new(format!("{} {problem}", quoted(text)));
        if self.decimal_comma && text.contains(&b'.') {
            Err(refuse("has a point, but the comma is said to be decimal"))
        } else if (self.seen_comma && self.seen_possible_thousands) || (has_comma && marks() > 1) {
            Err(refuse("is ambiguous, as the log has both commas and points in numbers: remove thousands separators"))
        } else if could_be_thousands(b',') && !self.decimal_comma {
            let error = refuse("is ambiguous: remove thousands separators, unless the comma is decimal");
            Err(error.settled_by(Choice::DecimalComma, [""; 0]))
        } else if has_comma {
            Ok(text.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect())
        } else {
            Ok(text.into())
        }
    }
}

fn no_time(text: &[u8]) -> Error {
    let example = "2025-01-31T12:00:00Z";
    Error::new(format!("the time must be a number of seconds or a date such as {example}, not {}", quoted(text)))
}
