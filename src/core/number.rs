//! Numbers as JSON text.

use std::fmt;

use serde::{Serialize, Serializer};

/// A double as the kit writes it: a whole number with no decimal point, anything else as its shortest decimal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f64);

impl Number {
    #[inline]
    fn whole(self) -> Option<i64> {
        let whole = self.0 as i64;
        (whole as f64 == self.0 && whole != i64::MAX).then_some(whole)
    }

    #[inline]
    fn with_text<T>(self, then: impl FnOnce(&str) -> T) -> T {
        match self.whole() {
            Some(whole) => then(itoa::Buffer::new().format(whole)),
            None => then(zmij::Buffer::new().format(self.0)),
        }
    }

    /// Appends its text.
    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        self.with_text(|text| out.extend_from_slice(text.as_bytes()));
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_text(|text| f.pad(text))
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.whole() {
            Some(whole) => serializer.serialize_i64(whole),
            None => serializer.serialize_f64(self.0),
        }
    }
}

/// Writes a double as a [`Number`], for `serialize_with`.
pub fn number<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    Number(*value).serialize(serializer)
}

/// `value` to so many significant digits, in the direction that `round` takes. 0 and infinity stay as they are.
pub fn round_to_digits(value: f64, digits: u8, round: fn(f64) -> f64) -> f64 {
    let exponent = value.log10().floor() + 1.0 - f64::from(digits);
    format!("{}e{exponent}", round(value / 10f64.powf(exponent))).parse().unwrap_or(value)
}
