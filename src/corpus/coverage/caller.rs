//! The callers of a waiting case.

use crate::core::{Action, Exact, Nanos};
use crate::corpus::{Played, Trace};

/// A caller of a waiting case, when callers are served in the order of their arrival.
pub struct Caller<'a> {
    pub played: Played<'a>,
    pub cost: Exact,
    pub cancel_at: Option<Nanos>,
    pub arrives: Nanos,
    /// When all those before it have left.
    pub turn: Nanos,
    /// When it is served, or else cancelled.
    pub leaves: Nanos,
    pub is_served: bool,
}

impl<'a> Caller<'a> {
    pub fn all_of(trace: &'a Trace) -> Vec<Self> {
        let mut free_at = Nanos(0);
        let caller = |played: Played<'a>| {
            let Action::Acquire { cost, cancel_at } = played.step.action else { return None };
            let (arrives, served) = (Nanos(played.step.at_ns), played.answer.granted_ns.map(|at| Nanos(at as u64)));
            let (turn, leaves) = (arrives.max(free_at), served.or(cancel_at)?);
            free_at = free_at.max(leaves);
            Some(Self { played, cost: cost.into(), cancel_at, arrives, turn, leaves, is_served: served.is_some() })
        };
        trace.play().filter_map(caller).collect()
    }

    pub(super) fn sleeps(&self) -> bool {
        self.is_served && self.played.balance < self.cost
    }

    pub(super) fn arrives_behind(&self, ahead: &Self) -> bool {
        self.arrives < ahead.leaves
    }
}
