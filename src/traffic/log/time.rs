//! A time as a log writes it.

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::options::TimeUnit;
use crate::core::Exact;

const BILLION: u64 = 1_000_000_000;
const PLACES: i64 = 18;
const POWERS_OF_TEN: [u64; 19] = {
    let (mut powers, mut zeros) = ([1; 19], 1);
    while zeros < powers.len() {
        (powers[zeros], zeros) = (powers[zeros - 1] * 10, zeros + 1);
    }
    powers
};

/// An instant, to 18 decimal places. A double would lose the nanoseconds of a time since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    pub seconds: i64,
    attoseconds: u64,
}

impl Time {
    #[inline]
    fn minus(self, other: Self) -> Self {
        let borrow = self.attoseconds < other.attoseconds;
        Self {
            seconds: self.seconds - other.seconds - i64::from(borrow),
            attoseconds: self.attoseconds + u64::from(borrow) * BILLION * BILLION - other.attoseconds,
        }
    }

    /// The whole nanoseconds since an earlier time, if that is under 584 years.
    #[inline]
    pub fn nanos_since(self, earlier: Self) -> Option<u64> {
        let span = self.minus(earlier);
        (span.seconds as u64).checked_mul(BILLION)?.checked_add(span.attoseconds / BILLION)
    }

    #[inline]
    pub(super) fn whole_nanos_since(self, earlier: Self) -> Option<u64> {
        self.nanos_since(earlier).filter(|_| self.minus(earlier).attoseconds.is_multiple_of(BILLION))
    }

    /// The seconds since an earlier time.
    pub fn since(self, earlier: Self) -> Exact {
        let Self { seconds, attoseconds } = self.minus(earlier);
        match self.whole_nanos_since(earlier) {
            Some(nanos) => Exact::from_nanos(nanos),
            None => &Exact::ratio(seconds as u64, 1) + &(&Exact::from_nanos(attoseconds) * &Exact::from_nanos(1)),
        }
    }

    pub fn nanos_into_minute(self) -> u64 {
        self.seconds.rem_euclid(60) as u64 * BILLION + self.attoseconds / BILLION
    }

    /// Reads a decimal such as `-1.5e3`, of under 10^18 seconds.
    #[inline(always)]
    pub(super) fn from_decimal(text: &[u8], unit: TimeUnit) -> Option<Self> {
        #[inline(always)]
        fn digits(text: &[u8]) -> (&[u8], &[u8]) {
            text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
        }
        let (whole, rest) = digits(if let [b'-' | b'+', unsigned @ ..] = text { unsigned } else { text });
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), digits);
        let exponent: i16 = match rest {
            _ if whole.len() + fraction.len() == 0 => return None,
            [] => 0,
            [b'e' | b'E', exponent @ ..] => str::from_utf8(exponent).ok()?.parse().ok()?,
            _ => return None,
        };
        // How many of the digits are whole seconds.
        let point = whole.len() as i64 + i64::from(exponent) - 3 * unit as i64;
        if point > PLACES {
            return None;
        }
        let seconds = number_between(whole, fraction, point - PLACES, point) as i64;
        let time = Self { seconds, attoseconds: number_between(whole, fraction, point, point + PLACES) };
        Some(if text[0] == b'-' { Self::default().minus(time) } else { time })
    }

    /// Reads RFC 3339 or an access log's `[31/Jan/2025:12:00:00 +0000]`, and says whether it has an offset.
    pub(super) fn from_date(text: &str) -> Option<(Self, bool)> {
        let text = text.trim_matches(['[', ']']);
        let clock = text.find(':')?;
        // The date library takes no more than nine decimals, and no space before the offset.
        let (date, rest) = text.split_at(text[clock..].find(['.', ',', ' ']).map_or(text.len(), |end| clock + end));
        let rest = rest.strip_prefix(['.', ',']).unwrap_or(rest);
        let (decimals, zone) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let zone = if matches!(zone.trim(), "UTC" | "GMT") { "Z" } else { zone.trim() };
        let tidy = if date.contains('/') {
            format!("{}{zone}", DateTime::strptime("%d/%b/%Y:%H:%M:%S", date).ok()?)
        } else {
            [date, zone].concat()
        };
        let pieces = Pieces::parse(&tidy).ok()?;
        let offset = pieces.to_numeric_offset();
        let instant = offset.unwrap_or(Offset::UTC).to_timestamp(pieces.date().to_datetime(pieces.time()?)).ok()?;
        let decimals = &decimals[..decimals.len().min(PLACES as usize)];
        let attoseconds = decimals.parse().unwrap_or(0) * POWERS_OF_TEN[PLACES as usize - decimals.len()];
        Some((Self { seconds: instant.as_second(), attoseconds }, offset.is_some()))
    }
}

/// The number that a decimal's digits spell from one place to another, with zeros beyond either end.
#[inline(always)]
fn number_between(whole: &[u8], fraction: &[u8], from: i64, to: i64) -> u64 {
    let (mut value, mut start) = (0, 0);
    for digits in [whole, fraction] {
        let index = |place: i64| (place - start).max(0).min(digits.len() as i64) as usize;
        for digit in &digits[index(from)..index(to)] {
            value = value * 10 + u64::from(digit - b'0');
        }
        start += digits.len() as i64;
    }
    value * POWERS_OF_TEN[(to - start).clamp(0, PLACES) as usize]
}
