//! The `[reply]` table: what a raw reply says.

use std::borrow::Cow;

use redis::Value;
use serde::Deserialize;

use super::call::Call;
use crate::core::{Answer, Output, Positive};
use crate::drivers::redis::value::{self, Place, number, show, text};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    #[serde(default)]
    json: bool,
    split: Option<String>,
    pub denial_error: Option<String>,
    allowed: Test,
    can_satisfy: Option<Test>,
    tokens_available: Option<Tokens>,
    tokens_remaining: Option<Tokens>,
    tokens_consumed: Option<Tokens>,
    deficit: Option<Tokens>,
    wait_seconds: Option<Wait>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number, a string, true or false")]
enum Literal {
    Truth(bool),
    Number(f64),
    Word(String),
}

impl Literal {
    fn matches(&self, value: &Value) -> bool {
        match self {
            Self::Truth(wanted) => truth(value) == Some(*wanted),
            Self::Number(wanted) => number(value) == Some(*wanted),
            Self::Word(word) => match value {
                Value::Int(whole) => word.parse() == Ok(*whole),
                _ => text(value).is_some_and(|text| text == *word),
            },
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

/// A yes or a no. Every comparison that is given must hold.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { at = 0, eq = 1 }")]
struct Test {
    #[serde(default)]
    at: Place,
    eq: Option<Literal>,
    ne: Option<Literal>,
    ge: Option<f64>,
    gt: Option<f64>,
    le: Option<f64>,
    lt: Option<f64>,
    /// What nil, or an array that ends too soon, stands for.
    nil: Option<bool>,
}

impl Test {
    fn read(&self, output: Output, reply: &Value) -> Result<bool, String> {
        let value = match (self.at.find(reply), self.nil) {
            (None | Some(Value::Nil), Some(truth)) => return Ok(truth),
            (None, None) => return Err(missing(output)),
            (Some(Value::Array(_)), _) => return Err(format!("`{output}` is an array: say which item with `at`")),
            (Some(value), _) => value,
        };
        let order = |bound: Option<f64>, holds: fn(&f64, &f64) -> bool| {
            bound.map(|bound| number(value).is_some_and(|number| holds(&number, &bound)))
        };
        let comparisons = [
            self.eq.as_ref().map(|literal| literal.matches(value)),
            self.ne.as_ref().map(|literal| !literal.matches(value)),
            order(self.ge, f64::ge),
            order(self.gt, f64::gt),
            order(self.le, f64::le),
            order(self.lt, f64::lt),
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

/// The requests for which a value means something.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum When {
    Always,
    Allowed,
    Denied,
    /// Denied, but not for ever.
    Satisfiable,
}

impl When {
    fn covers(self, allowed: bool, call: &Call<'_>) -> bool {
        match self {
            Self::Always => true,
            Self::Allowed => allowed,
            Self::Denied => !allowed,
            Self::Satisfiable => !allowed && call.is_satisfiable(),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { at = 1 }")]
struct Tokens {
    #[serde(default)]
    at: Place,
    when: Option<When>,
    per_token: Option<Positive>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Unit {
    #[default]
    S = 1_000_000_000,
    Ms = 1_000_000,
    Us = 1_000,
    Ns = 1,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { at = 2, unit = \"ms\" }")]
struct Wait {
    #[serde(default)]
    at: Place,
    when: Option<When>,
    #[serde(default)]
    unit: Unit,
    #[serde(default)]
    absolute: bool,
    #[serde(default)]
    negated: bool,
    never: Option<Literal>,
}

impl Wait {
    fn read(&self, reply: &Value, allowed: bool, call: &Call<'_>, answer: &mut Answer) -> Result<(), String> {
        if !self.when.unwrap_or(When::Denied).covers(allowed, call) {
            return Ok(());
        }
        let value = self.at.find(reply).unwrap_or(&Value::Nil);
        if let Some(never) = self.never.as_ref().filter(|_| !allowed) {
            answer.can_satisfy = answer.can_satisfy.or(Some(!never.matches(value)));
        }
        if answer.can_satisfy == Some(false) {
            return Ok(());
        }
        let Some(units) = optional_number(Output::WaitSeconds, value)? else { return Ok(()) };
        let units = if self.negated { -units } else { units };
        let unit_ns = self.unit as u64;
        let (start, rest_ns) = if self.absolute { (call.now_ns / unit_ns, call.now_ns % unit_ns) } else { (0, 0) };
        let seconds = (units - start as f64) / (1e9 / unit_ns as f64) - rest_ns as f64 / 1e9;
        // An infinity that became an integer is the least or the greatest one, depending on the processor.
        let is_a_promise = seconds > 0.0 && units < i64::MAX as f64;
        answer.wait_seconds = (is_a_promise || allowed || call.is_satisfiable()).then_some(seconds);
        Ok(())
    }
}

fn optional_number(output: Output, value: &Value) -> Result<Option<f64>, String> {
    match number(value) {
        None if *value != Value::Nil && text(value).is_none_or(|text| !text.is_empty()) => {
            Err(not_a_number(output, value))
        }
        number => Ok(number),
    }
}

fn not_a_number(output: Output, value: &Value) -> String {
    format!("`{output}` is {}, which is not a number", show(value))
}

pub fn missing(output: Output) -> String {
    format!("the reply has nothing where the binding looks for `{output}`; `at` counts from 0")
}

impl Reading {
    pub fn validate(&self) -> Result<(), String> {
        if self.json && self.split.is_some() {
            return Err("a reply is read by `json` or by `split`, not both".to_owned());
        }
        let texts = [("split", &self.split), ("denial_error", &self.denial_error)];
        let empty = texts.into_iter().find(|(_, text)| text.as_deref() == Some(""));
        empty.map_or(Ok(()), |(name, _)| Err(format!("`{name}` cannot be empty")))
    }

    /// The reply, with the text that packs several values taken apart.
    pub fn unpack<'a>(&self, reply: &'a Value) -> Result<Cow<'a, Value>, String> {
        Ok(match (text(reply), &self.split) {
            (Some(text), _) if self.json => Cow::Owned(value::from_json(
                serde_json::from_str(&text).map_err(|error| format!("the reply is not JSON ({error})"))?,
            )),
            (Some(text), Some(separator)) => {
                Cow::Owned(Value::Array(text.split(separator).map(|part| Value::BulkString(part.into())).collect()))
            }
            _ => Cow::Borrowed(reply),
        })
    }

    pub fn read(&self, reply: &Value, call: &Call<'_>) -> Result<Answer, String> {
        if let Some(error) = value::error(reply) {
            let is_denial = self.denial_error.as_ref().is_some_and(|denial| error.contains(denial));
            return if is_denial { Ok(false.into()) } else { Err(format!("the script returned {}", show(reply))) };
        }
        let reply = &*self.unpack(reply)?;
        let allowed = self.allowed.read(Output::Allowed, reply)?;
        let [tokens_available, tokens_remaining, tokens_consumed, deficit] = self.amounts().map(|(output, tokens)| {
            let meant = tokens.filter(|tokens| tokens.when.is_none_or(|when| when.covers(allowed, call)));
            let Some(tokens) = meant else { return Ok::<_, String>(None) };
            let units = optional_number(output, tokens.at.find(reply).unwrap_or(&Value::Nil))?;
            Ok(units.map(|units| units / tokens.per_token.map_or(1.0, |per_token| per_token.get())))
        });
        let can_satisfy = self.can_satisfy.as_ref().filter(|_| !allowed);
        let mut answer = Answer {
            tokens_available: tokens_available?,
            tokens_remaining: tokens_remaining?,
            tokens_consumed: tokens_consumed?,
            deficit: deficit?,
            can_satisfy: can_satisfy.map(|test| test.read(Output::CanSatisfy, reply)).transpose()?,
            ..allowed.into()
        };
        if let Some(wait) = &self.wait_seconds {
            wait.read(reply, allowed, call, &mut answer)?;
        }
        Ok(answer)
    }

    fn amounts(&self) -> [(Output, Option<&Tokens>); 4] {
        [
            (Output::TokensAvailable, self.tokens_available.as_ref()),
            (Output::TokensRemaining, self.tokens_remaining.as_ref()),
            (Output::TokensConsumed, self.tokens_consumed.as_ref()),
            (Output::Deficit, self.deficit.as_ref()),
        ]
    }

    /// Where each number that it reads is.
    pub fn places(&self) -> impl Iterator<Item = (Output, &Place)> {
        let amounts = self.amounts().into_iter().filter_map(|(output, tokens)| Some((output, &tokens?.at)));
        amounts.chain(self.wait_seconds.iter().map(|wait| (Output::WaitSeconds, &wait.at)))
    }

    pub fn wait_unit_ns(&self) -> Option<u64> {
        self.wait_seconds.as_ref().map(|wait| wait.unit as u64)
    }
}
