//! Finding things in a raw reply, and showing it.

use std::borrow::Cow;

use redis::Value;
use serde::Deserialize;

use crate::text::excerpt;

#[derive(Clone, Debug)]
enum Hop {
    /// From 0, or back from the end.
    Index(i64),
    Name(String),
}

/// The way to a part of a reply. With no hops, the reply itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Place(Vec<Hop>);

impl TryFrom<toml::Value> for Place {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let hop = |value| match value {
            toml::Value::Integer(index) => Ok(Hop::Index(index)),
            toml::Value::String(name) => Ok(name.parse().map_or(Hop::Name(name), Hop::Index)),
            _ => Err("`at` is a position from 0, a field's name, or a list of those"),
        };
        let hops = if let toml::Value::Array(hops) = value { hops } else { vec![value] };
        hops.into_iter().map(hop).collect::<Result<_, _>>().map(Self)
    }
}

impl Place {
    pub fn named(name: &str) -> Self {
        Self(vec![Hop::Name(name.to_owned())])
    }

    pub fn find<'a>(&self, reply: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(reply, |value, hop| match (value, hop) {
            (Value::Array(items), &Hop::Index(index)) => {
                items.get(usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok()?)
            }
            (Value::Array(items), Hop::Name(name)) => {
                items.chunks_exact(2).find(|pair| text(&pair[0]).is_some_and(|key| key == *name)).map(|pair| &pair[1])
            }
            // Some scripts answer with an array only when they have more to say.
            (scalar, Hop::Index(0)) => Some(scalar),
            _ => None,
        })
    }
}

pub(super) fn text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::BulkString(bytes) => Some(String::from_utf8_lossy(bytes)),
        Value::SimpleString(text) => Some(text.into()),
        Value::Okay => Some("OK".into()),
        _ => None,
    }
}

pub(super) fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(whole) => Some(*whole as f64),
        _ => text(value)?.trim().parse().ok(),
    }
}

pub(super) fn error(value: &Value) -> Option<String> {
    let Value::ServerError(error) = value else { return None };
    Some(format!("{} {}", error.code(), error.details().unwrap_or_default()).trim_end().to_owned())
}

/// JSON as the reply that holds the same: an object as names and values in turn, true as 1 and false as 0.
pub(super) fn from_json(json: serde_json::Value) -> Value {
    let string = |text: String| Value::BulkString(text.into_bytes());
    match json {
        serde_json::Value::Null => Value::Nil,
        serde_json::Value::Bool(truth) => Value::Int(truth.into()),
        serde_json::Value::Number(number) => string(number.to_string()),
        serde_json::Value::String(text) => string(text),
        serde_json::Value::Array(items) => Value::Array(items.into_iter().map(from_json).collect()),
        serde_json::Value::Object(fields) => {
            Value::Array(fields.into_iter().flat_map(|(name, value)| [string(name), from_json(value)]).collect())
        }
    }
}

/// On one short line, safe for a terminal.
pub(super) fn show(value: &Value) -> String {
    fn whole(value: &Value) -> String {
        match value {
            Value::Nil => "nil".to_owned(),
            Value::Int(whole) => whole.to_string(),
            Value::BulkString(bytes) => format!("{:?}", String::from_utf8_lossy(bytes)),
            Value::Array(items) => format!("[{}]", items.iter().map(whole).collect::<Vec<_>>().join(", ")),
            Value::Set(items) => whole(&Value::Array(items.clone())),
            Value::Map(fields) => whole(&Value::Array(fields.iter().cloned().flat_map(<[_; 2]>::from).collect())),
            Value::Double(number) => number.to_string(),
            Value::Boolean(truth) => truth.to_string(),
            Value::ServerError(_) => format!("(error) {}", error(value).unwrap_or_default()),
            other => text(other).map_or_else(|| format!("{other:?}"), Cow::into_owned),
        }
    }
    excerpt(&whole(value))
}
