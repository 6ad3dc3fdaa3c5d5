//! Rows put in order of time, in bounded memory.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::cells::Time;
use super::fractions::Fractions;
use crate::core::Positive;
use crate::traffic::Error;
use crate::traffic::request::Request;

/// How many rows a row may be out of place.
const WINDOW: usize = 100_000;

/// Rows of one instant keep the order of the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Row {
    time: Time,
    line: u64,
    cost_bits: u64,
}

impl Row {
    pub fn new(time: Time, cost: Option<Positive>, line: u64) -> Self {
        Self { time, line, cost_bits: cost.map_or(1.0, Positive::get).to_bits() }
    }
}

/// Holds rows back until no later one should come before them. Most come in order, and never touch the heap.
pub(super) struct InOrder<F> {
    punctual: VecDeque<Row>,
    late: BinaryHeap<Reverse<Row>>,
    any_late: bool,
    origin: Option<Time>,
    last_sent: Option<Row>,
    fractions: Fractions,
    send: F,
}

impl<F: FnMut(Request)> InOrder<F> {
    pub fn new(send: F) -> Self {
        Self {
            punctual: VecDeque::new(),
            late: BinaryHeap::new(),
            any_late: false,
            origin: None,
            last_sent: None,
            fractions: Fractions::new(),
            send,
        }
    }

    pub fn push(&mut self, row: Row) -> Result<(), Error> {
        if let Some(sent) = self.last_sent.filter(|sent| row < *sent) {
            let problem = format!(
                "it is earlier than line {}, and over {WINDOW} rows out of place; sort the log, oldest first",
                sent.line
            );
            return Err(Error::on_line(row.line, problem));
        }
        if self.punctual.back().is_some_and(|latest| row < *latest) {
            self.any_late = true;
            self.late.push(Reverse(row));
        } else {
            self.punctual.push_back(row);
        }
        if self.punctual.len() + self.late.len() > WINDOW {
            self.send_earliest();
        }
        Ok(())
    }

    /// Sends the rest, and says whether any row was out of order.
    pub fn finish(mut self) -> bool {
        while self.send_earliest().is_some() {}
        self.any_late
    }

    fn send_earliest(&mut self) -> Option<()> {
        // A late row is before the last punctual one, so the queue outlasts the heap.
        let row = match (self.punctual.front()?, self.late.peek()) {
            (punctual, Some(Reverse(late))) if late < punctual => self.late.pop()?.0,
            _ => self.punctual.pop_front()?,
        };
        self.last_sent = Some(row);
        let at = row.time.since(*self.origin.get_or_insert(row.time));
        let cost = self.fractions.meaning(Positive::new(f64::from_bits(row.cost_bits))?);
        (self.send)(Request { at, cost, line: Some(row.line) });
        Some(())
    }
}
