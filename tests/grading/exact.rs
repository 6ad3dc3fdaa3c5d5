use bucketproof::internals::corpus::{Case, Grade};
use bucketproof::internals::grade::Strictness;
use serde_json::{Value, json};

use crate::{case, step, trace, verdict};

fn passes(case: &Case, declared: Value, last: Value) -> bool {
    verdict(case, &declared, Strictness::Exact, last) == Grade::Pass
}

#[test]
fn every_tie_is_strict() {
    for tie in [step([10.0, 0.3, 0.1, 3.0, 1.0]), trace(1.0, "1/60", &[(0.0, 1.0), (60.0, 1.0)])] {
        assert!(passes(&tie, json!({}), json!({"allowed": true})));
        assert!(!passes(&tie, json!({}), json!({"allowed": false})));
        assert!(!passes(&tie, json!({"clock_resolution_ns": 1}), json!({"allowed": false})));
        for inexact in
            [json!({"clock_resolution_ns": 1000}), json!({"refill": "ticked"}), json!({"rate_tolerance": 0.001})]
        {
            assert!(passes(&tie, inexact, json!({"allowed": false})));
        }
    }
    let race = case(
        "race",
        json!({"capacity": 0.3, "refill_rate": 1, "steps": [{"at_s": 0, "request_count": 0.1, "callers": 4}]}),
    );
    assert_eq!([2, 3].map(|admitted| passes(&race, json!({}), json!({"admitted": admitted}))), [false, true]);
}

#[test]
fn a_step_needs_the_very_double_and_a_trace_twelve_digits() {
    let remaining =
        |case: &Case, value: f64| passes(case, json!({}), json!({"allowed": true, "tokens_remaining": value}));
    assert_eq!(
        [9_999_999_999_999_998.0, 1e16].map(|value| remaining(&step([1e16, 0.0, 1e16, 0.0, 1.0]), value)),
        [true, false]
    );
    let values = [4.0 - 5e-12, 4.0 - 3e-12, 4.0 + 3e-12, 4.0 + 5e-12];
    assert_eq!(values.map(|value| remaining(&trace(5.0, 1, &[(0.0, 1.0)]), value)), [false, true, true, false]);
    let consumed = |value: f64| {
        passes(&trace(5.0, 1, &[(0.0, 4.0)]), json!({}), json!({"allowed": true, "tokens_consumed": value}))
    };
    assert_eq!(values.map(consumed), [false, true, true, false]);
}

#[test]
fn traits_about_reporting_still_hold() {
    let denied = step([10.0, 2.0, 2.5, 0.0, 4.0]);
    let accepted = |declared: Value, output: &str, values: [f64; 4]| {
        values.map(|value| passes(&denied, declared.clone(), json!({"allowed": false, output: value})))
    };
    let inner = [false, true, true, false];
    assert_eq!(accepted(json!({"remaining": "floor"}), "tokens_remaining", [1.9, 2.0, 2.5, 2.6]), inner);
    assert_eq!(accepted(json!({"remaining": "floor"}), "deficit", [1.4, 1.5, 2.0, 2.1]), inner);
    assert_eq!(accepted(json!({}), "deficit", [1.4, 1.5, 1.5, 2.0]), inner);
    assert_eq!(accepted(json!({"wait_resolution_ns": 1_000_000_000}), "wait_seconds", [0.7, 0.75, 1.749, 1.75]), inner);
    let allowed = step([10.0, 2.0, 2.5, 0.0, 1.0]);
    assert!(!passes(
        &allowed,
        json!({"wait_resolution_ns": 1_000_000_000}),
        json!({"allowed": true, "wait_seconds": 0.5})
    ));
    assert!(!passes(&allowed, json!({"remaining": "floor"}), json!({"allowed": true, "deficit": 0.5})));
}
