//! Traffic played through a token bucket, and through a leaky bucket of the same rate.

use serde::Serialize;

use super::pattern::check_count;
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
    /// At most 1,024 points, to be joined by straight lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<Point>,
}

pub fn simulate(traffic: Traffic<'_>, capacity: Positive, rate: &Rate, options: Options) -> Result<Simulation, Error> {
    let [mut token, mut leaky] = [Kind::Token, Kind::Leaky].map(|kind| Meter::new(kind, capacity, rate, options));
    let traffic = match traffic {
        Traffic::Pattern(pattern) if pattern.shape == Shape::Obedient => {
            let tokens = &token.capacity + &(&token.rate * &pattern.duration.exact());
            check_count(2.0 * (&tokens / &pattern.cost.into()).up(), options.max_requests)?;
            leaky.serve_obedient(&pattern);
            token.serve_obedient(&pattern)
        }
        traffic => traffic.play(rate, options.max_requests, |request, gap| {
            token.offer(request, gap);
            leaky.offer(request, gap);
        })?,
    };
    let (token_bucket, leaky_bucket) = (token.finish(), leaky.finish());
    Ok(Simulation { capacity, refill_rate: rate.exact().down(), traffic, token_bucket, leaky_bucket })
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Token,
    /// A token bucket just the size of the last request that it admitted, which must be full to admit the next.
    Leaky,
}

/// A bucket and its counts. Deficits become waits only at the end, since rounding is the slow part of a decision.
struct Meter {
    kind: Kind,
    bucket: Bucket,
    capacity: Exact,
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
    fn new(kind: Kind, capacity: Positive, rate: &Rate, options: Options) -> Self {
        let capacity = if kind == Kind::Token { capacity.into() } else { Exact::ZERO };
        Self {
            kind,
            bucket: Bucket::new(capacity.clone(), rate.exact()),
            capacity,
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

    fn offer(&mut self, request: &Request, gap: &Exact) -> bool {
        self.bucket.refill(gap);
        self.plot(request);
        let price = if self.kind == Kind::Token { &request.cost } else { &self.capacity };
        let admitted = self.bucket.try_take(price);
        if admitted {
            self.admitted += 1;
            self.tokens_admitted = &self.tokens_admitted + &request.cost;
            if self.kind == Kind::Leaky && self.capacity != request.cost {
                self.capacity = request.cost.clone();
                self.bucket.retune(self.capacity.clone(), self.rate.clone());
            }
        } else {
            self.denied += 1;
            self.first_denied.get_or_insert_with(|| request.moment());
            if self.rate.is_zero() || *price > self.capacity {
                self.unsatisfiable += 1;
            } else {
                let deficit = price.saturating_sub(self.bucket.balance());
                self.total_deficit = &self.total_deficit + &deficit;
                if deficit > self.largest_deficit {
                    self.largest_deficit = deficit;
                }
            }
        }
        self.plot(request);
        admitted
    }

    fn serve_obedient(&mut self, pattern: &Pattern) -> Totals {
        let mut request = Request { cost: pattern.cost.into(), ..Request::NONE };
        let (mut gap, end) = (Exact::ZERO, pattern.duration.exact());
        loop {
            if self.offer(&request, &gap) {
                gap = Exact::ZERO;
                continue;
            }
            let denial = self.bucket.take(pattern.cost);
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
        }
    }

    fn plot(&mut self, request: &Request) {
        let Some(series) = &mut self.series else { return };
        let (at_s, balance) = (request.at.down(), self.bucket.balance().down());
        if let Some(last) = series.last().filter(|last| last.at_s < at_s && *self.bucket.balance() == self.capacity) {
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
        Tally {
            requests: self.admitted + self.denied,
            admitted: self.admitted,
            denied: self.denied,
            unsatisfiable: self.unsatisfiable,
            tokens_admitted: self.tokens_admitted.down(),
            longest_wait_s: wait(&self.largest_deficit, 1),
            mean_wait_s: wait(&self.total_deficit, waits),
            first_denied: self.first_denied,
            series: self.series.map(Series::finish).unwrap_or_default(),
        }
    }
}
