//! The expired key that may be behind a wrong step.

use std::fmt;

use redis::Value;

use super::journal::Event;
use crate::core::{Action, Nanos, Number};
use crate::corpus::Trace;
use crate::drivers::redis::value::text;
use crate::text::excerpt;

/// A key that expired. Steps count from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Expiry {
    pub key: String,
    /// The first step that found it gone, or with no lifetime the step that deleted it.
    pub step: usize,
    /// The step that gave it the TTL which ran out.
    pub set_at_step: usize,
    /// That TTL; 0 if it was 0 or less.
    pub lifetime: Nanos,
    /// When it ran out, from the start of the case.
    pub at: Nanos,
    /// What the bucket should have held at `step`, and its capacity.
    pub balance: f64,
    pub capacity: f64,
}

impl Expiry {
    /// The latest expiry that bears on the step `failing`: of a key among that step's `words`, and either just before
    /// it or while the bucket was not yet full. Each event comes with its step.
    pub(crate) fn find(trace: &Trace, events: &[(usize, &Event)], failing: usize, words: &[&Value]) -> Option<Self> {
        let balances: Vec<_> = trace.play().take(failing + 1).collect();
        events.iter().enumerate().rev().find_map(|(index, &(step, event))| {
            let Event::Expiry { key, ms, at_once } = event else { return None };
            let exact =
                balances.get(step).filter(|exact| exact.step.action.cost().is_some() && words.contains(&key))?;
            let (balance, capacity) =
                (if *at_once { &exact.left } else { &exact.balance }.down(), exact.quota.capacity.get());
            // What a call deletes is the next one's loss.
            let felt_at = step + usize::from(*at_once && !matches!(exact.step.action, Action::Race { .. }));
            if felt_at > failing || (felt_at < failing && balance >= capacity) {
                return None;
            }
            let set = events[..index].iter().rev().find_map(|&(step, event)| match event {
                Event::Deadline { ms: given, set_at_ms, .. } if given == ms && !at_once => Some((step, *set_at_ms)),
                _ => None,
            });
            let (set_at_step, set_at_ms) = set.unwrap_or((step, *ms));
            Some(Self {
                key: text(key)?.into_owned(),
                step,
                set_at_step,
                lifetime: Nanos((ms - set_at_ms) * 1_000_000),
                at: Nanos(ms.saturating_sub(trace.epoch_s * 1000) * 1_000_000),
                balance,
                capacity,
            })
        })
    }

    /// Whether the bucket was not yet full, so that its caller gained tokens.
    pub fn is_early(&self) -> bool {
        self.balance < self.capacity
    }
}

impl fmt::Display for Expiry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (step, set_at_step) = (self.step + 1, self.set_at_step + 1);
        write!(f, "Key \"{}\" had expired ", excerpt(&self.key))?;
        match self.lifetime {
            Nanos(0) => write!(f, "at step {step}: the TTL it got there was 0 or less, which deletes a key at once.")?,
            ttl => write!(f, "before step {step}: its TTL ran out at {}. Step {set_at_step} gave it {ttl}.", self.at)?,
        }
        if self.is_early() {
            let (balance, capacity) = (Number(self.balance), Number(self.capacity));
            write!(f, "\nThe bucket was not full at that step: it should have held {balance} of {capacity} tokens.")?;
        }
        Ok(())
    }
}
