//! A plain token bucket in big fractions. It shares only the reading of cases and numbers with the kit.

use std::collections::HashMap;

use bucketproof::internals::core::{Action, Exact, NonNegative, Quota};
use bucketproof::internals::corpus::{Case, Content};
use dashu_ratio::RBig;

/// One step, with the bucket that it meets.
#[derive(Clone, Default)]
pub struct Event<'a> {
    pub key: Option<&'a str>,
    pub at: RBig,
    /// The latest time that the bucket has seen before.
    pub latest: RBig,
    pub capacity: RBig,
    pub rate: RBig,
    pub tokens: RBig,
    pub elapsed: RBig,
    pub available: RBig,
    /// Zero for a retune.
    pub cost: RBig,
    pub callers: Option<u32>,
    /// The new capacity and rate.
    pub retune: Option<(RBig, RBig)>,
    pub cancel_at: Option<RBig>,
    /// For a caller that waits: when it is served, unless it is cancelled first.
    pub served_at: Option<RBig>,
}

pub fn number(double: impl Into<NonNegative>) -> RBig {
    let double = double.into();
    if let Some((numerator, denominator)) = Exact::from(double).to_fraction() {
        return RBig::from(numerator) / RBig::from(denominator);
    }
    let text = format!("{:e}", double.get());
    let (digits, exponent) = text.split_once('e').unwrap();
    let exponent = exponent.parse::<isize>().unwrap() - digits.len().saturating_sub(2) as isize;
    let digits = RBig::from(digits.replace('.', "").parse::<u64>().unwrap());
    let power = (0..exponent.abs()).fold(RBig::ONE, |power, _| power * RBig::from(10));
    if exponent < 0 { digits / power } else { digits * power }
}

fn seconds(nanos: u64) -> RBig {
    RBig::from(nanos) / RBig::from(1_000_000_000)
}

fn terms(quota: Quota) -> (RBig, RBig) {
    (number(quota.capacity), RBig::from(quota.refill_rate.tokens()) / RBig::from(quota.refill_rate.period_s()))
}

impl Event<'_> {
    fn refilled(self) -> Self {
        Self { available: (&self.tokens + &self.elapsed * &self.rate).min(self.capacity.clone()), ..self }
    }

    pub fn is_covered(&self) -> bool {
        self.cost <= self.available
    }

    /// Only for a request that is short now, and can pass later.
    pub fn wait(&self) -> Option<RBig> {
        let can_pass_later = !self.is_covered() && self.cost <= self.capacity && !self.rate.is_zero();
        can_pass_later.then(|| (&self.cost - &self.available) / &self.rate)
    }

    /// How many of its callers the balance covers.
    pub fn winners(&self) -> u32 {
        (1..=self.callers.unwrap_or(1)).filter(|&count| &self.cost * RBig::from(count) <= self.available).count() as u32
    }
}

pub fn events(case: &Case) -> Vec<Event<'_>> {
    let trace = match &case.content {
        Content::Validation(..) => return Vec::new(),
        Content::Step(input, _) => {
            let [capacity, rate, tokens, elapsed, cost] =
                input.values().map(|value| number(NonNegative::new(value).unwrap()));
            return vec![Event { capacity, rate, tokens, elapsed, cost, ..Event::default() }.refilled()];
        }
        Content::Trace(trace) => trace,
    };
    let (mut capacity, mut rate) = terms(trace.quota);
    let (mut buckets, mut events) = (HashMap::new(), Vec::new());
    for step in trace.steps() {
        let (tokens, latest) = buckets.remove(&step.key).unwrap_or((capacity.clone(), RBig::ZERO));
        let at = seconds(step.at_ns);
        let mut now = at.clone().max(latest.clone());
        let (elapsed, cost) = (&now - &latest, step.action.cost().map(number).unwrap_or_default());
        let quota = Event { capacity: capacity.clone(), rate: rate.clone(), ..Event::default() };
        let mut event = Event { key: step.key, at, latest, tokens, elapsed, cost, ..quota }.refilled();
        let mut left = event.available.clone();
        match step.action {
            Action::Retune(quota) => {
                (capacity, rate) = terms(quota);
                event.retune = Some(terms(quota));
                left = left.min(capacity.clone());
            }
            Action::Acquire { cancel_at, .. } => {
                let due = &now + RBig::from((event.wait().unwrap_or_default() / seconds(1)).ceil()) * seconds(1);
                event.cancel_at = cancel_at.map(|at| seconds(at.0));
                event.served_at = Some(due).filter(|due| event.cancel_at.as_ref().is_none_or(|at| due <= at));
                let leaves = event.served_at.clone().or(event.cancel_at.clone()).unwrap().max(now.clone());
                left = (left + (&leaves - &now) * &rate).min(capacity.clone());
                left -= &event.cost * RBig::from(u8::from(event.served_at.is_some()));
                now = leaves;
            }
            action => {
                event.callers = if let Action::Race { callers, .. } = action { Some(callers) } else { None };
                left -= &event.cost * RBig::from(event.winners());
            }
        }
        buckets.insert(step.key, (left, now));
        events.push(event);
    }
    events
}
