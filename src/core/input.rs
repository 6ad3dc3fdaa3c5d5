//! The five inputs, in types that cannot hold a bad one.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::number::Number;

macro_rules! checked_double {
    ($(#[$doc:meta])* $name:ident, $range:literal, $in_range:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
        #[serde(try_from = "f64", into = "Number")]
        pub struct $name(f64);

        impl $name {
            #[doc = concat!("The number, if it is finite and ", $range, ".")]
            #[inline]
            pub fn new(value: f64) -> Option<Self> {
                // Adding zero turns -0 into 0.
                (value.is_finite() && $in_range(value)).then_some(Self(value + 0.0))
            }

            /// The double.
            #[inline]
            pub const fn get(self) -> f64 {
                self.0
            }
        }

        impl TryFrom<f64> for $name {
            type Error = String;
            #[inline]
            fn try_from(value: f64) -> Result<Self, String> {
                Self::new(value).ok_or_else(|| {
                    let wanted = if value.is_finite() { $range } else { "a finite number" };
                    format!("must be {wanted}, not {}", Number(value))
                })
            }
        }

        impl From<$name> for Number {
            fn from(value: $name) -> Self {
                Self(value.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Number(self.0).fmt(f)
            }
        }
    };
}

checked_double! {
    /// A finite double above 0.
    Positive, "above 0", |value| value > 0.0
}
checked_double! {
    /// A finite double that is 0 or more, and never -0.
    NonNegative, "0 or more", |value| value >= 0.0
}

impl From<Positive> for NonNegative {
    #[inline]
    fn from(value: Positive) -> Self {
        Self(value.0)
    }
}

/// A valid input. [`Input::from_json`] reads one as users write it; the derived `Deserialize` is for files of ours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// The most tokens that the bucket holds.
    pub capacity: Positive,
    /// Tokens a second; 0 is a frozen bucket.
    pub refill_rate: NonNegative,
    /// The balance before the interval. Above `capacity` is accepted, and capped.
    pub tokens: NonNegative,
    /// Seconds since the last update.
    pub elapsed: NonNegative,
    /// The cost of this request.
    pub request_count: Positive,
}

impl Input {
    /// Checks five doubles, and names the first bad one.
    pub fn new(
        capacity: f64,
        refill_rate: f64,
        tokens: f64,
        elapsed: f64,
        request_count: f64,
    ) -> Result<Self, InvalidInput> {
        let values = [capacity, refill_rate, tokens, elapsed, request_count];
        Self::from_fields(|field| Ok(values[field as usize]))
    }

    /// Reads and checks the fields in order. `read` gives a number, or says what is wrong with the field.
    #[inline]
    pub(super) fn from_fields(read: impl Fn(Field) -> Result<f64, (Flaw, String)>) -> Result<Self, InvalidInput> {
        fn checked<T: TryFrom<f64, Error = String>>(
            field: Field,
            value: Result<f64, (Flaw, String)>,
        ) -> Result<T, InvalidInput> {
            let flaw = |number: f64| match number {
                0.0 => Flaw::Zero,
                _ if number.is_finite() => Flaw::Negative,
                _ => Flaw::NotFinite,
            };
            value.and_then(|number| T::try_from(number).map_err(|problem| (flaw(number), problem))).map_err(
                |(flaw, problem)| InvalidInput { field: Some(field), message: format!("{field} {problem}"), flaw },
            )
        }
        Ok(Self {
            capacity: checked(Field::Capacity, read(Field::Capacity))?,
            refill_rate: checked(Field::RefillRate, read(Field::RefillRate))?,
            tokens: checked(Field::Tokens, read(Field::Tokens))?,
            elapsed: checked(Field::Elapsed, read(Field::Elapsed))?,
            request_count: checked(Field::RequestCount, read(Field::RequestCount))?,
        })
    }

    /// The five doubles, in the order of [`Field::ALL`].
    pub fn values(&self) -> [f64; 5] {
        [self.capacity.0, self.refill_rate.0, self.tokens.0, self.elapsed.0, self.request_count.0]
    }
}

/// One of the five inputs.
#[allow(missing_docs, reason = "each is described on `Input`")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Capacity,
    RefillRate,
    Tokens,
    Elapsed,
    RequestCount,
}

impl Field {
    /// All five, in the order in which they are checked.
    pub const ALL: [Self; 5] = [Self::Capacity, Self::RefillRate, Self::Tokens, Self::Elapsed, Self::RequestCount];

    /// Its key in JSON.
    pub const fn name(self) -> &'static str {
        ["capacity", "refill_rate", "tokens", "elapsed", "request_count"][self as usize]
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Why an input was refused. Serializes as `{"error":"invalid_input","field":...,"message":...}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "error", rename = "invalid_input")]
#[error("{message}")]
pub struct InvalidInput {
    /// The first bad field, or `None` if the body is no JSON object.
    pub field: Option<Field>,
    /// What is wrong, for people.
    pub message: String,
    #[serde(skip)]
    pub(crate) flaw: Flaw,
}

/// The kinds of [`InvalidInput`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    NoObject,
    Missing,
    GivenTwice,
    NotFinite,
    Text,
    Null,
    Boolean,
    Nested,
    Negative,
    Zero,
}

impl InvalidInput {
    /// The refusal of a body that is no JSON object.
    pub(crate) fn no_object(message: String) -> Self {
        Self { field: None, message, flaw: Flaw::NoObject }
    }
}
