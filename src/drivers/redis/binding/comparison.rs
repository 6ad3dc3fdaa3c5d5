//! A yes or a no in a reply.

use redis::Value;
use serde::Deserialize;

use super::call::Call;
use super::template::Template;
use crate::core::Output;
use crate::drivers::redis::value::{Place, number, show, text};

/// What a value is compared with.
#[derive(Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum Literal {
    Truth(bool),
    Number(f64),
    Text(Template),
}

impl TryFrom<toml::Value> for Literal {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value {
            toml::Value::Boolean(truth) => Ok(Self::Truth(truth)),
            toml::Value::Integer(whole) => Ok(Self::Number(whole as f64)),
            toml::Value::Float(number) => Ok(Self::Number(number)),
            toml::Value::String(text) => Template::parse(&text).map(Self::Text),
            _ => Err("expected a number, a string, true or false".to_owned()),
        }
    }
}

impl Literal {
    pub fn matches(&self, value: &Value, call: &Call<'_>) -> bool {
        match self {
            Self::Truth(wanted) => truth(value) == Some(*wanted),
            Self::Text(word) if text(value).is_some_and(|text| text == word.text(call)) => true,
            _ => self.number(call).is_some_and(|wanted| number(value) == Some(wanted)),
        }
    }

    fn number(&self, call: &Call<'_>) -> Option<f64> {
        match self {
            Self::Truth(_) => None,
            Self::Number(number) => Some(*number),
            Self::Text(template) => template.text(call).parse().ok(),
        }
    }
}

/// Lua's false arrives as nil, and its true as 1.
fn truth(value: &Value) -> Option<bool> {
    match (value, text(value).as_deref()) {
        (Value::Int(1), _) | (_, Some("1" | "true")) => Some(true),
        (Value::Nil | Value::Int(0), _) | (_, Some("0" | "false")) => Some(false),
        _ => None,
    }
}

/// Every one that is given must hold.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { at = 0, eq = 1 }")]
pub struct Comparison {
    #[serde(default)]
    at: Place,
    eq: Option<Literal>,
    ne: Option<Literal>,
    ge: Option<Literal>,
    gt: Option<Literal>,
    le: Option<Literal>,
    lt: Option<Literal>,
    /// What nil, or an array that ends too soon, stands for.
    nil: Option<bool>,
}

impl Comparison {
    pub fn read(&self, output: Output, reply: &Value, call: &Call<'_>) -> Result<bool, String> {
        let value = match (self.at.find(reply), self.nil) {
            (None | Some(Value::Nil), Some(truth)) => return Ok(truth),
            (None, None) => return Err(missing(output)),
            (Some(Value::Array(_)), _) => return Err(format!("`{output}` is an array: say which item with `at`")),
            (Some(value), _) => value,
        };
        let order = |bound: &Option<Literal>, holds: fn(&f64, &f64) -> bool| {
            let Some(bound) = bound else { return Ok(None) };
            let bound = bound
                .number(call)
                .ok_or_else(|| format!("`{output}` is ordered against something that is not a number"))?;
            Ok::<_, String>(Some(number(value).is_some_and(|number| holds(&number, &bound))))
        };
        let comparisons = [
            self.eq.as_ref().map(|literal| literal.matches(value, call)),
            self.ne.as_ref().map(|literal| !literal.matches(value, call)),
            order(&self.ge, f64::ge)?,
            order(&self.gt, f64::gt)?,
            order(&self.le, f64::le)?,
            order(&self.lt, f64::lt)?,
        ];
        let wants_number = matches!(self.eq, Some(Literal::Number(_))) || comparisons[2..].iter().any(Option::is_some);
        if wants_number && *value != Value::Nil && number(value).is_none() {
            return Err(not_a_number(output, value));
        }
        let verdict = comparisons.into_iter().flatten().reduce(|all, this| all && this);
        verdict.or(self.nil.map(|truth| !truth)).or_else(|| truth(value)).ok_or_else(|| {
            format!("`{output}` is {}, neither 1 nor 0: say what means yes with `eq` or `ge`", show(value))
        })
    }
}

pub fn not_a_number(output: Output, value: &Value) -> String {
    format!("`{output}` is {}, which is not a number", show(value))
}

pub fn missing(output: Output) -> String {
    format!("the reply has nothing where the binding looks for `{output}`; `at` counts from 0")
}
