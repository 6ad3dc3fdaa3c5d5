//! The model's way with callers that wait: each is denied, sleeps for its wait, and is then charged.

use super::model::Model;
use super::state::{Queue, SECOND, Stage, State};
use crate::core::{Action, Answer};
use crate::corpus::{Suite, Trace};

#[derive(Clone, Copy)]
struct Waiter {
    index: usize,
    arrives: f64,
    cost: f64,
    cancel_at: f64,
}

impl Model {
    /// Each waiter's answer, with the state that it left.
    pub(super) fn serve_waiters(&self, trace: &Trace, suite: Suite) -> Vec<(Answer, State)> {
        let mut b = self.new_bucket(trace);
        let queue = if suite == Suite::Queue { b.queue } else { Queue::InOrder };
        let waiters = trace.steps().enumerate().filter_map(|(index, step)| {
            let Action::Acquire { cost, cancel_at } = step.action else { return None };
            let cancel_at = cancel_at.filter(|_| queue != Queue::IgnoresCancel).map_or(f64::INFINITY, |at| at.0 as f64);
            Some(Waiter { index, arrives: step.at_ns as f64, cost: cost.get(), cancel_at })
        });
        let mut waiting: std::collections::VecDeque<_> = waiters.collect();
        let (mut served, mut clock) = (vec![(Answer::default(), b); waiting.len()], 0.0);
        while let Some(mut waiter) = waiting.pop_front() {
            if queue == Queue::SmallestFirst {
                let due = self.serve(&mut b.clone(), waiter, waiter.arrives.max(clock)).0;
                if let Some(place) = waiting.iter().position(|other| other.arrives < due && other.cost < waiter.cost) {
                    let smaller = waiting.remove(place).unwrap_or(waiter);
                    waiting.push_front(std::mem::replace(&mut waiter, smaller));
                }
            }
            let (left_at, was_served) = match queue {
                Queue::WakesTogether if waiter.arrives < clock => (clock, clock <= waiter.cancel_at),
                Queue::NeverWakes if waiter.arrives < clock => (clock, false),
                _ if waiter.cancel_at < clock => (clock, false),
                _ => self.serve(&mut b, waiter, waiter.arrives.max(clock)),
            };
            clock = left_at;
            served[waiter.index] = (Answer { granted_ns: was_served.then_some(left_at), ..Answer::default() }, b);
        }
        served
    }

    /// When the waiter leaves, and whether it was served.
    fn serve(&self, b: &mut State, waiter: Waiter, began: f64) -> (f64, bool) {
        if self.take(b, began, waiter.cost, None).allowed == Some(true) {
            return (began, true);
        }
        self.after(Stage::Sleep, b);
        // A sleep that never ends is cut at a century.
        let sleep = if b.wait.is_nan() { 0.0 } else { b.wait.clamp(0.0, 3e9) };
        let woke = began + (sleep * SECOND).ceil();
        let is_served = woke <= waiter.cancel_at;
        self.refill(b, woke.min(waiter.cancel_at), waiter.cost);
        // Counted from when the tokens were due: with a coarse clock, some of them are not there yet.
        b.left = b.available - if is_served { b.cost } else { 0.0 };
        self.after(if is_served { Stage::Wake } else { Stage::Cancel }, b);
        (b.tokens, b.stamp) = (b.left, b.next_stamp);
        b.written = b.written.map(|(first, _)| (first, b.now));
        (woke.min(waiter.cancel_at), is_served)
    }
}
