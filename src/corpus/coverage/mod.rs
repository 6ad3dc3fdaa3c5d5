//! Which cases meet which boundary conditions. It is worked out from their numbers and never from their tags, so a
//! condition that no case meets shows as a hole.

mod boundary;
mod caller;
mod moment;
mod refusal;
mod sequence;
mod table;
mod waiting;

pub use self::caller::Caller;
use self::moment::Moment;
use self::table::Table;
use crate::corpus::Case;

pub fn tables(cases: &[Case]) -> Vec<Table> {
    let [mut steps, mut traces] = boundary::grids();
    let (mut numbers, mut sequences, mut refusals) = (boundary::numbers(), sequence::table(), refusal::table());
    let mut waiters = waiting::table();
    for (place, case) in cases.iter().enumerate() {
        if case.suite.waits() {
            waiting::cells_met(case).for_each(|cell| waiters.mark(cell, place));
            continue;
        }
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
    vec![steps, traces, numbers, sequences, waiters, refusals]
}

#[cfg(test)]
mod tests;
