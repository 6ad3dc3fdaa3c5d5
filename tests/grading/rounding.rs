//! The README's sentence on rounding, held against whole limiters just inside it and just outside it.

use std::time::Duration;

use bucketproof::internals::corpus::Corpus;
use bucketproof::internals::drivers::InProcess;
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::run_and_grade;
use bucketproof::{Answer, Limiter, Setup};

const CLOCK: u8 = 0;
const BALANCE: u8 = 1;
const WAIT: u8 = 2;
const RATE: u8 = 3;

/// A bucket in doubles, with one thing off by so many billionths: of a second, of a token, or of the rate.
struct Off<const WHAT: u8, const BY: u32> {
    setup: Setup,
    tokens: f64,
    updated: Duration,
}

impl<const WHAT: u8, const BY: u32> Limiter for Off<WHAT, BY> {
    fn new(setup: Setup) -> Result<Self, String> {
        Ok(Self { setup, tokens: setup.capacity, updated: Duration::ZERO })
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        let off = |what| if what == WHAT { f64::from(BY) * 1e-9 } else { 0.0 };
        let now = if now.is_zero() { now } else { now + Duration::from_secs_f64(off(CLOCK)) };
        let rate = self.setup.refill_rate * (1.0 + off(RATE));
        (self.tokens, self.updated) =
            (self.setup.capacity.min(self.tokens + (now - self.updated).as_secs_f64() * rate), now);
        let allowed = self.tokens >= cost;
        let waits = !allowed && rate > 0.0 && cost <= self.setup.capacity;
        let wait_seconds = waits.then(|| (cost - self.tokens) / rate + off(WAIT));
        self.tokens -= if allowed { cost } else { 0.0 };
        Answer { tokens_remaining: Some(self.tokens - off(BALANCE)), wait_seconds, ..allowed.into() }
    }
}

fn passes<L: Limiter>() -> bool {
    let (corpus, mut driver) = (Corpus::embedded(), InProcess::new::<L>("off").unwrap());
    let results = run_and_grade(&mut driver, &corpus.select(&[]).unwrap(), Strictness::Tolerant, &|_| ()).unwrap();
    results.iter().all(|graded| graded.failure().is_none())
}

#[test]
fn a_clock_may_be_off_by_a_microsecond_and_a_bit() {
    assert_eq!([passes::<Off<CLOCK, 1350>>(), passes::<Off<CLOCK, 1500>>()], [true, false]);
}

#[test]
fn a_wait_may_be_off_by_as_much_again() {
    assert_eq!([passes::<Off<WAIT, 1350>>(), passes::<Off<WAIT, 1500>>()], [true, false]);
}

#[test]
fn a_reported_balance_may_be_off_by_a_millionth_of_a_token() {
    assert_eq!([passes::<Off<BALANCE, 1000>>(), passes::<Off<BALANCE, 1010>>()], [true, false]);
}

#[test]
fn a_rate_may_be_off_in_its_ninth_digit() {
    assert_eq!([passes::<Off<RATE, 1>>(), passes::<Off<RATE, 100>>()], [true, false]);
}
