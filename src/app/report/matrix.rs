//! Groups by implementations.

use std::collections::BTreeMap;

use crate::app::gate::Judgement;
use crate::run::{Counts, Status};

/// One group, with a cell for each implementation.
pub(super) struct Row<'a> {
    pub group: &'a str,
    pub cells: Vec<Counts>,
}

/// A row for each group, by name.
pub(super) fn matrix<'a>(judgement: &Judgement<'a>) -> Vec<Row<'a>> {
    let mut groups = BTreeMap::new();
    for (column, tested) in judgement.tested.iter().enumerate() {
        for graded in tested.results() {
            let cells =
                groups.entry(graded.case.group()).or_insert_with(|| vec![Counts::default(); judgement.tested.len()]);
            cells[column].add(tested.status(graded));
        }
    }
    groups.into_iter().map(|(group, cells)| Row { group, cells }).collect()
}

/// The status that a cell is shown with: its worst.
pub(super) fn worst(counts: Counts) -> Status {
    match counts {
        Counts { failed: 1.., .. } => Status::Failed,
        Counts { known_failures: 1.., .. } => Status::KnownFailure,
        Counts { passed: 1.., .. } => Status::Passed,
        _ => Status::Skipped,
    }
}

/// A cell as text: how many passed of those that ran.
pub(super) fn cell(counts: Counts) -> String {
    let share = format!("{}/{}", counts.passed, counts.passed + counts.failed + counts.known_failures);
    match worst(counts) {
        Status::Passed => share,
        Status::Failed => format!("{share} FAIL"),
        Status::KnownFailure => format!("{share} known"),
        Status::Skipped => "-".to_owned(),
    }
}
