//! The ways in which each field can be bad.

use super::Table;
use crate::core::{Field, Flaw, Input};
use crate::corpus::{Case, Content};

const KINDS: [(&str, Flaw); 9] = [
    ("Missing", Flaw::Missing),
    ("Given twice", Flaw::GivenTwice),
    ("Not finite", Flaw::NotFinite),
    ("Not a number, in a string", Flaw::Text),
    ("Null", Flaw::Null),
    ("A boolean", Flaw::Boolean),
    ("An array or object", Flaw::Nested),
    ("Negative", Flaw::Negative),
    ("Zero", Flaw::Zero),
];

pub(super) fn table() -> Table {
    let about = ("Invalid input", "What is wrong, by the field that the refusal must name.");
    let can_happen = |row: usize, column: usize| {
        KINDS[row].1 != Flaw::Zero || matches!(Field::ALL[column], Field::Capacity | Field::RequestCount)
    };
    Table::new(about, &KINDS.map(|(label, _)| label), &Field::ALL.map(Field::name), can_happen)
}

pub(super) fn cell(case: &Case) -> Option<(usize, usize)> {
    let Content::Validation(input, _) = &case.content else { return None };
    let refusal = Input::from_json(&input.body).err()?;
    let row = KINDS.iter().position(|&(_, flaw)| flaw == refusal.flaw)?;
    Some((row, refusal.field? as usize))
}
