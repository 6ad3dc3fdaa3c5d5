//! Connects a limiter to bucketproof. This is the only file to edit.

mod protocol;

use protocol::{Answer, Clock, Limiter, Quota, Result};

fn main() -> Result<()> {
    protocol::serve::<Subject>(serde_json::json!({
        "name": "rust",
        // Those that your limiter has no method for are left out. So is "keys", if `take` has `_key`.
        "suites": ["step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire"],
        // Its deliberate limits, such as {"whole_tokens": true, "clock_resolution_ns": 1000000}.
        "traits": {},
    }))
}

// PLUG IN YOUR LIMITER HERE, in place of the rest of this file. For example:
//
//     struct Subject(std::sync::Mutex<MyLimiter>, Clock);
//
//     impl Limiter for Subject {
//         fn new(quota: Quota, clock: Clock) -> Result<Self> {
//             let limiter = MyLimiter::new(quota.capacity, quota.refill_rate, clock.now());
//             Ok(Self(limiter.into(), clock))
//         }
//
//         fn take(&self, _key: &str, cost: f64) -> Result<Answer> {
//             let allowed = self.0.lock().unwrap().allow(cost, self.1.now());
//             Ok(Answer { allowed, ..Answer::default() })
//         }
//     }
mod bucket;

struct Subject(bucket::RateLimiter<Box<dyn Fn() -> std::time::Duration + Sync>>, Clock);

// Each method but `new` may be left out.
impl Limiter for Subject {
    fn new(quota: Quota, clock: Clock) -> Result<Self> {
        let reader = clock.clone();
        let now = Box::new(move || reader.now());
        Ok(Self(bucket::RateLimiter::new(quota.capacity, quota.refill_rate, now as _)?, clock))
    }

    fn take(&self, key: &str, cost: f64) -> Result<Answer> {
        let decision = self.0.take(key, cost)?;
        Ok(Answer {
            allowed: decision.allowed,
            tokens_remaining: Some(decision.tokens_remaining),
            wait_seconds: Some(decision.wait_seconds),
            can_satisfy: Some(decision.can_satisfy),
            reset_seconds: decision.reset_seconds,
            ..Answer::default()
        })
    }

    fn acquire(&self, key: &str, cost: f64) -> Result<()> {
        self.1.sleep(self.0.reserve(key, cost)?);
        Ok(())
    }

    fn retune(&self, quota: Quota) -> Result<()> {
        Ok(self.0.retune(quota.capacity, quota.refill_rate)?)
    }

    fn step(&self, tokens: f64, elapsed: f64, cost: f64) -> Result<Answer> {
        let decision = self.0.decide(tokens, elapsed, cost)?;
        Ok(Answer {
            allowed: decision.allowed,
            tokens_available: Some(decision.tokens_available),
            tokens_remaining: Some(decision.tokens_remaining),
            tokens_consumed: Some(decision.tokens_consumed),
            deficit: Some(decision.deficit),
            wait_seconds: Some(decision.wait_seconds),
            can_satisfy: Some(decision.can_satisfy),
            ..Answer::default()
        })
    }
}
