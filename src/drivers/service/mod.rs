//! A running service that limits its requests, checked on the real clock. `docs/service.md` is the guide.

mod attempt;
mod bursts;
mod causes;
mod client;
mod headers;
mod measure;
mod options;
mod plan;
mod play;
mod resolver;
mod script;
mod summary;

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use attempt::{CaseAttempt, Standard};
use client::Client;
pub use options::{KEY, ServiceOptions};
use plan::{Lane, Plan};
use play::RunContext;
use summary::Run;

use super::child::check_interrupt;
use super::driver::{Driver, DriverError};
use super::measured::Measured;
use super::protocol::Hello;
use crate::core::Quota;
use crate::corpus::{Case, Recording, Reply, Suite};
use crate::grade::Start;

/// No response is waited for past this part of the time, which leaves the rest for grading.
const SENDING_SHARE: f64 = 0.9;

pub struct Service {
    client: Client,
    options: ServiceOptions,
    quota: Quota,
    hello: Hello,
    /// Is told what will be sent, before any of it is.
    announce: fn(&str),
    keys_used: AtomicUsize,
    measured: Option<Measured>,
    note: Option<String>,
}

impl Service {
    /// A service that is to keep `quota`, whose scenarios are the cases that it will be given. Sends nothing yet.
    pub fn new(options: ServiceOptions, quota: Quota, announce: fn(&str)) -> Result<Self, DriverError> {
        if quota.capacity.get() < 1.0 || quota.refill_rate.tokens() == 0 {
            let problem = "a service needs a capacity of at least 1, since each request costs that, and a rate above 0";
            return Err(DriverError::Setup(problem.to_owned()));
        }
        let client = Client::new(options.clone()).map_err(DriverError::Setup)?;
        let mut hello = Hello::new(&client.name, &[Suite::Trace, Suite::Race], Recording::traits());
        hello.suites.extend(options.has_key().then_some(Suite::Keys));
        Ok(Self { client, options, quota, hello, announce, keys_used: AtomicUsize::new(0), measured: None, note: None })
    }

    fn play(&self, plan: &Plan, began: Instant) -> Result<Vec<CaseAttempt>, DriverError> {
        let stage = RunContext {
            client: &self.client,
            seconds_per_token: 1.0 / self.quota.refill_rate.per_second(),
            deadline: began + self.options.time.mul_f64(SENDING_SHARE),
            keys_used: &self.keys_used,
            problem: OnceLock::new(),
        };
        let attempts = if self.options.has_key() && !plan.lanes.is_empty() {
            // A service is slow on its first request, and each case's timing rests on its own first.
            stage.ask(&stage.fresh_key());
            let spare = AtomicUsize::new(plan.spare_requests);
            std::thread::scope(|scope| {
                let threads = plan.lanes.iter().map(|lane| scope.spawn(|| self.until_decided(&stage, lane, &spare)));
                Vec::from_iter(threads)
                    .into_iter()
                    .flat_map(|each| each.join().expect("a case does not panic"))
                    .collect()
            })
        } else {
            plan.lanes.iter().map(|lane| self.attempt(&stage, lane)).collect()
        };
        check_interrupt()?;
        stage.problem.into_inner().map_or(Ok(attempts), |problem| Err(DriverError::Setup(problem)))
    }

    /// One stall can leave a case undecided, so it is played again on a new key while time and requests last.
    fn until_decided(&self, stage: &RunContext<'_>, lane: &Lane, spare_requests: &AtomicUsize) -> Vec<CaseAttempt> {
        let [_, at_most] = lane.script.requests();
        let is_affordable = || spare_requests.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(at_most)).is_ok();
        let mut attempts = vec![self.attempt(stage, lane)];
        while attempts.iter().all(|attempt| attempt.undecided.is_some())
            && attempts.len() <= lane.repeats
            && stage.has_time_for(lane.script.seconds())
            && is_affordable()
        {
            attempts.push(self.attempt(stage, &Lane { rest: 0.0, ..lane.clone() }));
        }
        attempts
    }

    fn attempt(&self, stage: &RunContext<'_>, lane: &Lane) -> CaseAttempt {
        let start = if self.options.has_key() { Start::Full } else { Start::Unknown };
        let played = stage.play(lane);
        Standard { quota: self.quota, start, max_idle: self.options.max_idle }.judge(
            lane,
            played,
            self.client.is_nginx(),
        )
    }
}

impl Driver for Service {
    fn hello(&self) -> &Hello {
        &self.hello
    }

    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        let (began, options, quota) = (Instant::now(), &self.options, self.quota);
        let plan = Plan::of(cases, quota, options);
        if !plan.lanes.is_empty() {
            let [usual, at_most] = plan.requests.map(|count| count + usize::from(options.has_key()));
            let at_most = at_most + plan.spare_requests;
            (self.announce)(&format!(
                "Sending about {usual} requests, and at most {at_most}, to {} within {} s.",
                self.client.name,
                options.time.as_secs_f64()
            ));
        }
        let mut replies = vec![Reply::Unsupported("it is no trace".to_owned()); cases.len()];
        plan.left_out.iter().for_each(|&(index, why)| replies[index] = Reply::Unsupported(why.reason().to_owned()));
        let attempts = self.play(&plan, began)?;
        attempts.iter().for_each(|attempt| replies[attempt.index] = attempt.reply());
        answered(cases.len());
        let seconds = began.elapsed().as_secs_f64();
        let run = Run { options, quota, cases, plan: &plan, attempts: &attempts, replies: &replies, seconds };
        (self.measured, self.note) = (Some(run.measured()), run.note());
        Ok(replies)
    }

    fn notes(&mut self) -> Vec<String> {
        self.note.iter().cloned().collect()
    }

    fn measured(&mut self) -> Option<Measured> {
        self.measured.clone()
    }
}
