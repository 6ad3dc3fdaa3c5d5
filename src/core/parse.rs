//! An input as users write it in JSON.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::input::{Field, Flaw, Input, InvalidInput};

impl Input {
    /// Reads one JSON object. A string that holds a number is that number, and unknown keys are ignored.
    ///
    /// ```
    /// use bucketproof::{Field, Input};
    ///
    /// let body = r#"{"capacity": "10", "refillRate": 2, "tokens": NaN}"#;
    /// let error = Input::from_json(body).unwrap_err();
    /// assert_eq!(error.field, Some(Field::RefillRate));
    /// assert_eq!(error.message, r#"refill_rate is missing; "refillRate" is given, but is not read"#);
    /// ```
    pub fn from_json(body: &str) -> Result<Self, InvalidInput> {
        let read =
            |text: &str| serde_json::from_str(text).map(|given: Given| Self::from_fields(|field| given.number(field)));
        read(body)
            .or_else(|error| read(&quote_bare_words(body)).map_err(|_| error))
            .unwrap_or_else(|error| Err(InvalidInput::no_object(format!("the input must be one JSON object: {error}"))))
    }
}

/// The values are kept as text, because `1e999` must name its field and not fail the whole body.
#[derive(Default)]
struct Given<'a> {
    values: [Option<&'a RawValue>; 5],
    twice: [bool; 5],
    unknown_keys: Vec<Cow<'a, str>>,
}

impl Given<'_> {
    #[inline]
    fn number(&self, field: Field) -> Result<f64, (Flaw, String)> {
        let Some(value) = self.values[field as usize] else {
            return Err((
                Flaw::Missing,
                match self.unknown_keys.iter().find(|key| is_near_miss(key, field)) {
                    Some(key) => format!("is missing; {key:?} is given, but is not read"),
                    None => "is missing".to_owned(),
                },
            ));
        };
        if self.twice[field as usize] {
            return Err((Flaw::GivenTwice, "is given twice".to_owned()));
        }
        let text = value.get();
        let (flaw, not) = match (text.parse().ok().or_else(|| number_in_string(text)), text.as_bytes()[0]) {
            (Some(number), _) if number.is_finite() => return Ok(number),
            (Some(_), _) => (Flaw::NotFinite, "one so large"),
            (_, b'[') => (Flaw::Nested, "an array"),
            (_, b'{') => (Flaw::Nested, "an object"),
            (_, b'n') => (Flaw::Null, text),
            (_, b't' | b'f') => (Flaw::Boolean, text),
            _ if text.len() > 40 => (Flaw::Text, "a long string"),
            _ if text.contains("NaN") || text.contains("Infinity") => (Flaw::NotFinite, text),
            _ => (Flaw::Text, text),
        };
        Err((flaw, format!("must be a finite number, not {not}")))
    }
}

fn number_in_string(json: &str) -> Option<f64> {
    let content: String = serde_json::from_str(json).ok()?;
    serde_json::from_str::<&RawValue>(&content).ok()?.get().parse().ok()
}

/// The same letters but for case and punctuation, one slip away, or a part of the name such as `rate`.
fn is_near_miss(key: &str, field: Field) -> bool {
    let letters =
        |text: &str| -> Vec<u8> { text.to_ascii_lowercase().bytes().filter(u8::is_ascii_alphabetic).collect() };
    let (key, name) = (letters(key), letters(field.name()));
    let same_start = key.iter().zip(&name).take_while(|(a, b)| a == b).count();
    let same_end = key.iter().rev().zip(name.iter().rev()).take_while(|(a, b)| a == b).count();
    let (shorter, longer) = (key.len().min(name.len()), key.len().max(name.len()));
    (4..=32).contains(&key.len()) && (same_start.max(same_end) == shorter || same_start + same_end + 2 >= longer)
}

/// Python writes `NaN` and `Infinity` bare, which is not JSON. In quotes they name their field like any bad value.
fn quote_bare_words(body: &str) -> String {
    let mut quoted = String::with_capacity(body.len());
    let (mut rest, mut in_string, mut escaped) = (body, false, false);
    while let Some(next) = rest.chars().next() {
        let word = ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| !in_string && rest.starts_with(word));
        match word {
            Some(word) => quoted.extend(["\"", word, "\""]),
            None => quoted.push(next),
        }
        in_string ^= next == '"' && !escaped;
        escaped = next == '\\' && !escaped;
        rest = &rest[word.map_or(next.len_utf8(), str::len)..];
    }
    quoted
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Given<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Given<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Key(key), value)) = map.next_entry()? {
            match Field::ALL.iter().position(|field| field.name() == key) {
                Some(index) => self.twice[index] = self.values[index].replace(value).is_some(),
                None => self.unknown_keys.push(key),
            }
        }
        Ok(self)
    }
}
