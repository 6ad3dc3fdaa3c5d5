//! Conditions by row and column.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Table {
    pub(super) title: &'static str,
    note: &'static str,
    pub(super) columns: Vec<&'static str>,
    pub(super) rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub(super) struct Row {
    pub(super) label: &'static str,
    /// The places of the cases that meet each condition, or `None` where no case could.
    pub(super) cells: Vec<Option<Vec<usize>>>,
}

impl Table {
    pub(super) fn new(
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
    pub(super) fn mark(&mut self, (row, column): (usize, usize), place: usize) {
        let cell = self.rows[row].cells[column].get_or_insert_default();
        if cell.last() != Some(&place) {
            cell.push(place);
        }
    }
}
