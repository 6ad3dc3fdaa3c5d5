//! A bug as one quantity put through one wrong operation, whose number is fitted to the answers.

use std::ops::RangeInclusive;

use super::numbers::{amount, duration, to_digits, tokens};
use super::state::{Stage, State, ceil_to, floor_to};
use crate::core::Output;

/// Puts a quantity of the state through the operation that it is given.
pub(super) type Bent = fn(&mut State, &dyn Fn(f64) -> f64);

/// Something that every limiter works out.
#[derive(Debug)]
pub(super) struct Quantity {
    pub id: &'static str,
    /// What a sentence calls it.
    pub name: &'static str,
    pub unit: Unit,
    pub fix: &'static str,
    /// The one output that it bears on, if it leaves the balance alone.
    pub shows_in: Option<Output>,
    pub operations: &'static [&'static [Operation]],
    /// The ways in which a limiter may use it, each as the places where it does.
    pub uses: &'static [&'static [(Stage, Bent)]],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Tokens,
    Seconds,
    PerSecond,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation {
    Times,
    /// And then rounded to a whole number.
    TimesRoundedUp,
    TimesRoundedDown,
    Plus,
    Is,
    AtMost,
    AtLeast,
    NoneBelow,
    RoundedDown,
    RoundedUp,
    Rounded,
    Modulo,
    Negated,
    /// Another quantity, with its name, stands in its place.
    Becomes(&'static str, fn(&State) -> f64),
}

/// Where an operation's number is looked for.
pub(super) enum Search {
    /// The answers move one way as the number grows, so the range can be halved.
    Within(RangeInclusive<f64>),
    /// They jump about, so each is tried, the roundest first.
    Among(Vec<f64>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bend {
    pub operation: Operation,
    pub number: f64,
}

impl Bend {
    pub fn apply(self, place: Bent, state: &mut State) {
        use Operation::*;
        let number = if let Becomes(_, other) = self.operation { other(state) } else { self.number };
        place(state, &|value| match self.operation {
            Times => value * number,
            TimesRoundedUp => ceil_to(value * number, 1.0),
            TimesRoundedDown => floor_to(value * number, 1.0),
            Plus => value + number,
            Is | Becomes(..) => number,
            AtMost => value.min(number),
            AtLeast => value.max(number),
            NoneBelow => value * f64::from(value >= number),
            RoundedDown => floor_to(value, number),
            RoundedUp => ceil_to(value, number),
            Rounded => floor_to(value + number / 2.0, number),
            Modulo => value % number,
            Negated => -value,
        });
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Distortion {
    pub quantity: &'static Quantity,
    pub places: &'static [(Stage, Bent)],
    pub bend: Bend,
    /// The least and the most of the numbers that fit as well, where the answers leave it loose.
    pub leeway: Option<[f64; 2]>,
}

impl Distortion {
    pub fn with(self, number: f64) -> Self {
        Self { bend: Bend { number, ..self.bend }, ..self }
    }

    pub fn takes_a_number(&self) -> bool {
        !matches!(self.bend.operation, Operation::Negated | Operation::Becomes(..))
    }

    pub fn search(&self) -> Search {
        use Operation::*;
        let round = |digits: i32, powers: RangeInclusive<i32>| {
            let leads = (10i32.pow(digits as u32 - 1)..10i32.pow(digits as u32)).filter(|lead| lead % 10 != 0);
            leads.flat_map(move |lead| {
                powers.clone().map(move |power| to_digits(f64::from(lead) * 10f64.powi(power + 1 - digits), digits))
            })
        };
        let wraps = [16, 31, 32].into_iter().flat_map(|bits| [1.0, 1e3, 1e6, 1e9].map(|per| 2f64.powi(bits) / per));
        Search::Among(match (self.bend.operation, self.quantity.unit) {
            (Times | TimesRoundedUp | TimesRoundedDown | AtMost | AtLeast | NoneBelow, _) => {
                return Search::Within(1e-10..=1e10);
            }
            (Plus | Is, _) => return Search::Within(-1e10..=1e10),
            (Negated | Becomes(..), _) => vec![0.0],
            (Modulo, Unit::Seconds) => wraps.chain([86_400.0]).chain(round(1, 0..=4)).chain(round(2, 1..=3)).collect(),
            (Modulo, _) => [7, 8, 15, 16, 31, 32].map(|bits| 2f64.powi(bits)).into(),
            (_, Unit::Seconds) => round(1, -4..=1).chain([1e-5, 1e-6]).chain(round(2, -2..=0)).collect(),
            _ => round(1, -2..=0).chain([1e-3, 5e-3, 1e-4, 1e-5, 1e-6, 10.0, 0.25, 0.125, 0.0625]).collect(),
        })
    }

    /// The fault of the catalogue that this is, if it is one with a number in it.
    pub fn fault_id(&self) -> Option<&'static str> {
        use Operation::*;
        let Bend { operation, number } = self.bend;
        let grows = if matches!(operation, Plus) { number > 0.0 } else { number > 1.0 };
        Some(match (self.quantity.id, operation) {
            ("rate", Times) if grows => "rate-too-fast",
            ("rate", Times) => "rate-too-slow",
            ("cap", Plus | Times) if grows => "cap-too-high",
            ("elapsed", AtMost) => "elapsed-capped",
            ("elapsed", NoneBelow) => "short-gaps-ignored",
            ("needed", Plus) if (-0.5..0.0).contains(&number) => "epsilon-too-wide",
            ("stored-balance", Rounded) if number < 0.5 => "balance-stored-rounded",
            ("sleep", Times | Plus) if grows => "sleep-too-long",
            ("sleep", Times | Plus) => "sleep-too-short",
            ("lifetime", Is) => "lifetime-fixed",
            ("lifetime", _) => "lifetime-too-short",
            ("first-lifetime", _) => "lifetime-not-renewed",
            ("frozen-lifetime", _) => "frozen-bucket-expires",
            _ => return None,
        })
    }

    /// Whether some number would make it this fault.
    pub fn may_be(&self, fault_id: &str) -> bool {
        [-0.1, 0.1, 2.0].into_iter().any(|number| self.with(number).fault_id() == Some(fault_id))
    }

    /// Its own id, and what it does, such as `the wait is multiplied by about 0.91`.
    pub fn name(&self) -> (String, String) {
        use Operation::*;
        let number = self.bend.number;
        let sized = |number| match self.quantity.unit {
            Unit::Tokens => tokens(number),
            Unit::Seconds => duration(number),
            Unit::PerSecond => tokens(number) + " a second",
        };
        let (size, factor) = (sized(number), format!("multiplied by about {}", factor(number)));
        let (id, what) = match self.bend.operation {
            Times => ("scaled", factor),
            TimesRoundedUp => ("scaled", factor + " and rounded up"),
            TimesRoundedDown => ("scaled", factor + " and rounded down"),
            Plus if number > 0.0 => ("offset", format!("too high by about {size}")),
            Plus => ("offset", format!("too low by about {}", sized(-number))),
            Is if number == 0.0 => ("constant", "always 0".to_owned()),
            Is => ("constant", format!("always about {size}")),
            AtMost => ("capped", format!("capped at about {size}")),
            AtLeast => ("raised", format!("raised to at least about {size}")),
            NoneBelow => ("dropped", format!("taken as 0 when it is under about {size}")),
            RoundedDown => ("rounded", format!("rounded down to a multiple of {size}")),
            RoundedUp => ("rounded", format!("rounded up to a multiple of {size}")),
            Rounded => ("rounded", format!("rounded to the nearest multiple of {size}")),
            Modulo => ("wraps", format!("wrapped round to 0 at {size}")),
            Negated => ("negated", "given the wrong sign".to_owned()),
            Becomes(other, _) => ("replaced", format!("replaced by {other}")),
        };
        let is_factor = matches!(self.bend.operation, Times | TimesRoundedUp | TimesRoundedDown);
        let leeway = self.leeway.map(|ends| ends.map(|end| if is_factor { amount(end) } else { sized(end.abs()) }));
        let leeway = leeway.map(|[least, most]| format!("; anything from {least} to {most} fits")).unwrap_or_default();
        (format!("{}-{id}", self.quantity.id), format!("{} is {what}{leeway}", self.quantity.name))
    }
}

/// With enough digits to tell it from 1.
fn factor(number: f64) -> String {
    if (number - 1.0).abs() < 0.01 {
        (to_digits(1.0 + to_digits(number - 1.0, 2), 12)).to_string()
    } else {
        amount(number)
    }
}
