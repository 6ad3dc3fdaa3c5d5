//! Makes races show. You need not edit this file.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use super::clock::tell_redis;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// One call for each caller, which any thread may make.
pub struct Race<'a> {
    take: Box<dyn Fn() -> Result<bool> + Send + Sync + 'a>,
    unclaimed: AtomicIsize,
    unfinished: AtomicUsize,
    admitted: AtomicUsize,
    failure: Mutex<Result<()>>,
}

/// A way to get a race's calls made.
pub type Runner<'r, 'a> = &'r dyn Fn(&Arc<Race<'a>>);

/// Runs a race, and counts the callers that got through.
pub fn admitted<'a>(
    callers: usize,
    take: impl Fn() -> Result<bool> + Send + Sync + 'a,
    run: Runner<'_, 'a>,
) -> Result<usize> {
    tell_redis(format_args!("race {callers}"));
    let race = Arc::new(Race {
        take: Box::new(take),
        unclaimed: (callers as isize).into(),
        unfinished: callers.into(),
        admitted: 0.into(),
        failure: Ok(()).into(),
    });
    run(&race);
    while race.unfinished.load(SeqCst) > 0 {
        thread::yield_now();
    }
    let outcome = std::mem::replace(&mut *race.failure.lock().unwrap(), Ok(()));
    outcome.map(|()| race.admitted.load(SeqCst))
}

pub fn in_turn(race: &Arc<Race<'_>>) {
    while race.call_once() {}
}

pub fn thread_each(race: &Arc<Race<'_>>) {
    let callers = race.unfinished.load(SeqCst);
    let start = Barrier::new(callers);
    thread::scope(|scope| {
        for _ in 0..callers {
            scope.spawn(|| (start.wait(), race.call_once()));
        }
    });
}

/// Gives `play` a runner whose races other threads are ready to join at once.
pub fn with_helpers<'a, T>(play: impl FnOnce(Runner<'_, 'a>) -> T) -> T {
    let (current, stopped) = (Mutex::new(None), AtomicBool::new(false));
    let help = |naps: bool| {
        while !stopped.load(SeqCst) {
            let race = current.try_lock().ok().and_then(|race| race.clone());
            race.iter().for_each(in_turn);
            // One spins on another core. The others nap, and so break in on a busy core when they wake.
            if naps {
                thread::sleep(Duration::from_micros(20));
            }
        }
    };
    let one_core = thread::available_parallelism().map_or(true, |cores| cores.get() == 1);
    thread::scope(|scope| {
        for naps in [one_core, true, true, true] {
            scope.spawn(move || help(naps));
        }
        let played = catch_unwind(AssertUnwindSafe(|| {
            play(&|race| {
                *current.lock().unwrap() = Some(Arc::clone(race));
                in_turn(race);
            })
        }));
        stopped.store(true, SeqCst);
        played.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Race<'_> {
    fn call_once(&self) -> bool {
        if self.unclaimed.load(SeqCst) <= 0 || self.unclaimed.fetch_sub(1, SeqCst) <= 0 {
            return false;
        }
        match catch_unwind(AssertUnwindSafe(&self.take)).unwrap_or_else(|_| Err("a caller panicked".into())) {
            Ok(allowed) => _ = self.admitted.fetch_add(allowed.into(), SeqCst),
            Err(error) => *self.failure.lock().unwrap() = Err(error),
        }
        tell_redis(format_args!("done"));
        self.unfinished.fetch_sub(1, SeqCst);
        true
    }
}
