//! What a correct limiter's log is held to.

use crate::core::{NonNegative, Period, Positive, Quota, Rate, Traits};
use crate::grade::{Grader, Start, Strictness, Terms};

/// Most limiters read the clock to the millisecond, whatever their log does.
pub(super) const CLOCK_TICK_NS: u64 = 1_000_000;
/// nginx cuts its rate, and each refill, to this part of a request.
const THOUSANDTH: f64 = 1e-3;

/// What is not known of a log's limiter, whatever its quota.
#[derive(Clone, Copy)]
pub(super) struct Leeway {
    /// A decision lies between its row's time and this much later. Rounding down, rounding to the nearest and jitter
    /// differ only by a shift that all rows share, which no bucket can see.
    pub window_ns: u64,
    pub is_nginx: bool,
}

/// A quota as the most generous, or the meanest, of correct limiters keeps it.
pub(super) struct Extreme {
    quota: Quota,
    traits: Traits,
    pub rate: f64,
}

impl Extreme {
    fn new(capacity: Positive, rate: f64, tick_ns: u64) -> Self {
        let refill_rate = Rate { count: NonNegative::new(rate).expect("a rate is finite"), period: Period::whole(1) };
        let traits = Traits { clock_resolution_ns: Some(tick_ns), ..Traits::default() };
        Self { quota: Quota { capacity, refill_rate }, traits, rate }
    }

    /// For a bucket that held anything from nothing to its capacity when the log began.
    pub fn grader(&self) -> Grader<'_> {
        Grader::new(self.quota, Terms { start: Start::Unknown, ..Terms::new(&self.traits, Strictness::Tolerant) })
    }

    pub fn tick_ns(&self) -> u64 {
        self.traits.clock_resolution_ns.unwrap_or(0)
    }

    #[inline]
    pub fn refill(&self, nanos: u64) -> f64 {
        self.rate * 1e-9 * nanos as f64
    }
}

pub(super) struct Rules {
    pub capacity: f64,
    pub window_ns: u64,
    pub generous: Extreme,
    pub mean: Extreme,
}

impl Rules {
    pub fn new(capacity: Positive, rate: f64, Leeway { window_ns, is_nginx }: Leeway) -> Self {
        let mean = if is_nginx && rate >= THOUSANDTH {
            // Each admission may lose a thousandth. There is one for each token refilled, and a burst besides.
            let slowed = (rate / THOUSANDTH + 1e-6).floor() * THOUSANDTH * (1.0 - THOUSANDTH);
            let burst_loss_ns = (capacity.get() * THOUSANDTH / slowed * 1e9) as u64;
            Extreme::new(capacity, slowed, CLOCK_TICK_NS.saturating_add(burst_loss_ns))
        } else {
            Extreme::new(capacity, rate, CLOCK_TICK_NS)
        };
        Self { capacity: capacity.get(), window_ns, generous: Extreme::new(capacity, rate, CLOCK_TICK_NS), mean }
    }

    /// After a rest this long, a bucket is surely full.
    pub fn forget_after_ns(&self) -> u64 {
        let filling_ns = (1.01 * self.capacity / self.mean.rate * 1e9) as u64;
        filling_ns.saturating_add(self.mean.tick_ns()).saturating_add(2 * self.window_ns + CLOCK_TICK_NS)
    }
}
