//! The least capacity that admits all of one key's requests.
//!
//! While nothing is denied, how far a bucket is below full does not depend on its capacity. So the least capacity is
//! the furthest below full that it ever gets, and one pass finds it.

use super::request::{Moment, Request};
use crate::core::Exact;

/// A request's time and line.
type Place = (Exact, Option<u64>);

#[derive(Clone)]
pub(super) struct Gauge {
    below_full: Exact,
    last_full: Place,
    pub furthest: Exact,
    busiest: [Place; 2],
}

impl Gauge {
    const NOWHERE: Place = (Exact::ZERO, None);
    pub const EMPTY: Self =
        Self { below_full: Exact::ZERO, last_full: Self::NOWHERE, furthest: Exact::ZERO, busiest: [Self::NOWHERE; 2] };

    #[inline(always)]
    pub fn add(&mut self, request: &Request, gap: &Exact, rate: &Exact) {
        let still_owed = self.below_full.saturating_sub(&(gap * rate));
        if still_owed.is_zero() {
            self.last_full = (request.at.clone(), request.line);
        }
        self.below_full = &still_owed + &request.cost;
        if self.below_full > self.furthest {
            self.furthest = self.below_full.clone();
            self.busiest = [self.last_full.clone(), (request.at.clone(), request.line)];
        }
    }

    /// The ends of the stretch that takes that least bucket from full to empty.
    pub fn busiest(&self) -> [Moment; 2] {
        self.busiest.each_ref().map(|(at, line)| Moment { at_s: at.down(), line: *line })
    }
}
