//! Values that stay on one line inside pretty-printed JSON.

use std::io;

use serde::ser::Error;
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use serde_json::value::RawValue;

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        writer.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(writer, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}

pub(super) fn raw(value: &impl Serialize) -> Box<RawValue> {
    let mut text = Vec::new();
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut text, Spaced)).expect("goldens are plain data");
    serde_json::from_slice(&text).expect("serde_json reads what it wrote")
}

pub(super) fn one_line<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    raw(value).serialize(serializer)
}

pub(super) fn line_each<S: Serializer>(values: &Option<Vec<impl Serialize>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(values.as_ref().ok_or_else(|| S::Error::custom("no lines"))?.iter().map(raw))
}
