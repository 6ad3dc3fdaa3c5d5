//! The conditions that callers who wait can meet.

use super::Table;
use super::caller::Caller;
use crate::corpus::{Case, Suite};

/// A test of a caller, and of the next one if there is one.
type Condition = (&'static str, fn(&Caller<'_>, Option<&Caller<'_>>) -> bool);

/// The first this many of [`WAITING`] need only one caller at a time.
const ALONE: usize = 5;

const WAITING: [Condition; 11] = [
    ("Served at once", |caller, _| caller.is_served && caller.leaves == caller.arrives),
    ("Sleeps from an empty bucket", |caller, _| caller.sleeps() && caller.played.balance.is_zero()),
    ("Sleeps with part of its cost there", |caller, _| caller.sleeps() && !caller.played.balance.is_zero()),
    ("Sleeps for a request of the whole capacity", |caller, _| {
        caller.sleeps() && caller.cost == caller.played.quota.capacity.into()
    }),
    ("The bucket fills up again after a sleep", |caller, next| {
        caller.sleeps() && next.is_some_and(|next| next.played.balance == next.played.quota.capacity.into())
    }),
    ("Arrives later, while another waits", |caller, next| {
        next.is_some_and(|next| next.arrives_behind(caller) && next.arrives > caller.arrives)
    }),
    ("Waits behind a larger request", |caller, next| {
        next.is_some_and(|next| next.arrives_behind(caller) && next.cost < caller.cost)
    }),
    ("Cancelled at the head of the queue", |caller, _| !caller.is_served && caller.turn <= caller.leaves),
    ("Cancelled before its turn", |caller, _| !caller.is_served && caller.turn > caller.leaves),
    ("Cancelled with a caller behind it", |caller, next| {
        !caller.is_served && next.is_some_and(|next| next.arrives_behind(caller))
    }),
    ("Cancelled after it was served", |caller, _| caller.is_served && caller.cancel_at.is_some()),
];

pub(super) fn table() -> Table {
    let about = ("Waiting", "Calls that sleep until they are served: one caller at a time, or a queue of them.");
    Table::new(about, &WAITING.map(|(label, _)| label), &["acquire", "queue"], can_happen)
}

fn can_happen(row: usize, column: usize) -> bool {
    row < ALONE || column == 1
}

pub(super) fn cells_met(case: &Case) -> impl Iterator<Item = (usize, usize)> {
    let (callers, column) = (case.trace().map(Caller::all_of).unwrap_or_default(), (case.suite == Suite::Queue).into());
    let is_met = move |row: usize| (0..callers.len()).any(|at| WAITING[row].1(&callers[at], callers.get(at + 1)));
    (0..WAITING.len()).filter(move |&row| can_happen(row, column) && is_met(row)).map(move |row| (row, column))
}
