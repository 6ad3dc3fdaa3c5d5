//! Which cases meet which boundary conditions. It is worked out from their numbers and never from their tags, so a
//! condition that no case meets shows as a hole.

mod boundary;
mod moment;
mod refusal;
mod sequence;

use serde::Serialize;

use self::moment::Moment;
use crate::corpus::Case;

/// Conditions by row and column.
#[derive(Debug, Serialize)]
pub(super) struct Table {
    title: &'static str,
    note: &'static str,
    columns: Vec<&'static str>,
    rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
struct Row {
    label: &'static str,
    /// The places of the cases that meet each condition, or `None` where no case could.
    cells: Vec<Option<Vec<usize>>>,
}

impl Table {
    fn new(
        (title, note): (&'static str, &'static str),
        rows: &[&'static str],
        columns: &[&'static str],
        can_happen: impl Fn(usize, usize) -> bool,
    ) -> Self {
        let row = |(row, &label)| Row {
            label,
            cells: (0..columns.len()).map(|column| can_happen(row, column).then(Vec::new)).collect(),
        };
        Self { title, note, columns: columns.to_vec(), rows: rows.iter().enumerate().map(row).collect() }
    }

    /// Cases must be marked in order.
    fn mark(&mut self, (row, column): (usize, usize), place: usize) {
        let cell = self.rows[row].cells[column].get_or_insert_default();
        if cell.last() != Some(&place) {
            cell.push(place);
        }
    }
}

pub(super) fn tables(cases: &[Case]) -> Vec<Table> {
    let [mut steps, mut traces] = boundary::grids();
    let (mut numbers, mut sequences, mut refusals) = (boundary::numbers(), sequence::table(), refusal::table());
    for (place, case) in cases.iter().enumerate() {
        let (moments, is_trace) = (Moment::all_of(case), case.trace().is_some());
        if !case.is_exact_only() {
            let grid = if is_trace { &mut traces } else { &mut steps };
            moments.iter().for_each(|moment| grid.mark(boundary::cell(moment), place));
            sequence::rows_met(case).into_iter().for_each(|row| sequences.mark((row, 0), place));
        }
        boundary::numbers_met(&moments).for_each(|row| numbers.mark((row, is_trace.into()), place));
        if let Some(cell) = refusal::cell(case) {
            refusals.mark(cell, place);
        }
    }
    vec![steps, traces, numbers, sequences, refusals]
}

#[cfg(test)]
mod tests;
