//! A key or an argument, with placeholders such as `{capacity}`.

use serde::Deserialize;

use super::call::Call;
use super::formula::Formula;
use super::quantity::Quantity;
use crate::text::excerpt;

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Key,
    Number(Formula),
}

/// Text with placeholders.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Template(Vec<Part>);

impl TryFrom<toml::Value> for Template {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value {
            toml::Value::String(text) => Self::parse(&text),
            toml::Value::Integer(_) | toml::Value::Float(_) => Ok(Self(vec![Part::Text(value.to_string())])),
            other => Err(format!("a key or an argument is a string or a number, not a {}", other.type_str())),
        }
    }
}

impl Template {
    /// Only the innermost braces make a placeholder, so that `{{key}}` is a hash tag and JSON needs no escapes.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for (open, _) in text.match_indices('{') {
            let rest = &text[open + 1..];
            let (inside, after) = rest.split_at(rest.find(['{', '}', '"']).unwrap_or(rest.len()));
            if !inside.contains(char::is_alphabetic) {
                continue;
            }
            let part = match inside.trim() {
                name if name.eq_ignore_ascii_case("key") => Ok(Part::Key),
                formula => Formula::parse(formula).map(Part::Number),
            };
            let close = open + inside.len() + 2;
            match (part, after.starts_with('}')) {
                (Ok(_), false) => return Err(format!("`{{{}` lacks its closing brace", excerpt(inside))),
                (Err(_), false) => continue,
                (Err(_), true) if text[..open].ends_with('{') && after.starts_with("}}") => {
                    parts.push(Part::Text(format!("{}{inside}", &text[done..open])));
                }
                (part, true) => parts.extend([Part::Text(text[done..open].to_owned()), part?]),
            }
            done = close;
        }
        parts.push(Part::Text(text[done..].to_owned()));
        parts.retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
        Ok(Self(parts))
    }

    pub fn quantities(&self) -> impl Iterator<Item = Quantity> {
        let formulas = self.0.iter().filter_map(|part| if let Part::Number(it) = part { Some(it) } else { None });
        formulas.flat_map(Formula::quantities)
    }

    pub fn has_key(&self) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Key))
    }

    /// Appends its text for `call`, or says why the call cannot be expressed.
    pub fn write(&self, call: &Call<'_>, out: &mut Vec<u8>) -> Result<(), String> {
        for part in &self.0 {
            match part {
                Part::Text(text) => out.extend_from_slice(text.as_bytes()),
                Part::Key => out.extend_from_slice(call.key.unwrap_or("bucket").as_bytes()),
                Part::Number(formula) => formula.write(call, out)?,
            }
        }
        Ok(())
    }

    /// Its text for a call that can be expressed.
    pub fn text(&self, call: &Call<'_>) -> String {
        let mut text = Vec::new();
        self.write(call, &mut text).map_or_else(|why| why, |()| String::from_utf8_lossy(&text).into_owned())
    }
}
