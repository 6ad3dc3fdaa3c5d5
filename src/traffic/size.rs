//! The least capacity that admits all of some traffic.

use serde::Serialize;

use super::gauge::{Gauge, Refill};
use super::per_key::{KeyNeeds, PerKey};
use super::{Error, Moment, Totals, Traffic};
use crate::core::{NonNegative, Rate, number};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sizing {
    /// At the rate that was asked about.
    #[serde(flatten)]
    pub least: Need,
    pub traffic: Totals,
    /// With a bucket per key, at the rate that was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<KeyNeeds>,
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
    /// The key that needs this much.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// The least capacity at `rate` and at each of `curve`. Traffic with over `max_requests` is refused.
pub fn size(traffic: Traffic<'_>, rate: &Rate, curve: &[Rate], max_requests: u64) -> Result<Sizing, Error> {
    let mut rates = curve.to_vec();
    let asked = curve.iter().position(|other| other == rate).unwrap_or_else(|| {
        rates.push(*rate);
        curve.len()
    });
    let refills: Vec<_> = rates.iter().map(Refill::new).collect();
    let mut buckets = PerKey::new(vec![Gauge::EMPTY; rates.len()]);
    let traffic = traffic.play(rate, max_requests, |request| {
        let (gauges, gap) = buckets.next(request);
        gauges.iter_mut().zip(&refills).for_each(|(gauge, refill)| gauge.add(request, &gap, refill));
    })?;
    let need = |(index, rate): (usize, &Rate)| {
        let refill = &refills[index];
        let neediest = buckets.iter().rev().max_by_key(|bucket| bucket.state[index].least_capacity(refill));
        let neediest = neediest.expect("traffic has a request");
        let capacity = neediest.state[index].least_capacity(refill).up();
        if capacity == f64::MAX {
            return Err(Error::new("the capacity needed is too large for a double"));
        }
        let ([busiest_from, busiest_to], key) = (neediest.state[index].busiest(refill), neediest.name());
        Ok(Need { rate: rate.to_string(), refill_rate: refill.exact.down(), capacity, busiest_from, busiest_to, key })
    };
    let mut needs = rates.iter().enumerate().map(need).collect::<Result<Vec<_>, _>>()?;
    let least = needs[asked].clone();
    needs.truncate(curve.len());
    Ok(Sizing { least, traffic, keys: buckets.needs(&refills[asked], |gauges| (&gauges[asked], None)), curve: needs })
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
