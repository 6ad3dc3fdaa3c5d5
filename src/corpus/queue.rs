//! Grading waiters that overlap. They are shown to the grader in the order in which they were served, as if one caller
//! had made all the calls. What is left to check here is cancelling, and that none is starved.

use super::trace::Trace;
use crate::core::{Action, Answer, Nanos, Seconds, Tokens};
use crate::grade::{Bounds, Grader, Observation, Span, Terms};

const NEVER: Seconds = Seconds(f64::INFINITY);

struct Waiter<'a> {
    observation: Observation<'a>,
    cost: Tokens,
    arrived: Seconds,
    /// When it was served, or else cancelled, or else never.
    left: Seconds,
    cancelled: bool,
    /// Whether the limiter may still hold its tokens, though it was cancelled.
    unreturned: bool,
    /// What later arrivals have taken while it waited, and when that came to more than the capacity.
    overtaken_by: Tokens,
    starved_at: Seconds,
}

/// The bounds of each waiter, in the order of the steps.
pub(super) fn bounds(trace: &Trace, answers: &[Answer], terms: Terms<'_>) -> Vec<Bounds> {
    let mut grader = Grader::new(trace.quota, terms);
    let waiters = trace.steps().zip(answers).map(|(step, answer)| Waiter::new(Nanos(step.at_ns), step.action, answer));
    let mut waiters: Vec<_> = waiters.collect();
    let mut order: Vec<_> = (0..waiters.len()).collect();
    let place = |index: usize| (waiters[index].left.0, waiters[index].cancelled);
    order.sort_by(|&one, &other| place(one).partial_cmp(&place(other)).unwrap_or(std::cmp::Ordering::Equal));
    let (mut all, capacity) = (vec![Bounds::ANY; waiters.len()], Tokens(trace.quota.capacity.get() * (1.0 + 1e-9)));
    for (done, &index) in order.iter().enumerate() {
        let Waiter { observation, cost, arrived, left, cancelled, starved_at, .. } = waiters[index];
        let still_waiting: Vec<_> =
            order[done + 1..].iter().copied().filter(|&other| waiters[other].arrived <= left).collect();
        let granted = if cancelled {
            // A limiter that reserves cannot move up those behind, so it may keep the tokens of one in the middle.
            let is_followed = still_waiting.iter().any(|&other| other > index)
                || waiters[index..].iter().any(|other| other.unreturned);
            let was_alone = still_waiting.is_empty() && waiters.iter().all(|other| !other.unreturned);
            waiters[index].unreturned = is_followed;
            let due = grader.clone().observe(Observation { answer: &Answer::default(), ..observation }).granted;
            // Those behind it may have had to wait until now.
            if is_followed {
                grader.observe(Observation {
                    at: Span::point(Nanos((left.0 * 1e9) as u64)),
                    answer: &Answer::default(),
                    ..observation
                });
            }
            if was_alone && due.high < left { due } else { Span::point(NEVER) }
        } else {
            for ahead in waiters[..index].iter_mut().filter(|ahead| ahead.unreturned) {
                grader.may_have_kept(ahead.cost);
                ahead.unreturned = false;
            }
            for other in still_waiting {
                waiters[other].see_served(arrived, cost, left, capacity);
            }
            grader.observe(observation).granted
        };
        all[index].granted =
            if terms.traits.fair && starved_at < left { Span { low: arrived, high: starved_at } } else { granted };
    }
    all
}

impl<'a> Waiter<'a> {
    fn new(at: Nanos, action: Action, answer: &'a Answer) -> Self {
        let served = answer.granted_ns.map_or(NEVER, |nanos| Seconds(nanos / 1e9));
        let cancel_at =
            if let Action::Acquire { cancel_at: Some(at), .. } = action { at.since(Nanos(0)) } else { NEVER };
        Self {
            observation: Observation { at: Span::point(at), action, answer },
            cost: Tokens(action.cost().map_or(0.0, |cost| cost.get())),
            arrived: at.since(Nanos(0)),
            left: served.min(cancel_at),
            cancelled: cancel_at < served,
            unreturned: false,
            overtaken_by: Tokens::ZERO,
            starved_at: NEVER,
        }
    }

    fn see_served(&mut self, arrived: Seconds, cost: Tokens, at: Seconds, capacity: Tokens) {
        if arrived > self.arrived {
            self.overtaken_by = self.overtaken_by + cost;
            if self.overtaken_by > capacity {
                self.starved_at = self.starved_at.min(at);
            }
        }
    }
}
