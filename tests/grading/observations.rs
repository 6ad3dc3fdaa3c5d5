//! The grader by itself, on what a case cannot say: an unknown start, a debt, a time in a span.

use bucketproof::internals::core::{Action, Nanos, Quota, Rate};
use bucketproof::internals::grade::{Grader, Observation, Span, Start, Strictness, Terms};
use bucketproof::{Positive, Traits};

/// For each (earliest, latest, cost, allowed), at a capacity of 2 and 1 token a second: whether that was acceptable.
fn accepted(start: Start, lends: bool, seen: &[(f64, f64, f64, bool)]) -> Vec<bool> {
    let (traits, positive) = (Traits { lends, ..Traits::default() }, |number| Positive::new(number).unwrap());
    let quota = Quota { capacity: positive(2.0), refill_rate: Rate::new(1, 1).unwrap() };
    let mut grader = Grader::new(quota, Terms { start, ..Terms::new(&traits, Strictness::Tolerant) });
    let observe = |&(low, high, cost, allowed): &(f64, f64, f64, bool)| {
        let at = Span { low, high }.map(|seconds| Nanos((seconds * 1e9) as u64));
        let observation = Observation { at, action: Action::Take(positive(cost)), answer: &allowed.into() };
        grader.observe(observation).allowed.contains(allowed)
    };
    seen.iter().map(observe).collect()
}

fn at(seconds: f64, cost: f64, allowed: bool) -> (f64, f64, f64, bool) {
    (seconds, seconds, cost, allowed)
}

#[test]
fn an_empty_bucket_must_earn_its_first_token() {
    assert_eq!(accepted(Start::Empty, false, &[at(0.9, 1.0, true)]), [false]);
    assert_eq!(accepted(Start::Empty, false, &[at(0.0, 1.0, false), at(1.1, 1.0, false)]), [true, false]);
    let made_at_first_use = [at(5.0, 1.0, false), at(5.9, 1.0, false), at(6.1, 1.0, false)];
    assert_eq!(accepted(Start::Empty, false, &made_at_first_use), [true, true, false]);
}

#[test]
fn an_unknown_balance_is_anything_from_empty_to_full() {
    assert_eq!(accepted(Start::Unknown, false, &[at(0.0, 1.0, false), at(1.1, 1.0, false)]), [true, false]);
    assert_eq!(accepted(Start::Unknown, false, &[at(0.0, 1.0, true); 3]), [true, true, false]);
    let drained = [at(0.0, 2.0, true), at(0.9, 1.0, false), at(1.1, 1.0, false)];
    assert_eq!(accepted(Start::Unknown, false, &drained), [true, true, false]);
}

#[test]
fn a_debt_is_repaid_before_the_next_request() {
    let after_borrowing = |next| accepted(Start::Full, true, &[at(0.0, 5.0, true), next]);
    assert_eq!(after_borrowing(at(2.9, 1.0, true)), [true, false]);
    assert_eq!(after_borrowing(at(2.9, 1.0, false)), [true, true]);
    assert_eq!(after_borrowing(at(3.1, 9.0, false)), [true, false]);
}

#[test]
fn a_time_in_a_span_demands_only_what_holds_throughout() {
    let after_draining = |next| accepted(Start::Full, false, &[(0.0, 0.3, 2.0, true), next])[1];
    assert!(after_draining((0.8, 1.01, 1.0, true)) && !after_draining((0.8, 0.99, 1.0, true)));
    assert!(after_draining((1.29, 1.9, 1.0, false)) && !after_draining((1.31, 1.9, 1.0, false)));
    assert_eq!(accepted(Start::Full, false, &[(0.0, 1.1, 1.0, true); 4]), [true, true, true, false]);
}

#[test]
fn one_slow_answer_does_not_blur_later_ones() {
    let after_a_slow_one = |next| accepted(Start::Full, false, &[at(0.0, 2.0, true), (0.1, 1.0, 1.0, true), next])[2];
    assert!(after_a_slow_one(at(1.9, 1.0, false)) && !after_a_slow_one(at(2.1, 1.0, false)));
}

#[test]
fn grading_carries_on_after_a_violation() {
    let seen = [at(0.0, 2.0, true), at(0.0, 2.0, true), at(1.1, 1.0, true), at(1.1, 1.0, true), at(3.0, 1.0, false)];
    assert_eq!(accepted(Start::Full, false, &seen), [true, false, true, false, false]);
}
