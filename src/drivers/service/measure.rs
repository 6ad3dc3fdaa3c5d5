//! The quotas that fit a service's verdicts, found by grading them again at others.

use super::bursts::bursts;
use crate::core::{NonNegative, Period, Positive, Quota, Rate};
use crate::corpus::Recording;
use crate::drivers::QuotaRange;

/// A run must tell the stated rate from one that is off by this factor.
const RATE_FACTOR: f64 = 1.1;
/// The rates that are tried lie within this factor of the stated one.
const RATE_REACH: f64 = 1000.0;
/// Halvings of that range, which bring it down to 0.02%.
const HALVINGS: usize = 16;
/// A capacity that fits at this many tokens more is taken to have no upper end.
const CAPACITY_REACH: f64 = 65_536.0;

/// Whether a recording that passes would have failed with a token more and a token less, or else at a rate 10% higher
/// and 10% lower. If not, its timing was too loose to show anything.
pub(super) fn is_telling(recording: &Recording, stated: Quota) -> bool {
    let (capacity, rate) = (stated.capacity.get(), stated.refill_rate.per_second());
    let fails = |capacity, rate| quota(capacity, rate).is_none_or(|at| recording.wrong_verdict(at, |_| true).is_some());
    (fails(capacity + 1.0, rate) && fails(capacity - 1.0, rate))
        || (fails(capacity, rate * RATE_FACTOR) && fails(capacity, rate / RATE_FACTOR))
}

/// Whether no other capacity fits, and no rate that is 10% off.
pub(super) fn is_decisive(fits: &QuotaRange, stated: Quota) -> bool {
    let ([slowest, fastest], rate) = (fits.refill_rate, stated.refill_rate.per_second());
    fits.capacity == [stated.capacity.get(); 2] && slowest > rate / RATE_FACTOR && fastest < rate * RATE_FACTOR
}

/// `None` if no capacity near the stated one, or near the size of a burst, fits at any rate.
pub(super) fn measure(recordings: &[&Recording], stated: Quota) -> Option<QuotaRange> {
    let verdicts = Verdicts { recordings, rate: stated.refill_rate.per_second() };
    let (seed, rates) = likely_capacities(recordings, stated).find_map(|at| Some((at, verdicts.rates_at(at)?)))?;
    let [least, most] = [-1.0, 1.0].map(|direction| verdicts.furthest_capacity(seed, direction));
    let ends = [least, most.min(seed + CAPACITY_REACH)].into_iter().filter(|&end| end != seed);
    let refill_rate = ends
        .filter_map(|end| verdicts.rates_at(end))
        .fold(rates, |[slowest, fastest], [low, high]| [slowest.min(low), fastest.max(high)]);
    Some(QuotaRange { capacity: [least, most], refill_rate, stated: stated.refill_rate })
}

/// A first burst is the capacity, and the tokens that came while it lasted.
fn likely_capacities(recordings: &[&Recording], stated: Quota) -> impl Iterator<Item = f64> {
    let firsts: Vec<_> = recordings.iter().filter_map(|recording| bursts(recording).into_iter().next()).collect();
    let ends = [firsts.iter().min_by_key(|burst| burst.admitted), firsts.iter().max_by_key(|burst| burst.admitted)];
    let mut capacities = vec![stated.capacity.get()];
    for burst in ends.into_iter().flatten() {
        let earned = (burst.seconds * stated.refill_rate.per_second()).floor();
        for less in (0..6).map(f64::from).chain([earned - 1.0, earned, earned + 1.0]) {
            let capacity = burst.admitted as f64 - less;
            if !capacities.contains(&capacity) {
                capacities.push(capacity);
            }
        }
    }
    capacities.into_iter()
}

struct Verdicts<'a> {
    recordings: &'a [&'a Recording],
    /// The stated one.
    rate: f64,
}

impl Verdicts<'_> {
    /// The slowest rate that excuses every admission, and the fastest that excuses every denial.
    fn rates_at(&self, capacity: f64) -> Option<[f64; 2]> {
        let excuses = |verdict: bool, rate: f64| {
            let is_right = |at, recording: &Recording| recording.wrong_verdict(at, |given| given == verdict).is_none();
            quota(capacity, rate).is_some_and(|at| self.recordings.iter().all(|recording| is_right(at, recording)))
        };
        let edge = |verdict, mut inside: f64, mut outside: f64| {
            for _ in 0..HALVINGS {
                let middle = (inside * outside).sqrt();
                *(if excuses(verdict, middle) { &mut inside } else { &mut outside }) = middle;
            }
            [inside, outside]
        };
        let (least, most) = (self.rate / RATE_REACH, self.rate * RATE_REACH);
        let [fitting, slowest] = if excuses(true, least) { [least, 0.0] } else { edge(true, most, least) };
        (excuses(true, fitting) && excuses(false, fitting))
            .then(|| [slowest, if excuses(false, most) { f64::INFINITY } else { edge(false, fitting, most)[1] }])
    }

    /// The last capacity that fits, going from `seed` by whole tokens.
    fn furthest_capacity(&self, seed: f64, direction: f64) -> f64 {
        let fits = |tokens: f64| self.rates_at(seed + tokens * direction).is_some();
        let (mut inside, mut outside) = (0.0, 1.0);
        while fits(outside) {
            if outside >= CAPACITY_REACH {
                return f64::INFINITY;
            }
            (inside, outside) = (outside, outside * 4.0);
        }
        while outside - inside > 1.0 {
            let middle = f64::midpoint(inside, outside).floor();
            *(if fits(middle) { &mut inside } else { &mut outside }) = middle;
        }
        seed + inside * direction
    }
}

fn quota(capacity: f64, per_second: f64) -> Option<Quota> {
    let refill_rate = Rate { count: NonNegative::new(per_second)?, period: Period::whole(1) };
    Some(Quota { capacity: Positive::new(capacity)?, refill_rate })
}
