//! The least capacity that admits all of some traffic.
//!
//! While nothing is denied, how far a bucket is below full does not depend on its capacity. So the least capacity is
//! the furthest below full that it ever gets, and one pass finds it.

use serde::Serialize;

use super::request::Request;
use super::{Error, Moment, Totals, Traffic};
use crate::core::{Exact, NonNegative, Rate, number};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sizing {
    /// At the rate that was asked about.
    #[serde(flatten)]
    pub least: Need,
    pub traffic: Totals,
    /// At each of the other rates.
    pub curve: Vec<Need>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Need {
    /// The rate, as it would be typed.
    pub rate: String,
    #[serde(serialize_with = "number")]
    pub refill_rate: f64,
    /// With this capacity nothing is denied. With the next double below it, something is.
    #[serde(serialize_with = "number")]
    pub capacity: f64,
    /// The first request of the stretch that takes this bucket from full to empty.
    pub busiest_from: Moment,
    pub busiest_to: Moment,
}

/// The least capacity at `rate` and at each of `curve`. Traffic with over `max_requests` is refused.
pub fn size(traffic: Traffic<'_>, rate: &Rate, curve: &[Rate], max_requests: u64) -> Result<Sizing, Error> {
    let mut gauges: Vec<_> = curve.iter().map(Gauge::new).collect();
    let asked = curve.iter().position(|other| other == rate).unwrap_or_else(|| {
        gauges.push(Gauge::new(rate));
        curve.len()
    });
    let traffic = traffic.play(rate, max_requests, |request, gap| {
        gauges.iter_mut().for_each(|gauge| gauge.add(request, gap));
    })?;
    let mut needs = gauges.iter().map(Gauge::need).collect::<Result<Vec<_>, _>>()?;
    let least = needs[asked].clone();
    needs.truncate(curve.len());
    Ok(Sizing { least, traffic, curve: needs })
}

struct Gauge {
    label: String,
    rate: Exact,
    below_full: Exact,
    last_full_at: Request,
    furthest: Exact,
    busiest: [Request; 2],
}

impl Gauge {
    fn new(rate: &Rate) -> Self {
        Self {
            label: rate.to_string(),
            rate: rate.exact(),
            below_full: Exact::ZERO,
            last_full_at: Request::NONE,
            furthest: Exact::ZERO,
            busiest: [Request::NONE; 2],
        }
    }

    fn add(&mut self, request: &Request, gap: &Exact) {
        let still_owed = self.below_full.saturating_sub(&(gap * &self.rate));
        if still_owed.is_zero() {
            self.last_full_at = request.clone();
        }
        self.below_full = &still_owed + &request.cost;
        if self.below_full > self.furthest {
            self.furthest = self.below_full.clone();
            self.busiest = [self.last_full_at.clone(), request.clone()];
        }
    }

    fn need(&self) -> Result<Need, Error> {
        let capacity = self.furthest.up();
        if capacity == f64::MAX {
            return Err(Error("the capacity needed is too large for a double".into()));
        }
        let [busiest_from, busiest_to] = self.busiest.each_ref().map(Request::moment);
        Ok(Need { rate: self.label.clone(), refill_rate: self.rate.down(), capacity, busiest_from, busiest_to })
    }
}

/// `steps` rates from a quarter of `rate` to four times it.
pub fn rates_around(rate: &Rate, steps: usize) -> Vec<Rate> {
    rates_between(&with_count(rate, rate.count.get() / 4.0), &with_count(rate, rate.count.get() * 4.0), steps)
}

/// Up to `steps` rates from `low` to `high`, each about the same multiple of the one before; from 0, the same step
/// above it.
pub fn rates_between(low: &Rate, high: &Rate, steps: usize) -> Vec<Rate> {
    let (from, to) = ((&low.exact() * &high.period.exact()).down(), high.count.get());
    let between = (1..steps.saturating_sub(1)).map(|step| {
        let part = step as f64 / (steps - 1) as f64;
        let count = if from == 0.0 { to * part } else { from.powf(1.0 - part) * to.powf(part) };
        // Short enough to type, so that the rate shown is the very rate that was tried.
        with_count(high, format!("{count:.3e}").parse().unwrap_or(count))
    });
    let mut rates: Vec<_> = [*low].into_iter().chain(between).chain([*high]).collect();
    rates.sort_by_key(|rate| rate.exact());
    rates.dedup_by_key(|rate| rate.exact());
    rates
}

fn with_count(rate: &Rate, count: f64) -> Rate {
    Rate { count: NonNegative::new(count).unwrap_or(rate.count), ..*rate }
}
