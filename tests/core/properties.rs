//! Promises that hold for every input, on seeded random ones.

use bucketproof::internals::core::{Bucket, Exact};
use bucketproof::{Input, NonNegative, Positive, decide};
use fastrand::Rng;

/// Typed decimals, fractions, 17 digits, and now and then any double at all.
fn positive(rng: &mut Rng) -> f64 {
    match rng.u8(..20) {
        0 => f64::from_bits(rng.u64(1..=f64::MAX.to_bits())),
        1..7 => f64::from(rng.u32(1..10_000)) / 10f64.powi(rng.i32(0..4)),
        7..13 => f64::from(rng.u32(1..1000)) / [3.0, 7.0, 60.0, 3600.0, 86_400.0][rng.usize(..5)],
        _ => rng.u64(1..1 << 53) as f64 / 2f64.powi(rng.i32(44..56)),
    }
}

fn input(rng: &mut Rng) -> Input {
    let [capacity, rate, tokens, elapsed, cost] = [(); 5].map(|()| positive(rng));
    let mut or_zero = |value: f64| if rng.u8(..8) == 0 { 0.0 } else { value };
    Input::new(capacity, or_zero(rate), or_zero(tokens), or_zero(elapsed), cost).unwrap()
}

fn number(value: f64) -> NonNegative {
    NonNegative::new(value).unwrap()
}

#[test]
fn no_chain_of_calls_creates_tokens() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let mut call = input(&mut rng);
        let (mut earned, mut spent) = (Exact::from(call.tokens), Exact::ZERO);
        for _ in 0..20 {
            let outcome = decide(call).outcome;
            earned = &earned + &(&Exact::from(call.elapsed) * &call.refill_rate.into());
            spent = &spent + &number(outcome.tokens_consumed).into();
            assert!(&spent + &number(outcome.tokens_remaining).into() <= earned, "{call:?}");
            let next = input(&mut rng);
            call = Input {
                tokens: number(outcome.tokens_remaining),
                elapsed: next.elapsed,
                request_count: next.request_count,
                ..call
            };
        }
    }
}

#[test]
fn a_client_that_waits_as_told_gets_through_and_never_overspends() {
    let mut rng = Rng::with_seed(2);
    let mut retries = 0;
    for _ in 0..20_000 {
        let call = input(&mut rng);
        let denied = decide(call).outcome;
        if denied.allowed || !denied.can_satisfy || denied.wait_seconds == f64::MAX {
            continue;
        }
        let retry = Input { tokens: number(denied.tokens_remaining), elapsed: number(denied.wait_seconds), ..call };
        assert!(decide(retry).outcome.allowed, "{call:?}");
        let earned = &Exact::from(retry.tokens) + &(&Exact::from(retry.elapsed) * &retry.refill_rate.into());
        assert!(earned >= call.request_count.into(), "{call:?}");
        assert!(
            !decide(Input { elapsed: number(denied.wait_seconds * 0.999 - 5e-324), ..retry }).outcome.allowed,
            "{call:?}"
        );
        retries += 1;
    }
    assert!(retries > 500, "only {retries} inputs were denied with a wait");
}

#[test]
fn no_input_panics_and_every_output_is_finite() {
    let mut rng = Rng::with_seed(3);
    let edges =
        [0.0, 5e-324, f64::MIN_POSITIVE, 1e-12, 1.0, 1e7, 1e12, 2f64.powi(32), 2f64.powi(53), 2f64.powi(64), f64::MAX];
    for _ in 0..5000 {
        let [a, b, c, d, e] = [(); 5]
            .map(|()| if rng.bool() { edges[rng.usize(..edges.len())] } else { f64::from_bits(rng.u64(..) >> 1) });
        let Ok(call) = Input::new(a, b, c, d, e) else { continue };
        let outcome = decide(call).outcome;
        for value in [outcome.tokens_available, outcome.tokens_remaining, outcome.deficit, outcome.wait_seconds] {
            assert!(value.is_finite() && value.is_sign_positive(), "{call:?}");
        }
        assert_eq!(outcome.allowed, outcome.tokens_available >= e, "{call:?}");
    }
}

#[test]
fn a_trace_loses_nothing_however_finely_it_is_polled() {
    let one = Positive::new(1.0).unwrap();
    let mut bucket = Bucket::new(one.into(), Exact::ratio(1, 86_400));
    assert!(bucket.take(one).allowed);
    for poll in 1..10_000 {
        bucket.advance_to(poll * 7_000_001);
        assert!(!bucket.take(one).allowed);
    }
    bucket.advance_to(86_399_999_999_999);
    assert_eq!(bucket.take(one).wait_seconds, 1e-9);
    bucket.advance_to(86_400_000_000_000);
    bucket.advance_to(5);
    assert_eq!(bucket.now_ns(), 86_400_000_000_000);
    assert!(bucket.try_take(&one.into()) && bucket.balance().is_zero());
}
