//! Rows put in order of time.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::row::Row;
use super::time::Time;
use crate::traffic::Error;

/// How many rows a row may be out of place.
const WINDOW: usize = 100_000;

/// Holds rows back until no later one should come before them. Most come in order, and never touch the heap.
#[derive(Default)]
pub(super) struct InOrder {
    punctual: VecDeque<Row>,
    late: BinaryHeap<Reverse<Row>>,
    pub any_late: bool,
    first: Option<Time>,
    /// How many rows are earlier than the file's first.
    before_first: usize,
    last_sent: Option<(Time, u64)>,
}

impl InOrder {
    #[inline(always)]
    pub fn push(&mut self, row: Row) -> Result<(), Error> {
        if let Some((_, line)) = self.last_sent.filter(|&(time, _)| row.time < time) {
            let problem = format!("it is earlier than line {line}, and over {WINDOW} rows out of place; sort the log");
            return Err(Error::new(problem).on_line(row.line));
        }
        self.before_first += usize::from(row.time < *self.first.get_or_insert(row.time));
        if self.punctual.back().is_some_and(|latest| row.time < latest.time) {
            self.any_late = true;
            self.late.push(Reverse(row));
        } else {
            self.punctual.push_back(row);
        }
        Ok(())
    }

    /// A log with the newest row first is held whole.
    #[inline(always)]
    pub fn wants_more(&self) -> bool {
        self.punctual.len() + self.late.len() <= WINDOW || self.before_first > WINDOW / 2
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Row> {
        // A late row is before the last punctual one, so the queue outlasts the heap.
        let row = match (self.punctual.front()?, self.late.peek()) {
            (punctual, Some(Reverse(late))) if late < punctual => self.late.pop()?.0,
            _ => self.punctual.pop_front()?,
        };
        self.last_sent = Some((row.time, row.line));
        Some(row)
    }

    pub fn held(&self) -> impl Iterator<Item = &Row> {
        self.punctual.iter().chain(self.late.iter().map(|late| &late.0))
    }
}
