//! Traffic played through a token bucket, and through a leaky bucket of the same rate.

use serde::Serialize;

use super::gauge::{Gauge, Refill};
use super::pattern::check_count;
use super::per_key::{KeyNeeds, PerKey};
use super::request::Request;
use super::series::{Point, Series};
use super::{Error, Moment, Pattern, Shape, Totals, Traffic};
use crate::core::{Bucket, Exact, NonNegative, Positive, Rate, number};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Traffic with more requests is refused.
    pub max_requests: u64,
    /// Whether to fill in [`Tally::series`].
    pub series: bool,
}

/// What two buckets made of the same traffic.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Simulation {
    pub capacity: Positive,
    /// The rate of both, in tokens a second.
    #[serde(serialize_with = "number")]
    pub refill_rate: f64,
    /// What was sent. For an obedient client, what it sent to the token bucket.
    pub traffic: Totals,
    /// The token bucket, which starts full.
    pub token_bucket: Tally,
    /// The pure leaky bucket: it saves nothing up, and admits a request only once the last one that it admitted has
    /// drained, `cost / rate` seconds later.
    pub leaky_bucket: Tally,
    /// With a bucket per key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<KeyNeeds>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tally {
    pub requests: u64,
    pub admitted: u64,
    pub denied: u64,
    /// The denials that no wait would have helped.
    pub unsatisfiable: u64,
    #[serde(serialize_with = "number")]
    pub tokens_admitted: f64,
    /// The longest `wait_seconds` of the other denials.
    #[serde(serialize_with = "number")]
    pub longest_wait_s: f64,
    /// Their mean `wait_seconds`.
    #[serde(serialize_with = "number")]
    pub mean_wait_s: f64,
    pub first_denied: Option<Moment>,
    /// At most 1,024 points, to be joined by straight lines. With a bucket per key, the balance is that of each
    /// request's own key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<Point>,
    /// The first denial in each stretch of time that a plot can tell apart.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub denials: Vec<Point>,
}

pub fn simulate(traffic: Traffic<'_>, capacity: Positive, rate: &Rate, options: Options) -> Result<Simulation, Error> {
    let [mut token, mut leaky] = [Kind::Token, Kind::Leaky].map(|kind| Meter::new(kind, rate, options));
    let new_buckets = [capacity.into(), Exact::ZERO].map(|capacity| Held::full(capacity, rate));
    let mut clients = PerKey::new(Client { buckets: new_buckets.clone(), gauge: Gauge::EMPTY, denied: 0 });
    let refill = Refill::new(rate);
    let traffic = match traffic {
        Traffic::Pattern(pattern) if pattern.shape == Shape::Obedient => {
            let tokens = &Exact::from(capacity) + &(&token.rate * &pattern.duration.exact());
            check_count(2.0 * (&tokens / &pattern.cost.into()).up(), options.max_requests)?;
            let [token_bucket, leaky_bucket] = new_buckets;
            leaky.serve_obedient(leaky_bucket, &pattern);
            token.serve_obedient(token_bucket, &pattern)
        }
        traffic => traffic.play(rate, options.max_requests, |request| {
            let (client, gap) = clients.next(request);
            client.denied += u64::from(!token.offer(&mut client.buckets[0], request, &gap));
            leaky.offer(&mut client.buckets[1], request, &gap);
            if request.key.is_some() {
                client.gauge.add(request, &gap, &refill);
            }
        })?,
    };
    let (token_bucket, leaky_bucket) = (token.finish(), leaky.finish());
    let keys = clients.needs(&refill, |client| (&client.gauge, Some(client.denied)));
    Ok(Simulation { capacity, refill_rate: rate.exact().down(), traffic, token_bucket, leaky_bucket, keys })
}

#[derive(Clone)]
struct Client {
    /// The token bucket and the leaky one.
    buckets: [Held; 2],
    gauge: Gauge,
    denied: u64,
}

#[derive(Clone)]
struct Held {
    bucket: Bucket,
    capacity: Exact,
}

