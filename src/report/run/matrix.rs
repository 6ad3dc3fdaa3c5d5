//! Groups by implementations.

use std::collections::HashMap;

use crate::gate::{Counts, Outcome, Status};

/// One group, with a cell for each implementation.
pub(super) struct Row<'a> {
    pub group: &'a str,
    pub cells: Vec<Counts>,
}

/// A row for each group, in the order of the corpus.
pub(super) fn matrix<'a>(outcome: &Outcome<'a>) -> Vec<Row<'a>> {
    let mut groups = Vec::new();
    let mut statuses: HashMap<_, Vec<Vec<Status>>> = HashMap::new();
    for (column, tested) in outcome.tested.iter().enumerate() {
        for graded in tested.results() {
            let cells = statuses.entry(graded.case.group()).or_insert_with(|| {
                groups.push(graded.case.group());
                vec![Vec::new(); outcome.tested.len()]
            });
            cells[column].push(tested.status(graded));
        }
    }
    let cells = |group| statuses[group].iter().map(|cell| cell.iter().copied().collect()).collect();
    groups.into_iter().map(|group| Row { group, cells: cells(group) }).collect()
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
