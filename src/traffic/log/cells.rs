//! The text of a time or a cost.

use std::borrow::Cow;

use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::problems::quoted;
use super::{LogOptions, TimeUnit};
use crate::core::{Exact, Positive};

const BILLION: u64 = 1_000_000_000;
/// As seconds since 1970 this is the year 5138, and as milliseconds 1973.
const SUSPECT_SECONDS: u128 = 100_000_000_000;

/// An instant, in units of 10^-18 seconds. A double would lose the nanoseconds of a time since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Time(i128);

impl Time {
    /// The seconds since an earlier time.
    pub fn since(self, earlier: Self) -> Exact {
        let billion = u128::from(BILLION);
        let span = self.0.abs_diff(earlier.0);
        let (nanos, finer) = (span / billion, (span % billion) as u64);
        let coarse = match u64::try_from(nanos) {
            Ok(nanos) => Exact::from_nanos(nanos),
            Err(_) => &Exact::ratio((nanos / billion) as u64, 1) + &Exact::from_nanos((nanos % billion) as u64),
        };
        if finer == 0 { coarse } else { &coarse + &(&Exact::from_nanos(finer) * &Exact::from_nanos(1)) }
    }

    /// Reads a decimal such as `-1.5e3`, of under 10^18 seconds.
    fn from_decimal(text: &str, unit: TimeUnit) -> Option<Self> {
        let (digits, exponent) = match text.bytes().position(|byte| byte | 0x20 == b'e') {
            Some(at) => (&text[..at], text[at + 1..].parse::<i16>().ok()?),
            None => (text, 0),
        };
        let unsigned = digits.strip_prefix(['-', '+']).unwrap_or(digits);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let mut places_left = whole.len() as i64 + i64::from(exponent) + 18 - 3 * unit as i64;
        let mut value = 0i128;
        for byte in whole.bytes().chain(fraction.bytes()) {
            let digit = char::from(byte).to_digit(10)?;
            if places_left > 0 {
                value = (value < 10i128.pow(36)).then(|| value * 10 + i128::from(digit))?;
                places_left -= 1;
            }
        }
        let value = value.checked_mul(10i128.checked_pow(places_left.max(0) as u32)?)?;
        (value < 10i128.pow(36) && whole.len() + fraction.len() > 0).then_some(Self(if digits.starts_with('-') {
            -value
        } else {
            value
        }))
    }

    /// Reads RFC 3339, or that with no offset.
    fn from_date(text: &str) -> Option<(Self, Style)> {
        // Databases set the offset apart: `12:00:00 UTC`, `12:00:00 +0100`.
        let text: Cow<'_, str> = match text.rsplit_once(' ') {
            Some((clock, "UTC" | "GMT" | "Z")) => format!("{clock}Z").into(),
            Some((clock, offset)) if offset.starts_with(['+', '-']) => format!("{clock}{offset}").into(),
            _ => text.into(),
        };
        let pieces = Pieces::parse(text.as_bytes()).ok()?;
        let offset = pieces.to_numeric_offset();
        let instant = offset.unwrap_or(Offset::UTC).to_timestamp(pieces.date().to_datetime(pieces.time()?)).ok()?;
        let style = if offset.is_some() { Style::Date } else { Style::LocalDate };
        Some((Self(instant.as_nanosecond() * i128::from(BILLION)), style))
    }
}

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

/// Reads the cells of one log, and refuses what could mean two things.
pub(super) struct Cells {
    unit: Option<TimeUnit>,
    decimal_comma: bool,
    style: Option<Style>,
}

impl Cells {
    pub fn new(options: &LogOptions) -> Self {
        Self { unit: options.time_unit, decimal_comma: options.decimal_comma, style: None }
    }

    /// Takes the unit from the name of the time column, unless one was chosen.
    pub fn name_unit(&mut self, name: &str) {
        self.unit = self.unit.or(super::names::unit_in(name));
    }

    pub fn describe_times(&self) -> &'static str {
        match self.style {
            Some(Style::Date) => "dates",
            Some(Style::LocalDate) => "dates taken as UTC",
            _ => ["seconds", "milliseconds", "microseconds", "nanoseconds"][self.unit.map_or(0, |unit| unit as usize)],
        }
    }

    pub fn time(&mut self, text: &str) -> Result<Time, String> {
        let (time, style) = if text.as_bytes().get(4) == Some(&b'-') && text.contains(':') {
            Time::from_date(text).ok_or_else(|| no_time(text))?
        } else {
            (self.number_as_time(text)?, Style::Number)
        };
        match *self.style.get_or_insert(style) {
            first if first == style => Ok(time),
            first => Err(format!("{} is {}, but the first time is {}", quoted(text), style.name(), first.name())),
        }
    }

    /// The cost, unless the cell is empty.
    pub fn cost(&self, text: &str) -> Result<Option<Positive>, String> {
        if text.is_empty() {
            return Ok(None);
        }
        let cost = self.with_point(text)?.parse().ok().and_then(Positive::new);
        cost.map(Some).ok_or_else(|| format!("the cost must be a number above 0, not {}", quoted(text)))
    }

    fn number_as_time(&self, text: &str) -> Result<Time, String> {
        let decimal = self.with_point(text)?;
        let time = Time::from_decimal(&decimal, self.unit.unwrap_or(TimeUnit::S));
        let suspect = match time {
            Some(time) => time.0.unsigned_abs() >= SUSPECT_SECONDS * u128::from(BILLION * BILLION),
            None => Time::from_decimal(&decimal, TimeUnit::Ns).is_some(),
        };
        if suspect && self.unit.is_none() {
            return Err(format!(
                "{} is too large for seconds; give the unit with --time-unit ms, us or ns",
                quoted(text)
            ));
        }
        time.ok_or_else(|| no_time(text))
    }

    fn with_point<'a>(&self, text: &'a str) -> Result<Cow<'a, str>, String> {
        if self.decimal_comma && text.contains('.') {
            return Err(format!("{} has a point, but --decimal-comma is given", quoted(text)));
        }
        let Some((whole, fraction)) = text.split_once(',') else { return Ok(text.into()) };
        let could_be_thousands = whole.len() <= 3 && !whole.starts_with('0') && fraction.len() == 3;
        if fraction.contains([',', '.']) || whole.contains('.') || (could_be_thousands && !self.decimal_comma) {
            return Err(format!(
                "{} is ambiguous: remove thousands separators, or give --decimal-comma if the comma is decimal",
                quoted(text)
            ));
        }
        Ok(format!("{whole}.{fraction}").into())
    }
}

fn no_time(text: &str) -> String {
    format!("the time must be a number of seconds or a date such as 2025-01-31T12:00:00Z, not {}", quoted(text))
}

/// Whether a cell is a number, a date or a time of day in any spelling, and so no name of a column.
pub(super) fn is_value(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '.']).starts_with(|first: char| first.is_ascii_digit())
        && cell.chars().all(|character| !character.is_alphabetic() || "eEtTzZUCGMAP".contains(character))
}
