//! When a caller that waits may be served.

use bucketproof::Answer;
use bucketproof::internals::corpus::{Grade, Reply, grade};
use bucketproof::internals::grade::Strictness;
use serde_json::{Value, json};

use crate::{case, traits};

const NEVER: f64 = f64::INFINITY;

/// Each waiter is (arrives, cost, is cancelled, was served), at a capacity of 2 and 1 token a second.
fn graded(suite: &str, declared: Value, waiters: &[(f64, f64, f64, f64)]) -> String {
    let finite = |seconds: f64| seconds.is_finite().then_some(seconds);
    let step = |&(at, cost, cancel, _): &_| json!({"at_s": at, "request_count": cost, "cancel_s": finite(cancel)});
    let case =
        case(suite, json!({"capacity": 2, "refill_rate": 1, "steps": waiters.iter().map(step).collect::<Vec<_>>()}));
    let answers = waiters.iter().map(|waiter| Answer { granted_ns: finite(waiter.3 * 1e9), ..Answer::default() });
    match grade(&case, &Reply::Answers(answers.collect()), &traits(declared), Strictness::Exact) {
        Grade::Fail(failure) => failure.to_string(),
        other => format!("{other:?}"),
    }
}

const DRAIN: (f64, f64, f64, f64) = (0.0, 2.0, NEVER, 0.0);

#[test]
fn a_caller_is_served_when_its_tokens_are_due() {
    let served_at = |declared: Value, at| graded("acquire", declared, &[DRAIN, (0.25, 1.0, NEVER, at)]);
    assert_eq!([0.999_999, 1.000_002].map(|at| served_at(json!({}), at)), ["Pass", "Pass"]);
    assert_eq!(served_at(json!({}), 0.25), "step 2: served at 0.25 s, and must wait until 1 s");
    assert_eq!(served_at(json!({}), 1.01), "step 2: served at 1.01 s, and must be served by 1 s");
    assert_eq!(served_at(json!({}), NEVER), "the answer to step 2 has no \"granted_ns\"");
    let on_a_timer = |at| served_at(json!({"wait_resolution_ns": 1_000_000}), at) == "Pass";
    assert_eq!([0.999_99, 1.001, 1.001_01].map(on_a_timer), [false, true, false]);
}

#[test]
fn a_limiter_that_lends_makes_the_next_caller_wait() {
    let lent = [DRAIN, (0.0, 2.0, NEVER, 0.0), (0.0, 1.0, NEVER, 2.0)];
    assert_eq!(graded("acquire", json!({"lends": true}), &lent), "Pass");
    assert_eq!(graded("acquire", json!({}), &lent), "step 2: served at 0 s, and must wait until 2 s");
}

#[test]
fn waiters_may_be_served_in_any_order_but_each_in_its_turn() {
    let served =
        |large, small| graded("queue", json!({}), &[DRAIN, (0.0, 2.0, NEVER, large), (0.5, 1.0, NEVER, small)]);
    assert_eq!([served(2.0, 3.0), served(3.0, 1.0)], ["Pass", "Pass"]);
    assert_eq!(served(2.0, 2.0), "step 3: served at 2 s, and must wait until 3 s");
    assert_eq!(served(2.0, NEVER), "step 3: never served, and must be served by 3 s");
}

#[test]
fn a_waiter_is_starved_once_later_ones_have_taken_more_than_the_capacity() {
    let overtaken_by = |count: u32, fair: bool| {
        let small = (1..=count).map(|turn| (f64::from(turn) - 0.5, 1.0, NEVER, f64::from(turn)));
        let waiters: Vec<_> = [DRAIN, (0.0, 2.0, NEVER, f64::from(count) + 2.0)].into_iter().chain(small).collect();
        graded("queue", json!({"fair": fair}), &waiters)
    };
    assert_eq!([overtaken_by(2, true), overtaken_by(3, false)], ["Pass"; 2]);
    assert_eq!(overtaken_by(3, true), "step 2: served at 5 s, and must be served by 3 s");
}

#[test]
fn a_cancelled_waiters_tokens_come_back_unless_another_is_behind_it() {
    let next_served =
        |arrives, at| graded("queue", json!({}), &[DRAIN, (0.0, 2.0, 0.5, NEVER), (arrives, 1.0, NEVER, at)]);
    assert_eq!([next_served(0.75, 1.0), next_served(0.25, 1.0), next_served(0.25, 3.0)], ["Pass"; 3]);
    assert_eq!(next_served(0.75, 3.0), "step 3: served at 3 s, and must be served by 1 s");
    assert_eq!(next_served(0.75, 0.75), "step 3: served at 0.75 s, and must wait until 1 s");
    let alone = |cancelled, served| graded("queue", json!({}), &[DRAIN, (0.0, 1.0, cancelled, served)]);
    assert_eq!(alone(0.5, 1.0), "step 2: served at 1 s, after it was cancelled");
    assert_eq!(alone(5.0, NEVER), "step 2: never served, and must be served by 1 s");
}
