//! governor, in process.

use std::num::NonZeroU32;
use std::time::Duration;

use bucketproof::{Answer, Limiter, Remaining, Setup, Traits};
use governor::clock::{Clock, FakeRelativeClock};
use governor::middleware::StateInformationMiddleware;
use governor::state::{InMemoryState, NotKeyed};
use governor::{Quota, RateLimiter};

pub struct Governor(RateLimiter<NotKeyed, InMemoryState, FakeRelativeClock, StateInformationMiddleware>);

impl Limiter for Governor {
    fn traits() -> Traits {
        Traits {
            whole_tokens: true,
            max_tokens: f64::from(u32::MAX).try_into().ok(),
            zero_rate: false,
            remaining: Remaining::Floor,
            ..Traits::default()
        }
    }

    fn new(setup: Setup) -> Result<Self, String> {
        let period_ns = setup.refill_period.as_nanos() / u128::from(setup.refill_tokens);
        if period_ns * setup.capacity as u128 > u128::from(u64::MAX) {
            return Err("the time to fill, in nanoseconds, does not fit in 64 bits".into());
        }
        let quota = Quota::with_period(Duration::from_nanos(period_ns as u64)).ok_or("over a token a nanosecond")?;
        let limiter = RateLimiter::direct_with_clock(quota.allow_burst(whole(setup.capacity)), Default::default());
        Ok(Self(limiter.with_middleware()))
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        let clock = self.0.clock();
        clock.advance(now - Duration::from(clock.now()));
        match self.0.check_n(whole(cost)) {
            Ok(Ok(state)) => Answer { tokens_remaining: Some(state.remaining_burst_capacity().into()), ..true.into() },
            Ok(Err(not_until)) => {
                let wait_seconds = Some(not_until.wait_time_from(clock.now()).as_secs_f64());
                Answer { wait_seconds, can_satisfy: Some(true), ..false.into() }
            }
            Err(_insufficient_capacity) => Answer { can_satisfy: Some(false), ..false.into() },
        }
    }
}

fn whole(tokens: f64) -> NonZeroU32 {
    NonZeroU32::new(tokens as u32).expect("the traits keep amounts whole and in range")
}
