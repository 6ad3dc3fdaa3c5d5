//! The least capacity that admits all of one key's requests.
//!
//! While nothing is denied, how far a bucket is below full does not depend on its capacity. So the least capacity is
//! the furthest below full that it ever gets, and one pass finds it.

use super::request::{Moment, Request};
use crate::core::{Exact, Rate};

const BILLION: u64 = 1_000_000_000;

pub(super) struct Refill {
    pub exact: Exact,
    /// What a nanosecond brings and what a token is, in a unit that makes both whole.
    whole: Option<(u64, u64)>,
}

impl Refill {
    pub fn new(rate: &Rate) -> Self {
        let whole =
            rate.exact().to_fraction().and_then(|(tokens, seconds)| Some((tokens, seconds.checked_mul(BILLION)?)));
        Self { exact: rate.exact(), whole }
    }
}

/// In integers while times are whole nanoseconds and costs whole tokens, which is several times as fast.
#[derive(Clone)]
pub(super) enum Gauge {
    Whole { track: Track<u64>, latest_ns: u64 },
    Fractional(Box<Track<Exact>>),
}

/// `T` holds both tokens and times. A place is a time and a line, or 0 for none.
#[derive(Clone)]
pub(super) struct Track<T> {
    below_full: T,
    last_full: (T, u64),
    furthest: T,
    busiest: [(T, u64); 2],
}

impl<T: Clone + Ord> Track<T> {
    #[inline(always)]
    fn record(&mut self, was_full: bool, below_full: T, place: (T, u64)) {
        if was_full {
            self.last_full = place.clone();
        }
        if below_full > self.furthest {
            self.furthest = below_full.clone();
            self.busiest = [self.last_full.clone(), place];
        }
        self.below_full = below_full;
    }
}

impl Gauge {
    pub const EMPTY: Self = Self::Whole {
        track: Track { below_full: 0, last_full: (0, 0), furthest: 0, busiest: [(0, 0); 2] },
        latest_ns: 0,
    };

    #[inline(always)]
    pub fn add(&mut self, request: &Request, gap: &Exact, refill: &Refill) {
        if let (Self::Whole { track, latest_ns }, Some((at_ns, cost)), Some((per_ns, per_token))) =
            (&mut *self, request.whole, refill.whole)
        {
            let still_owed = track.below_full.saturating_sub((at_ns - *latest_ns).saturating_mul(per_ns));
            if let Some(below_full) = cost.checked_mul(per_token).and_then(|cost| cost.checked_add(still_owed)) {
                *latest_ns = at_ns;
                return track.record(still_owed == 0, below_full, (at_ns, request.line.unwrap_or(0)));
            }
        }
        self.add_fraction(request, gap, refill);
    }

    fn add_fraction(&mut self, request: &Request, gap: &Exact, refill: &Refill) {
        if let Self::Whole { .. } = self {
            *self = Self::Fractional(Box::new(self.exact(refill)));
        }
        let Self::Fractional(track) = self else { return };
        let still_owed = track.below_full.saturating_sub(&(gap * &refill.exact));
        track.record(
            still_owed.is_zero(),
            &still_owed + &request.cost,
            (request.at.clone(), request.line.unwrap_or(0)),
        );
    }

    fn exact(&self, refill: &Refill) -> Track<Exact> {
        let tokens =
            |units| &Exact::from_nanos(units) / &Exact::ratio(refill.whole.map_or(1, |(_, token)| token / BILLION), 1);
        let place = |(at_ns, line)| (Exact::from_nanos(at_ns), line);
        match self {
            Self::Fractional(track) => (**track).clone(),
            Self::Whole { track, .. } => Track {
                below_full: tokens(track.below_full),
                last_full: place(track.last_full),
                furthest: tokens(track.furthest),
                busiest: track.busiest.map(place),
            },
        }
    }

    pub fn least_capacity(&self, refill: &Refill) -> Exact {
        self.exact(refill).furthest
    }

    /// The ends of the stretch that takes that least bucket from full to empty.
    pub fn busiest(&self, refill: &Refill) -> [Moment; 2] {
        self.exact(refill).busiest.map(|(at, line)| Moment { at_s: at.down(), line: (line > 0).then_some(line) })
    }
}
