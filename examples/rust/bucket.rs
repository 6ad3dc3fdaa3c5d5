//! A token bucket rate limiter, with a bucket per key. Copy it freely.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const FIRST_SWEEP: usize = 1024;

/// The answer to one request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub allowed: bool,
    pub tokens_available: f64,
    pub tokens_remaining: f64,
    pub tokens_consumed: f64,
    pub deficit: f64,
    pub wait_seconds: f64,
    /// False: no wait is long enough.
    pub can_satisfy: bool,
    /// Until the bucket is full. None: never.
    pub reset_seconds: Option<f64>,
}

/// A number that is out of range or not finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InvalidInput {
    field: &'static str,
    least: &'static str,
}

impl fmt::Display for InvalidInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} must be a finite number, {}", self.field, self.least)
    }
}

impl std::error::Error for InvalidInput {}

/// Buckets start full and gain `refill_rate` tokens a second. Thread-safe.
pub struct RateLimiter<Clock> {
    now: Clock,
    state: Mutex<State>,
}

impl<Clock: Fn() -> Duration> RateLimiter<Clock> {
    /// In production, `now` is `move || start.elapsed()`, where `start` is an `Instant`.
    pub fn new(capacity: f64, refill_rate: f64, now: Clock) -> Result<Self, InvalidInput> {
        let latest = now();
        let state = Mutex::new(State {
            quota: Quota::new(capacity, refill_rate)?,
            latest,
            balances: HashMap::new(),
            untouched: Balance::new(capacity, latest),
            sweep_at: FIRST_SWEEP,
        });
        Ok(Self { now, state })
    }

    /// Takes tokens from the bucket of `key`: all of them, or none.
    pub fn take(&self, key: &str, request_count: f64) -> Result<Decision, InvalidInput> {
        let state = &mut *self.state_now();
        let (quota, now) = (state.quota, state.latest);
        let stored = state.balances.get_mut(key);
        let balance = stored.as_deref().unwrap_or(&state.untouched);
        let decision = quota.spend(balance.at(now, quota), request_count)?;
        // A denial stores nothing, so polling cannot pile up rounding errors.
        if decision.allowed {
            let left = Balance::new(decision.tokens_remaining, now);
            match stored {
                Some(balance) => *balance = left,
                None => state.add(key, left),
            }
        }
        Ok(decision)
    }

    /// Spends ahead. The caller must sleep for the time returned, which earns the debt back.
    pub fn reserve(&self, key: &str, request_count: f64) -> Result<Duration, InvalidInput> {
        let state = &mut *self.state_now();
        let (quota, now) = (state.quota, state.latest);
        let available = state.balances.get(key).unwrap_or(&state.untouched).at(now, quota);
        let decision = quota.spend(available, request_count)?;
        if !decision.can_satisfy {
            return Err(InvalidInput { field: "request_count", least: "that the bucket can come to hold" });
        }
        state.add(key, Balance::new(available - request_count, now));
        Ok(Duration::from_nanos((decision.wait_seconds * 1e9).ceil() as u64))
    }

    /// Changes the quota from now on. Balances are kept, up to the new capacity.
    pub fn retune(&self, capacity: f64, refill_rate: f64) -> Result<(), InvalidInput> {
        let quota = Quota::new(capacity, refill_rate)?;
        let state = &mut *self.state_now();
        for balance in state.balances.values_mut().chain([&mut state.untouched]) {
            *balance = Balance::new(balance.at(state.latest, state.quota), state.latest);
        }
        state.quota = quota;
        Ok(())
    }

    /// Decides on a balance that you store yourself, `elapsed` seconds old.
    pub fn decide(&self, tokens: f64, elapsed: f64, cost: f64) -> Result<Decision, InvalidInput> {
        let tokens = not_negative("tokens", tokens)?;
        let elapsed = not_negative("elapsed", elapsed)?;
        let quota = self.state_now().quota;
        quota.spend(quota.refilled(tokens, elapsed), cost)
    }

    fn state_now(&self) -> MutexGuard<'_, State> {
        // Only the clock can panic, and it does so before anything has changed.
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        // A clock that steps back must not earn the same seconds twice.
        state.latest = state.latest.max((self.now)());
        state
    }
}

struct State {
    quota: Quota,
    latest: Duration,
    balances: HashMap<String, Balance>,
    untouched: Balance,
    sweep_at: usize,
}

impl State {
    /// Adds a key, and now and then forgets those whose buckets are full again.
    fn add(&mut self, key: &str, balance: Balance) {
        self.balances.insert(key.to_owned(), balance);
        if self.balances.len() >= self.sweep_at {
            self.balances.retain(|_, balance| balance.at(self.latest, self.quota) < self.quota.capacity);
            self.sweep_at = FIRST_SWEEP.max(2 * self.balances.len());
        }
    }
}

struct Balance {
    tokens: f64,
    since: Duration,
}

impl Balance {
    fn new(tokens: f64, since: Duration) -> Self {
        Self { tokens, since }
    }

    fn at(&self, now: Duration, quota: Quota) -> f64 {
        quota.refilled(self.tokens, (now - self.since).as_secs_f64())
    }
}

#[derive(Clone, Copy)]
struct Quota {
    capacity: f64,
    refill_rate: f64,
}

impl Quota {
    fn new(capacity: f64, refill_rate: f64) -> Result<Self, InvalidInput> {
        Ok(Self { capacity: positive("capacity", capacity)?, refill_rate: not_negative("refill_rate", refill_rate)? })
    }

    fn refilled(self, tokens: f64, elapsed: f64) -> f64 {
        self.capacity.min(tokens + elapsed * self.refill_rate)
    }

    fn spend(self, available: f64, request_count: f64) -> Result<Decision, InvalidInput> {
        let cost = positive("request_count", request_count)?;
        let allowed = available >= cost;
        let consumed = if allowed { cost } else { 0.0 };
        let deficit = (cost - available).max(0.0);
        let worth_waiting = !allowed && self.refill_rate > 0.0 && cost <= self.capacity;
        let wait = (deficit / self.refill_rate).min(f64::MAX);
        let room = self.capacity - (available - consumed);
        let reset = if room > 0.0 { (room / self.refill_rate).min(f64::MAX) } else { 0.0 };
        Ok(Decision {
            allowed,
            tokens_available: available,
            tokens_remaining: available - consumed,
            tokens_consumed: consumed,
            deficit,
            wait_seconds: if worth_waiting { wait } else { 0.0 },
            can_satisfy: allowed || worth_waiting,
            reset_seconds: (self.refill_rate > 0.0 || room <= 0.0).then_some(reset),
        })
    }
}

fn positive(field: &'static str, value: f64) -> Result<f64, InvalidInput> {
    let (valid, least) = (value.is_finite() && value > 0.0, "above 0");
    valid.then_some(value).ok_or(InvalidInput { field, least })
}

fn not_negative(field: &'static str, value: f64) -> Result<f64, InvalidInput> {
    let (valid, least) = (value.is_finite() && value >= 0.0, "0 or more");
    valid.then_some(value).ok_or(InvalidInput { field, least })
}
