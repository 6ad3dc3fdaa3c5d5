//! Made-up traffic.

use serde::Deserialize;

use super::Error;
use super::request::Request;
use crate::core::{Exact, Period, Positive, Rate};

/// A pattern of this many requests takes some seconds; many more would seem to hang.
const MAX_REQUESTS: u64 = 20_000_000;
/// How many times the quota's rate a flood is.
const FLOOD: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Shape {
    /// Evenly spaced requests; by default, just as many as the rate sustains
    Steady,
    /// Many requests at one instant, again and again
    #[cfg_attr(feature = "cli", value(alias = "burst", alias = "bursty"))]
    Bursts,
    /// Evenly spaced requests that ignore denials; by default, ten times what the rate sustains
    Flood,
    /// A client that sends until it is denied, sleeps for wait_seconds, and goes on
    #[cfg_attr(feature = "cli", value(alias = "obey", alias = "retry"))]
    Obedient,
}

/// Traffic from time 0 up to, but not including, `duration`.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub shape: Shape,
    pub duration: Period,
    pub cost: Positive,
    /// How fast steady traffic or a flood arrives, in requests.
    pub arrivals: Option<Rate>,
    pub burst: u64,
    pub every: Period,
}

/// A minute of bursts: 20 requests of cost 1 every 10 seconds.
impl Default for Pattern {
    fn default() -> Self {
        let cost = Positive::new(1.0).expect("1 is above 0");
        let (duration, every) = (Period::whole(60), Period::whole(10));
        Self { shape: Shape::Bursts, duration, cost, arrivals: None, burst: 20, every }
    }
}

impl Pattern {
    /// Sends its requests, and says what they were.
    pub(super) fn play(&self, rate: &Rate, max_requests: u64, mut send: impl FnMut(Request)) -> Result<String, Error> {
        let (together, gap, what) = match self.shape {
            Shape::Bursts if self.burst == 0 => return Err(Error::new("a burst needs at least one request")),
            Shape::Bursts => (self.burst, self.every.exact(), format!("bursts of {} every {}", self.burst, self.every)),
            Shape::Steady => self.evenly("steady traffic", rate, 1)?,
            Shape::Flood => self.evenly("a flood", rate, FLOOD)?,
            Shape::Obedient => {
                return Err(Error::new("an obedient client fits itself to any quota, so there is nothing to size"));
            }
        };
        check_count((&self.duration.exact() / &gap).up().ceil() * together as f64, max_requests)?;
        let (cost, end) = (Exact::from(self.cost), self.duration.exact());
        let times = (0..).map(|index| &Exact::ratio(index, 1) * &gap).take_while(|at| *at < end);
        for at in times {
            (0..together).for_each(|_| send(Request { at: at.clone(), cost: cost.clone(), ..Request::NONE }));
        }
        Ok(self.describe(&what))
    }

    pub(super) fn describe(&self, what: &str) -> String {
        format!("{what} for {}, at a cost of {} each", self.duration, self.cost)
    }

    fn evenly(&self, name: &str, rate: &Rate, multiple: u64) -> Result<(u64, Exact, String), Error> {
        let (per_second, pace) = match &self.arrivals {
            Some(arrivals) => (arrivals.exact(), arrivals.to_string()),
            None => {
                let per_second = &(&rate.exact() * &Exact::ratio(multiple, 1)) / &self.cost.into();
                let pace =
                    if multiple == 1 { "the refill rate".into() } else { format!("{multiple} times the refill rate") };
                (per_second, pace)
            }
        };
        if per_second.is_zero() {
            return Err(Error::new(format!("{name} needs a rate of arrivals above 0 (--arrivals)")));
        }
        Ok((1, &Exact::ratio(1, 1) / &per_second, format!("{name} at {pace}")))
    }
}

/// Refuses a pattern before it starts, if it has too many requests.
pub(super) fn check_count(requests: f64, max_requests: u64) -> Result<(), Error> {
    let limit = max_requests.min(MAX_REQUESTS);
    if requests <= limit as f64 {
        return Ok(());
    }
    let count = if requests < 1e15 { format!("about {requests:.0}") } else { "more than 10^15".into() };
    Err(Error::new(format!("this pattern has {count} requests, over the limit of {limit}; make it shorter or slower")))
}
