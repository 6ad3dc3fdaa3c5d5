//! A Rust limiter, called directly.

use std::panic::catch_unwind;
use std::time::Duration;

use super::driver::{Driver, DriverError};
use super::protocol::Hello;
use crate::core::{Action, Answer, Input, Quota, Traits};
use crate::corpus::{Breakage, Case, Content, Reply, Suite, Trace};

/// The bucket that a case asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    /// The most tokens that it holds. It starts with these, unless its traits say otherwise.
    pub capacity: f64,
    /// Tokens a second.
    pub refill_rate: f64,
    /// The same rate as whole tokens every `refill_period`.
    pub refill_tokens: u64,
    /// Whole seconds.
    pub refill_period: Duration,
    /// The time since 1970 at the start of the case, for limiters that want a wall clock.
    pub epoch: Duration,
}

/// Your limiter, with a clock that the kit sets. The `harness` module has a whole example.
pub trait Limiter: Sized {
    /// The suites that it takes: `Trace`, and perhaps `Rewind`, `Retune` with [`retune`](Self::retune), `Acquire`
    /// with [`acquire`](Self::acquire) and `Step` with [`step`](Self::step). The others need an adapter.
    const SUITES: &[Suite] = &[Suite::Trace];

    /// Its deliberate limits and designs.
    fn traits() -> Traits {
        Traits::default()
    }

    /// A new bucket at time zero, or the reason to skip the case.
    fn new(setup: Setup) -> Result<Self, String>;

    /// Sets the clock to `now`, the time since the start, and takes `cost`. `allowed.into()` is answer enough.
    fn take(&mut self, now: Duration, cost: f64) -> Answer;

    /// Sets the clock to `now`, and changes capacity and rate. An error is the reason to skip the case.
    fn retune(&mut self, _now: Duration, _setup: Setup) -> Result<(), String> {
        Err("`Limiter::retune` is not implemented".to_owned())
    }

    /// Sets the clock to `now`, and waits for `cost` with a fake sleep that moves the clock on. Gives the time, since
    /// the start, at which it was served. An error is the reason to skip the case.
    fn acquire(&mut self, _now: Duration, _cost: f64) -> Result<Duration, String> {
        Err("`Limiter::acquire` is not implemented".to_owned())
    }

    /// One decision from a given balance. An error is the reason to skip the case.
    fn step(_input: Input) -> Result<Answer, String> {
        Err("`Limiter::step` is not implemented".to_owned())
    }
}

/// The driver for a [`Limiter`]. A panic fails the case.
#[derive(Debug)]
pub struct InProcess {
    hello: Hello,
    reply: fn(&Case) -> Reply,
}

impl InProcess {
    /// Refuses traits that an adapter could not declare.
    pub fn new<L: Limiter>(name: &str) -> Result<Self, DriverError> {
        let hello = Hello::new(name, L::SUITES, L::traits());
        hello.traits.validate().map_err(DriverError::Setup)?;
        Ok(Self { hello, reply: Self::reply::<L> })
    }

    /// The built-in core. It takes every suite, and fails a golden that stores other values than it gives.
    pub fn core() -> Self {
        let reply = |case: &Case| match case.drift() {
            drift if drift.is_empty() => Reply::exact(case),
            drift => Reply::broken(Breakage::Error, drift.join("; ")),
        };
        Self { hello: Hello { raw_bodies: true, ..Hello::new("core", &Suite::ALL, Traits::default()) }, reply }
    }

    fn reply<L: Limiter>(case: &Case) -> Reply {
        let answers = catch_unwind(|| match &case.content {
            Content::Step(input, _) => L::step(*input).map(|answer| vec![answer]),
            Content::Trace(trace) if !matches!(case.suite, Suite::Keys | Suite::Race | Suite::Queue) => {
                Self::play::<L>(trace)
            }
            _ => Err(format!("the {} suite needs an adapter", case.suite)),
        });
        match answers {
            Ok(answers) => answers.map_or_else(Reply::Unsupported, Reply::Answers),
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                Reply::broken(Breakage::Error, format!("it panicked: {}", message.unwrap_or("no message")))
            }
        }
    }

    fn play<L: Limiter>(trace: &Trace) -> Result<Vec<Answer>, String> {
        let setup = |Quota { capacity, refill_rate }| Setup {
            capacity: capacity.get(),
            refill_rate: refill_rate.per_second(),
            refill_tokens: refill_rate.tokens(),
            refill_period: Duration::from_secs(refill_rate.period_s()),
            epoch: Duration::from_secs(trace.epoch_s),
        };
        let (mut limiter, mut granted) = (L::new(setup(trace.quota))?, Duration::ZERO);
        let answers = trace.steps().map(|step| {
            let now = Duration::from_nanos(step.at_ns);
            match step.action {
                Action::Take(cost) | Action::Race { cost, .. } => Ok(limiter.take(now, cost.get())),
                Action::Acquire { cost, .. } => {
                    granted = limiter.acquire(now.max(granted), cost.get())?;
                    Ok(Answer { granted_ns: Some(granted.as_nanos() as f64), ..Answer::default() })
                }
                Action::Retune(quota) => limiter.retune(now, setup(quota)).map(|()| Answer::default()),
            }
        });
        answers.collect()
    }
}

impl Driver for InProcess {
    fn hello(&self) -> &Hello {
        &self.hello
    }

    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        Ok(cases.iter().map(|case| (self.reply)(case)).inspect(|_| answered(1)).collect())
    }
}
