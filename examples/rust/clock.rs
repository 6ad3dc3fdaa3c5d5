//! The fake clock. You need not edit this file.

#![allow(dead_code, reason = "a limiter needs only some of these")]

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

const TIMERS_PER_STEP: usize = 1000;
const SLEEPS_PER_WAIT: usize = 1_000_000;

/// What a sleep unwinds with, when a wait goes on for more sleeps than can be played.
pub struct TooManySleeps;

/// The fake clock. Its clones tell the same time.
#[derive(Clone)]
pub struct Clock(Arc<Shared>);

struct Shared {
    epoch: (u64, Instant),
    now_ns: AtomicU64,
    latest_ns: AtomicU64,
    step: AtomicUsize,
    sleeps: AtomicUsize,
    waiter: OnceLock<ThreadId>,
    has_timers: AtomicBool,
    timers: Mutex<Vec<Timer>>,
}

struct Timer {
    due_ns: u64,
    period: Duration,
    run: Box<dyn FnMut() + Send>,
}

impl Clock {
    /// The time since 1970. It steps back in the rewind suite.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.0.now_ns.load(Relaxed))
    }

    /// Stands in for `Instant::now`, and never steps back.
    pub fn instant(&self) -> Instant {
        self.0.epoch.1 + Duration::from_nanos(self.0.latest_ns.load(Relaxed) - self.0.epoch.0)
    }

    /// Moves the clock on, inside `acquire`. Anywhere else it sleeps in real time.
    pub fn sleep(&self, duration: Duration) {
        if self.0.waiter.get() != Some(&thread::current().id()) {
            thread::sleep(duration);
        } else if self.0.sleeps.fetch_add(1, Relaxed) > SLEEPS_PER_WAIT {
            std::panic::resume_unwind(Box::new(TooManySleeps));
        } else if !duration.is_zero() {
            self.advance(self.after(duration));
        }
    }

    /// Stands in for a background thread that calls `run` once a period.
    pub fn every(&self, period: Duration, run: impl FnMut() + Send + 'static) {
        self.0.has_timers.store(true, Relaxed);
        self.0.timers.lock().unwrap().push(Timer { due_ns: self.after(period), period, run: Box::new(run) });
    }

    pub(super) fn at(epoch_ns: u64) -> Self {
        Self(Arc::new(Shared {
            epoch: (epoch_ns, Instant::now()),
            now_ns: epoch_ns.into(),
            latest_ns: epoch_ns.into(),
            step: 0.into(),
            sleeps: 0.into(),
            waiter: OnceLock::new(),
            has_timers: false.into(),
            timers: Mutex::default(),
        }))
    }

    /// From now on, this thread's sleeps are fake.
    pub(super) fn let_this_thread_wait(&self) {
        self.0.waiter.get_or_init(|| thread::current().id());
    }

    pub(super) fn begin_step(&self, index: usize, at_ns: u64) {
        self.0.step.store(index, Relaxed);
        self.0.sleeps.store(0, Relaxed);
        self.advance(self.0.epoch.0 + at_ns);
    }

    /// The time since the case began.
    pub(super) fn at_ns(&self) -> u64 {
        self.0.now_ns.load(Relaxed) - self.0.epoch.0
    }

    /// Drops the timers, and says whether anything else still holds the clock.
    pub(super) fn end(self) -> bool {
        self.0.timers.lock().unwrap().clear();
        Arc::strong_count(&self.0) > 1
    }

    /// Sets the time, running timers on the way. After many, each runs just once more.
    fn advance(&self, to_ns: u64) {
        let mut fired = 0;
        while let Some(mut timer) = self.timer_due_by(to_ns) {
            fired += 1;
            self.set(if fired > TIMERS_PER_STEP { to_ns } else { timer.due_ns });
            (timer.run)();
            timer.due_ns = self.after(timer.period);
            self.0.timers.lock().unwrap().push(timer);
        }
        self.set(to_ns);
    }

    fn timer_due_by(&self, to_ns: u64) -> Option<Timer> {
        let mut timers = self.0.has_timers.load(Relaxed).then(|| self.0.timers.lock().unwrap())?;
        let due = (0..timers.len()).filter(|&index| timers[index].due_ns <= to_ns.min(u64::MAX - 1));
        due.min_by_key(|&index| timers[index].due_ns).map(|soonest| timers.remove(soonest))
    }

    fn after(&self, duration: Duration) -> u64 {
        self.0.latest_ns.load(Relaxed).saturating_add(duration.as_nanos().clamp(1, u64::MAX.into()) as u64)
    }

    fn set(&self, ns: u64) {
        self.0.now_ns.store(ns, Relaxed);
        self.0.latest_ns.store(ns.max(self.0.latest_ns.load(Relaxed)), Relaxed);
        tell_redis(format_args!("step {} {ns}", self.0.step.load(Relaxed)));
    }
}

pub fn redis_events() -> Option<&'static File> {
    static FILE: OnceLock<Option<File>> = OnceLock::new();
    let open = |path| File::options().append(true).create(true).open(path).expect("the events file opens");
    FILE.get_or_init(|| std::env::var_os("BUCKETPROOF_REDIS_EVENTS").map(open)).as_ref()
}

/// Under --with-redis, tells the private server what the case is doing.
pub fn tell_redis(event: std::fmt::Arguments<'_>) {
    if let Some(mut file) = redis_events() {
        file.write_all(format!("{event}\n").as_bytes()).expect("the events file takes a line");
    }
}