impl Held {
    fn full(capacity: Exact, rate: &Rate) -> Self {
        Self { bucket: Bucket::new(capacity.clone(), rate.exact()), capacity }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Token,
    /// A token bucket just the size of the last request that it admitted, which must be full to admit the next.
    Leaky,
}

/// The counts of one kind of bucket. Deficits become waits only at the end, since rounding is the slow part of a decision.
struct Meter {
    kind: Kind,
    rate: Exact,
    admitted: u64,
    denied: u64,
    unsatisfiable: u64,
    tokens_admitted: Exact,
    largest_deficit: Exact,
    total_deficit: Exact,
    first_denied: Option<Moment>,
    series: Option<Series>,
}

impl Meter {
    fn new(kind: Kind, rate: &Rate, options: Options) -> Self {
        Self {
            kind,
            rate: rate.exact(),
            admitted: 0,
            denied: 0,
            unsatisfiable: 0,
            tokens_admitted: Exact::ZERO,
            largest_deficit: Exact::ZERO,
            total_deficit: Exact::ZERO,
            first_denied: None,
            series: options.series.then(Series::new),
        }
    }

    #[inline(always)]
    fn offer(&mut self, held: &mut Held, request: &Request, gap: &Exact) -> bool {
        held.bucket.refill(gap);
        if self.series.is_some() {
            self.plot(held, request);
        }
        let price = if self.kind == Kind::Token { &request.cost } else { &held.capacity };
        let admitted = held.bucket.try_take(price);
        if admitted {
            self.admitted += 1;
            self.tokens_admitted = &self.tokens_admitted + &request.cost;
            if self.kind == Kind::Leaky && held.capacity != request.cost {
                held.capacity = request.cost.clone();
                held.bucket.retune(held.capacity.clone(), self.rate.clone());
            }
        } else {
            self.denied += 1;
            self.first_denied.get_or_insert_with(|| request.moment());
            if self.rate.is_zero() || *price > held.capacity {
                self.unsatisfiable += 1;
            } else {
                let deficit = price.saturating_sub(held.bucket.balance());
                self.total_deficit = &self.total_deficit + &deficit;
                if deficit > self.largest_deficit {
                    self.largest_deficit = deficit;
                }
            }
        }
        if self.series.is_some() {
            self.plot(held, request);
        }
        admitted
    }

    fn serve_obedient(&mut self, mut held: Held, pattern: &Pattern) -> Totals {
        let mut request = Request { cost: pattern.cost.into(), ..Request::NONE };
        let (mut gap, end) = (Exact::ZERO, pattern.duration.exact());
        loop {
            if self.offer(&mut held, &request, &gap) {
                gap = Exact::ZERO;
                continue;
            }
            let denial = held.bucket.take(pattern.cost);
            gap = NonNegative::new(denial.wait_seconds).map_or(Exact::ZERO, Exact::from);
            let retry_at = &request.at + &gap;
            if !denial.can_satisfy || retry_at >= end {
                break;
            }
            request.at = retry_at;
        }
        let requests = self.admitted + self.denied;
        Totals {
            description: pattern.describe("a client that obeys wait_seconds"),
            requests,
            tokens: (&request.cost * &Exact::ratio(requests, 1)).down(),
            duration_s: request.at.down(),
            columns: None,
        }
    }

    fn plot(&mut self, held: &Held, request: &Request) {
        let Some(series) = &mut self.series else { return };
        let (at_s, balance) = (request.at.down(), held.bucket.balance().down());
        let is_full = *held.bucket.balance() == held.capacity;
        if let Some(last) = series.last().filter(|last| last.at_s < at_s && is_full && request.key.is_none()) {
            // The corner where the refill met the brim. Doubles will do for drawing.
            let full_at_s = last.at_s + (balance - last.balance) / self.rate.down();
            series.push(Point { at_s: full_at_s.min(at_s), balance, ..last });
        }
        series.push(Point { at_s, balance, admitted: self.admitted, denied: self.denied });
    }

    fn finish(self) -> Tally {
        let waits = self.denied - self.unsatisfiable;
        let wait = |deficit: &Exact, among: u64| {
            if waits == 0 { 0.0 } else { (deficit / &(&self.rate * &Exact::ratio(among, 1))).up() }
        };
        let (series, denials) = self.series.map(Series::finish).unwrap_or_default();
        Tally {
            requests: self.admitted + self.denied,
            admitted: self.admitted,
            denied: self.denied,
            unsatisfiable: self.unsatisfiable,
            tokens_admitted: self.tokens_admitted.down(),
            longest_wait_s: wait(&self.largest_deficit, 1),
            mean_wait_s: wait(&self.total_deficit, waits),
            first_denied: self.first_denied,
            series,
            denials,
        }
    }
}
