//! What stands between a placeholder's braces, such as `capacity` or `max(1, 2 * fill_time_s):ceil`.

use std::io::Write;

use super::call::Call;
use super::quantity::Quantity;
use crate::core::Number;
use crate::text::excerpt;

const SYMBOLS: [char; 7] = ['+', '-', '*', '/', '(', ')', ','];
const MAX_FORMULA_BYTES: usize = 200;

#[derive(Clone, Debug)]
enum Expression {
    Quantity(Quantity),
    Pair(fn(f64, f64) -> f64, Box<[Self; 2]>),
}

type Operators = [(char, fn(f64, f64) -> f64); 2];
/// Those that bind least come first.
const OPERATORS: [Operators; 2] =
    [[('+', |a, b| a + b), ('-', |a, b| a - b)], [('*', |a, b| a * b), ('/', |a, b| a / b)]];

fn take(rest: &mut &str, symbol: char) -> bool {
    rest.trim_start().strip_prefix(symbol).map(|after| *rest = after).is_some()
}

impl Expression {
    /// Reads the start of `rest`, up to an operator that is not among `levels`.
    fn parse(rest: &mut &str, levels: &[Operators]) -> Result<Self, String> {
        let Some((operators, tighter)) = levels.split_first() else { return Self::operand(rest) };
        let mut left = Self::parse(rest, tighter)?;
        while let Some(&(_, apply)) = operators.iter().find(|(symbol, _)| take(rest, *symbol)) {
            left = Self::Pair(apply, Box::new([left, Self::parse(rest, tighter)?]));
        }
        Ok(left)
    }

    fn operand(rest: &mut &str) -> Result<Self, String> {
        let (word, after) = rest.split_at(rest.find(SYMBOLS).unwrap_or(rest.len()));
        *rest = after;
        if !take(rest, '(') {
            return Quantity::parse(word.trim()).map(Self::Quantity);
        }
        let choose: Option<fn(f64, f64) -> f64> = match word.trim() {
            "" => None,
            "min" => Some(f64::min),
            "max" => Some(f64::max),
            other => {
                return Err(format!(
                    "the only functions are min and max, not `{}`; round with `:ceil` or `:floor`",
                    excerpt(other)
                ));
            }
        };
        let mut inside = Self::parse(rest, &OPERATORS)?;
        while let Some(choose) = choose.filter(|_| take(rest, ',')) {
            inside = Self::Pair(choose, Box::new([inside, Self::parse(rest, &OPERATORS)?]));
        }
        if take(rest, ')') { Ok(inside) } else { Err("a `(` lacks its `)`".to_owned()) }
    }

    fn of(&self, call: &Call<'_>) -> f64 {
        match self {
            Self::Quantity(quantity) => quantity.of(call),
            Self::Pair(apply, pair) => apply(pair[0].of(call), pair[1].of(call)),
        }
    }

    fn quantities(&self) -> Vec<Quantity> {
        match self {
            Self::Quantity(quantity) => vec![*quantity],
            Self::Pair(_, pair) => pair.iter().flat_map(Self::quantities).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Whole {
    OrSkip,
    Up,
    Down,
}

#[derive(Clone, Debug)]
pub struct Formula {
    text: String,
    expression: Expression,
    whole: Option<Whole>,
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_FORMULA_BYTES {
            return Err(format!("a placeholder is over the limit of {MAX_FORMULA_BYTES} characters"));
        }
        let (mut rest, modifier) = text.split_once(':').map_or((text, None), |(sum, last)| (sum, Some(last.trim())));
        let expression = Expression::parse(&mut rest, &OPERATORS)?;
        if !rest.trim().is_empty() {
            return Err(format!("`{}` is out of place in `{}`", excerpt(rest.trim()), excerpt(text)));
        }
        let whole = match modifier {
            None => None,
            Some("int") => Some(Whole::OrSkip),
            Some("ceil") => Some(Whole::Up),
            Some("floor") => Some(Whole::Down),
            Some(other) => return Err(format!("`:{}` must be `:int`, `:ceil` or `:floor`", excerpt(other))),
        };
        Ok(Self { text: excerpt(text), expression, whole })
    }

    pub fn quantities(&self) -> Vec<Quantity> {
        self.expression.quantities()
    }

    /// Appends its value for `call`, or says why it has none.
    pub fn write(&self, call: &Call<'_>, out: &mut Vec<u8>) -> Result<(), String> {
        if let Expression::Quantity(Quantity::NowTicks(tick_ns)) = self.expression {
            // Nanoseconds since 1970 are too many for a double.
            out.extend_from_slice(itoa::Buffer::new().format(call.now_ns / tick_ns).as_bytes());
            return Ok(());
        }
        let value = self.expression.of(call) + 0.0;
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
