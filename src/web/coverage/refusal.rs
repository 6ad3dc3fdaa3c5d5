//! The ways in which each field can be bad.

use super::Table;
use crate::core::{Field, Input};
use crate::corpus::{Case, Scenario};

/// Each kind, with the words by which the core's message tells it. The first kind that matches is the one.
const KINDS: [(&str, &[&str]); 9] = [
    ("Missing", &["is missing"]),
    ("Given twice", &["is given twice"]),
    ("Not finite", &["so large", "NaN", "Infinity"]),
    ("Not a number, in a string", &["not \"", "not a long string"]),
    ("Null", &["not null"]),
    ("A boolean", &["not true", "not false"]),
    ("An array or object", &["not an "]),
    ("Negative", &["not -"]),
    ("Zero", &["not 0"]),
];

pub(super) fn table() -> Table {
    let about = ("Invalid input", "What is wrong, by the field that the refusal must name.");
    let can_happen = |row: usize, column: usize| {
        KINDS[row].0 != "Zero" || matches!(Field::ALL[column], Field::Capacity | Field::RequestCount)
    };
    Table::new(about, &KINDS.map(|(label, _)| label), &Field::ALL.map(Field::name), can_happen)
}

pub(super) fn cell(case: &Case) -> Option<(usize, usize)> {
    let Scenario::Validation(input, _) = &case.scenario else { return None };
    let refusal = Input::from_json(&input.body).err()?;
    let row = KINDS.iter().position(|(_, signs)| signs.iter().any(|sign| refusal.message.contains(sign)))?;
    Some((row, refusal.field? as usize))
}
