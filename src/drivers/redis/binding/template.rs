//! A key or an argument, with placeholders such as `{capacity}` and `{2 * fill_time_s:ceil}`.

use std::io::Write;

use serde::Deserialize;

use super::call::Call;
use crate::core::Number;
use crate::text::excerpt;
use crate::text::toml_file::nearest;

/// What a placeholder can name. A number in it is the units in a second, or for a rate the seconds in its unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Constant(f64),
    Capacity,
    Cost,
    Rate(f64),
    RefillTokens,
    RefillPeriod(f64),
    TokenInterval(f64),
    FillTime(f64),
    /// Nanos, with their fraction.
    Now,
    /// Whole ticks of this many nanoseconds.
    NowTicks(u64),
}

const NAMES: [(&str, Quantity); 26] = [
    ("capacity", Quantity::Capacity),
    ("request_count", Quantity::Cost),
    ("cost", Quantity::Cost),
    ("refill_rate", Quantity::Rate(1.0)),
    ("refill_per_ms", Quantity::Rate(1e-3)),
    ("refill_per_minute", Quantity::Rate(60.0)),
    ("refill_per_hour", Quantity::Rate(3600.0)),
    ("refill_per_day", Quantity::Rate(86_400.0)),
    ("refill_tokens", Quantity::RefillTokens),
    ("refill_period_s", Quantity::RefillPeriod(1.0)),
    ("refill_period_ms", Quantity::RefillPeriod(1e3)),
    ("refill_period_us", Quantity::RefillPeriod(1e6)),
    ("refill_period_ns", Quantity::RefillPeriod(1e9)),
    ("token_interval_s", Quantity::TokenInterval(1.0)),
    ("token_interval_ms", Quantity::TokenInterval(1e3)),
    ("token_interval_us", Quantity::TokenInterval(1e6)),
    ("token_interval_ns", Quantity::TokenInterval(1e9)),
    ("fill_time_s", Quantity::FillTime(1.0)),
    ("fill_time_ms", Quantity::FillTime(1e3)),
    ("fill_time_us", Quantity::FillTime(1e6)),
    ("fill_time_ns", Quantity::FillTime(1e9)),
    ("now", Quantity::Now),
    ("now_s", Quantity::NowTicks(1_000_000_000)),
    ("now_ms", Quantity::NowTicks(1_000_000)),
    ("now_us", Quantity::NowTicks(1_000)),
    ("now_ns", Quantity::NowTicks(1)),
];

impl Quantity {
    fn parse(word: &str) -> Result<Self, String> {
        let named = NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, quantity)| quantity);
        let constant = || word.parse().ok().filter(|number: &f64| number.is_finite()).map(Self::Constant);
        named.or_else(constant).ok_or_else(|| {
            let names = || ["key"].into_iter().chain(NAMES.map(|(name, _)| name));
            let guess = nearest(word, names()).map_or(".".to_owned(), |guess| format!("; did you mean `{guess}`?"));
            let valid = names().collect::<Vec<_>>().join(", ");
            format!(
                "unknown placeholder `{}`{guess} Double the braces to send it as text. Valid: {valid}",
                excerpt(word)
            )
        })
    }

    fn of(self, call: &Call<'_>) -> f64 {
        let (capacity, rate) = (call.quota.capacity.get(), call.quota.refill_rate);
        let (tokens, period_s) = (rate.tokens() as f64, rate.period_s() as f64);
        match self {
            Self::Constant(number) => number,
            Self::Capacity => capacity,
            Self::Cost => call.cost,
            Self::Rate(seconds) if seconds < 1.0 => tokens / (period_s / seconds),
            Self::Rate(seconds) => tokens * seconds / period_s,
            Self::RefillTokens => tokens,
            Self::RefillPeriod(units) => period_s * units,
            Self::TokenInterval(units) => period_s * units / tokens,
            Self::FillTime(units) => capacity * period_s * units / tokens,
            Self::Now => (call.now_ns / 1_000_000_000) as f64 + (call.now_ns % 1_000_000_000) as f64 / 1e9,
            Self::NowTicks(tick_ns) => (call.now_ns / tick_ns) as f64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Whole {
    OrSkip,
    Up,
    Down,
}

/// Quantities, each with the operator before it.
#[derive(Clone, Debug)]
struct Formula {
    text: String,
    operands: Vec<(char, Quantity)>,
    whole: Option<Whole>,
}

impl Formula {
    fn parse(text: &str) -> Result<Self, String> {
        const OPERATORS: [char; 4] = ['+', '-', '*', '/'];
        let (sum, modifier) = text.split_once(':').map_or((text, None), |(sum, last)| (sum, Some(last.trim())));
        let operators = "+".chars().chain(sum.chars().filter(|character| OPERATORS.contains(character)));
        let quantities = sum.split(OPERATORS).map(|word| Quantity::parse(word.trim()));
        let operands = operators.zip(quantities.collect::<Result<Vec<_>, _>>()?).collect();
        let whole = match modifier {
            None => None,
            Some("int") => Some(Whole::OrSkip),
            Some("ceil") => Some(Whole::Up),
            Some("floor") => Some(Whole::Down),
            Some(other) => return Err(format!("`:{}` must be `:int`, `:ceil` or `:floor`", excerpt(other))),
        };
        Ok(Self { text: excerpt(text), operands, whole })
    }

    fn write(&self, call: &Call<'_>, out: &mut Vec<u8>) -> Result<(), String> {
        if let [(_, Quantity::NowTicks(tick_ns))] = self.operands[..] {
            // Nanoseconds since 1970 are too many for a double.
            out.extend_from_slice(itoa::Buffer::new().format(call.now_ns / tick_ns).as_bytes());
            return Ok(());
        }
        let (sum, term) = self.operands.iter().fold((0.0, 0.0), |(sum, term), &(operator, quantity)| match operator {
            '+' => (sum + term, quantity.of(call)),
            '-' => (sum + term, -quantity.of(call)),
            '*' => (sum, term * quantity.of(call)),
            _ => (sum, term / quantity.of(call)),
        });
        let value: f64 = sum + term;
        if !value.is_finite() {
            return Err(format!("a frozen bucket has no {{{}}}", self.text));
        }
        let whole = match self.whole {
            None => {
                Number(value).write(out);
                return Ok(());
            }
            // 0.07 * 100 is whole, though not in doubles.
            Some(_) if (value - value.round()).abs() <= value.abs() * 2.0 * f64::EPSILON => value.round(),
            Some(Whole::OrSkip) => return Err(format!("a fractional value for {{{}}}", self.text)),
            Some(Whole::Up) => value.ceil(),
            Some(Whole::Down) => value.floor(),
        };
        write!(out, "{}", whole + 0.0).map_err(|error| error.to_string())
    }
}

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
    fn parse(text: &str) -> Result<Self, String> {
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
        formulas.flat_map(|formula| formula.operands.iter().map(|&(_, quantity)| quantity))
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
