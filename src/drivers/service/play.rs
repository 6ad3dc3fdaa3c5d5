//! Playing cases on the real clock.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Barrier, OnceLock};
use std::time::{Duration, Instant};

use super::client::{Client, Decided, Unanswered};
use super::plan::Lane;
use super::script::Kind;
use crate::core::Nanos;
use crate::corpus::Exchange;
use crate::drivers::child::check_interrupt;
use crate::grade::Span;

/// A sleep looks this often whether the run has been stopped.
const NAP: Duration = Duration::from_millis(100);
/// A drain that would take longer than this sends [`BATCH`] requests at a time, for as long as all of them are due.
const SLOW_DRAIN: Duration = Duration::from_secs(2);
const BATCH: usize = 16;
/// As a part of a token's time. Traefik holds a request for up to half of it.
const SLOW_ANSWER: f64 = 0.6;

/// What the cases of one run share.
pub(super) struct RunContext<'a> {
    pub client: &'a Client,
    pub seconds_per_token: f64,
    pub deadline: Instant,
    pub keys_used: &'a AtomicUsize,
    /// The first thing that stopped the run.
    pub problem: OnceLock<String>,
}

pub(super) struct PlayedCase {
    pub exchanges: Vec<Exchange>,
    /// Whether all that is required of the case was played.
    pub is_whole: bool,
}

struct Player<'a> {
    stage: &'a RunContext<'a>,
    /// Time 0 of its exchanges.
    origin: Instant,
    keys: Vec<String>,
    exchanges: Vec<Exchange>,
}

impl RunContext<'_> {
    pub fn fresh_key(&self) -> String {
        self.client.fresh_key(self.keys_used.fetch_add(1, Ordering::Relaxed))
    }

    /// `None` once the run is over, for whatever reason.
    pub fn ask(&self, key: &str) -> Option<Decided> {
        self.is_running().then_some(())?;
        match self.client.ask(key, self.deadline) {
            Ok(decided) => return Some(decided),
            Err(Unanswered::Problem(problem)) => drop(self.problem.set(problem)),
            Err(Unanswered::OutOfTime) => {}
        }
        None
    }

    pub fn has_time_for(&self, seconds: f64) -> bool {
        self.is_running() && Instant::now() + Duration::from_secs_f64(seconds) < self.deadline
    }

    /// Plays a case, from now until it ends or the run does.
    pub fn play(&self, lane: &Lane) -> PlayedCase {
        let origin = Instant::now();
        let mut player = Player { stage: self, origin, keys: Vec::new(), exchanges: Vec::new() };
        let (mut delay, mut done) = (lane.rest, 0);
        for beat in &lane.script.beats {
            player.keys.resize_with(player.keys.len().max(beat.key + 1), || self.fresh_key());
            let woke = self.sleep_until(origin + Duration::from_secs_f64(delay + beat.at));
            let Some(extra_tokens) = woke.and_then(|()| player.send(beat.key, beat.kind)) else { break };
            // The later steps then meet the balances that they were written for.
            let late = origin.elapsed().as_secs_f64() - delay - beat.at;
            delay += (extra_tokens as f64 * self.seconds_per_token).min(late + self.seconds_per_token);
            done += 1;
            // A slow service need not get through all of the closing polls, and another case may be waiting for its turn.
            if done >= lane.script.required && origin.elapsed().as_secs_f64() > delay + lane.script.seconds() + 1.0 {
                break;
            }
            // So slow an answer decides nothing, and the cases that matter need the service more.
            let took = player.exchanges.last().map_or(0.0, |last| last.at.high.since(last.at.low).0);
            if lane.is_extra && took > self.seconds_per_token * SLOW_ANSWER {
                break;
            }
        }
        PlayedCase { exchanges: player.exchanges, is_whole: done >= lane.script.required }
    }

    fn is_running(&self) -> bool {
        self.problem.get().is_none() && check_interrupt().is_ok()
    }

    fn sleep_until(&self, then: Instant) -> Option<()> {
        while self.is_running() && then < self.deadline {
            let Some(left) = then.checked_duration_since(Instant::now()) else { return Some(()) };
            std::thread::sleep(left.min(NAP));
        }
        None
    }
}

impl Player<'_> {
    /// Gives the number of tokens that a drain got beyond those that were due.
    fn send(&mut self, key: usize, kind: Kind) -> Option<usize> {
        match kind {
            Kind::InTurn(count) => self.in_turn(key, count, count, false).map(|_| 0),
            Kind::AtOnce(count) => self.at_once(key, count).map(|_| 0),
            Kind::Drain { due, most } => self.in_turn(key, due, most, true).map(|got| got.saturating_sub(due)),
        }
    }

    /// Sends up to `most` requests, of which `due` should pass, and counts those that did.
    fn in_turn(&mut self, key: usize, due: usize, most: usize, until_denied: bool) -> Option<usize> {
        let (mut sent, mut admitted, mut quickest) = (0, 0, None::<Duration>);
        while sent < most && (admitted == sent || !until_denied) {
            let (left, began) = (due.saturating_sub(sent), Instant::now());
            let is_slow = quickest.is_some_and(|took| took.mul_f64(left as f64) > SLOW_DRAIN);
            let count = if is_slow && sent >= 3 && left >= 2 * BATCH { BATCH } else { 1 };
            admitted += self.at_once(key, count)?;
            sent += count;
            quickest = Some(quickest.unwrap_or(Duration::MAX).min(began.elapsed()));
        }
        Some(admitted)
    }

    /// Counts those that passed. Their order is not known, so they share one time and their headers say nothing.
    fn at_once(&mut self, key: usize, count: usize) -> Option<usize> {
        let (stage, name, start) = (self.stage, &self.keys[key], Barrier::new(count));
        let ask = || {
            start.wait();
            stage.ask(name)
        };
        let answers: Vec<_> = std::thread::scope(|scope| {
            let others: Vec<_> = (1..count).map(|_| scope.spawn(ask)).collect();
            let first = ask();
            others.into_iter().map(|thread| thread.join().expect("a request does not panic")).chain([first]).collect()
        });
        let mut answers = answers.into_iter().collect::<Option<Vec<_>>>()?;
        answers.sort_by_key(|decided| !decided.allowed);
        let (low, high) =
            (answers.iter().map(|each| each.at.low).min()?, answers.iter().map(|each| each.at.high).max()?);
        let at = Span { low, high }.map(|instant| Nanos((instant - self.origin).as_nanos() as u64));
        let (admitted, simultaneous) = (answers.iter().filter(|decided| decided.allowed).count(), count > 1);
        self.exchanges.extend(answers.into_iter().map(|Decided { allowed, claims, .. }| Exchange {
            key,
            at,
            allowed,
            simultaneous,
            claims: if simultaneous { Vec::new() } else { claims },
        }));
        Some(admitted)
    }
}
