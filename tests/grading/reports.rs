use bucketproof::internals::corpus::{Case, Grade, Reply, grade};
use bucketproof::internals::grade::Strictness;
use bucketproof::{Answer, Traits};
use serde_json::{Value, json};

use crate::{accepts, case, step, trace, verdict};

/// Asserts that the outer two values are refused and the inner two accepted.
#[track_caller]
fn spans(case: &Case, declared: Value, allowed: bool, output: &str, values: [f64; 4]) {
    let accepted = values.map(|value| accepts(case, &declared, json!({"allowed": allowed, output: value})));
    assert_eq!(accepted, [false, true, true, false], "{output} {values:?}");
}

/// 2.5 tokens are there for the last request.
fn asking(cost: f64) -> Case {
    trace(10.0, 0.5, &[(0.0, 10.0), (5.0, cost)])
}

#[test]
fn a_trace_may_report_microtokens_and_a_step_may_not() {
    let around = |value: f64| [value - 2e-6, value - 1.6e-6, value + 1.6e-6, value + 2e-6];
    spans(&asking(1.0), json!({}), true, "tokens_available", around(2.5));
    spans(&asking(1.0), json!({}), true, "tokens_remaining", around(1.5));
    spans(&asking(1.0), json!({}), true, "tokens_consumed", [0.999_998, 0.999_999, 1.000_001, 1.000_002]);
    spans(&asking(1.0), json!({}), true, "deficit", [-2e-6, -1e-6, 1e-6, 2e-6]);
    spans(&asking(3.0), json!({}), false, "tokens_available", around(2.5));
    spans(&asking(3.0), json!({}), false, "tokens_remaining", around(2.5));
    spans(&asking(3.0), json!({}), false, "tokens_consumed", [-1e-9, 0.0, 0.0, 1e-9]);
    spans(&asking(3.0), json!({}), false, "deficit", around(0.5));
    spans(
        &trace(10.0, 1, &[(0.0, 4.0)]),
        json!({}),
        true,
        "tokens_remaining",
        [5.999_998, 5.999_999, 6.000_001, 6.000_002],
    );
    spans(
        &step([10.0, 1.0, 5.0, 0.0, 1.0]),
        json!({}),
        true,
        "tokens_remaining",
        [4.0 - 4e-9, 4.0 - 2e-9, 4.0 + 2e-9, 4.0 + 4e-9],
    );
}

#[test]
fn millitokens_must_be_declared() {
    let (slow, millitokens) = (trace(1.0, "1/86400", &[(0.0, 1.0), (86.0, 1.0)]), json!({"balance_resolution": 0.001}));
    spans(&slow, json!({}), false, "wait_seconds", [86_300.0, 86_314.0, 86_314.0, 86_400.0]);
    spans(&slow, millitokens.clone(), false, "wait_seconds", [86_300.0, 86_314.0, 86_400.0, 86_420.0]);
    spans(&asking(1.0), millitokens, true, "tokens_remaining", [1.498_99, 1.499, 1.5, 1.500_01]);
}

#[test]
fn the_reset_is_the_time_to_fill_after_the_request() {
    spans(&asking(1.0), json!({}), true, "reset_seconds", [16.9999, 17.0, 17.0, 17.0001]);
    spans(&asking(3.0), json!({"wait_resolution_ns": 1_000_000_000}), false, "reset_seconds", [14.9, 15.0, 16.0, 16.1]);
}

#[test]
fn a_wrong_verdict_is_not_hidden_by_an_earlier_wrong_number() {
    let answers = [Answer { tokens_remaining: Some(3.0), ..true.into() }, true.into()];
    let Grade::Fail(failure) =
        grade(&asking(3.0), &Reply::Answers(answers.into()), &Traits::default(), Strictness::Tolerant)
    else {
        panic!()
    };
    assert_eq!(failure.to_string(), "step 2: allowed, and must be denied");
}

#[test]
fn floored_balances_may_be_low_but_never_high() {
    spans(&asking(1.0), json!({"remaining": "floor"}), true, "tokens_remaining", [0.99, 1.0, 1.5, 2.0]);
    spans(&asking(3.0), json!({"remaining": "floor"}), false, "deficit", [0.0, 0.5, 1.0, 1.01]);
}

#[test]
fn a_balance_must_agree_with_the_verdict_given_on_a_tie() {
    let (tie, second) = (trace(10.0, 1, &[(0.0, 10.0), (2.5, 3.0)]), json!({"clock_resolution_ns": 1_000_000_000}));
    spans(&tie, second.clone(), true, "tokens_available", [2.9, 3.0, 3.5, 3.6]);
    spans(&tie, second, false, "tokens_available", [1.4, 1.5, 3.0, 3.1]);
}

#[test]
fn a_wait_is_never_short_and_long_by_less_than_its_resolution() {
    spans(&asking(3.0), json!({}), false, "wait_seconds", [0.999_995, 0.999_996, 1.000_004, 1.000_005]);
    spans(&asking(3.0), json!({"wait_resolution_ns": 1_000_000}), false, "wait_seconds", [0.999, 1.0, 1.001, 1.0011]);
    spans(&asking(1.0), json!({"wait_resolution_ns": 1_000_000}), true, "wait_seconds", [-1e-9, 0.0, 0.0, 1e-9]);
    let steps = json!([{"at_s": 0, "request_count": 1, "repeat": 101, "every_s": 1}]);
    let polled =
        case("trace", json!({"capacity": 1, "refill_rate": "1/128", "epoch_s": 1_800_000_000, "steps": steps}));
    spans(&polled, json!({}), false, "wait_seconds", [27.999_84, 27.999_87, 28.000_13, 28.000_16]);
    spans(
        &trace(1.0, 1e-10, &[(0.0, 1.0), (0.0, 1.0)]),
        json!({}),
        false,
        "wait_seconds",
        [9.1e9, 9.223e9, 1e10, 1.01e10],
    );
    let rewound = trace(10.0, 1, &[(5.0, 10.0), (2.0, 1.0)]);
    spans(&rewound, json!({}), false, "wait_seconds", [0.99, 1.0, 4.0, 4.01]);
}

#[test]
fn a_wait_that_nothing_can_round_may_not_be_a_unit_long() {
    let second = || json!({"wait_resolution_ns": 1_000_000_000});
    let drained = |at: f64, rate: f64, cost: f64| trace(2048.0, rate, &[(at, 2048.0), (at, cost)]);
    spans(&drained(0.0, 0.5, 1.0), second(), false, "wait_seconds", [1.99, 2.0, 2.9999, 3.0]);
    spans(&drained(0.0, 512.0, 1024.0), second(), false, "wait_seconds", [1.99, 2.0, 2.9999, 3.0]);
    spans(
        &drained(0.0, 0.5, 1.0),
        json!({"wait_resolution_ns": 1}),
        false,
        "wait_seconds",
        [1.99, 2.0, 2.000_003, 2.000_004],
    );
    spans(&trace(4.0, 0.5, &[(0.0, 3.0), (0.0, 2.0)]), second(), false, "wait_seconds", [1.99, 2.0, 2.9999, 3.0]);
    for disputable in [
        trace(300.0, 1, &[(0.0, 300.0), (0.0, 1.0)]),
        drained(0.1, 0.5, 1.0),
        drained(0.0, 1.5, 3.0),
        drained(0.0, 1024.0, 1024.0),
        drained(0.0, 0.5, 3.0),
        drained(0.0, 0.2, 1.0),
    ] {
        let exact = Reply::exact(&disputable).answers()[1].wait_seconds.unwrap();
        spans(&disputable, second(), false, "wait_seconds", [exact - 0.01, exact, exact + 1.0, exact + 1.01]);
    }
    spans(&drained(0.0, 2.0, 1.0), second(), false, "wait_seconds", [0.49, 0.5, 1.5, 1.51]);
}

#[test]
fn a_wait_may_run_to_the_next_batch() {
    let interval = || json!({"refill": "interval"});
    let drained = |at: f64, rate: &str| trace(10.0, rate, &[(at, 10.0), (at, 1.0)]);
    spans(&drained(0.0, "2/10"), interval(), false, "wait_seconds", [4.99, 5.0, 10.0, 10.01]);
    spans(&drained(1.0, "2/10"), interval(), false, "wait_seconds", [-0.01, 0.0, 15.0, 15.01]);
    spans(&drained(0.0, "2/60"), interval(), false, "wait_seconds", [29.9, 30.0, 60.0, 60.1]);
    spans(
        &trace(10.0, "2/10", &[(0.0, 10.0), (0.0, 5.0)]),
        interval(),
        false,
        "wait_seconds",
        [24.9, 25.0, 30.0, 30.1],
    );
    // Periods of 28 s, counted from 1970, do not start at this epoch.
    spans(&drained(0.0, "2/28"), interval(), false, "wait_seconds", [-0.01, 0.0, 28.0, 28.01]);
}

#[test]
fn what_can_never_pass_has_no_wait() {
    let satisfiable = |case: &Case, allowed| {
        [true, false].map(|can| accepts(case, &json!({}), json!({"allowed": allowed, "can_satisfy": can})))
    };
    let frozen = |cost| trace(10.0, 0, &[(0.0, 9.0), (1.0, cost)]);
    assert_eq!([satisfiable(&asking(10.0), false), satisfiable(&frozen(1.0), true)], [[true, false]; 2]);
    assert_eq!([satisfiable(&asking(11.0), false), satisfiable(&frozen(2.0), false)], [[false, true]; 2]);
    assert_eq!(satisfiable(&trace(2.5, 1, &[(0.0, 1.0), (0.0, 2.5)]), false), [true, false]);
    assert_eq!(satisfiable(&asking(10.000_000_000_1), false), [true, true]);
    spans(&asking(10.000_000_000_1), json!({}), false, "wait_seconds", [-0.1, 0.0, 15.0, 15.1]);
    spans(&asking(11.0), json!({}), false, "wait_seconds", [-1.0, 0.0, 0.0, 17.0]);
}

#[test]
fn a_failure_says_what_was_wanted() {
    let message = |case: &Case, declared: Value, last| match verdict(case, &declared, Strictness::Tolerant, last) {
        Grade::Fail(failure) => failure.to_string(),
        other => format!("{other:?}"),
    };
    let race = case(
        "race",
        json!({"capacity": 2, "refill_rate": 1, "steps": [{"at_s": 0, "request_count": 1, "callers": 4}]}),
    );
    insta::assert_snapshot!(
        [
            message(&asking(1.0), json!({}), json!({"allowed": false})),
            message(&asking(3.0), json!({}), json!({"allowed": true})),
            message(&asking(3.0), json!({}), json!({"allowed": false, "can_satisfy": false})),
            message(&asking(11.0), json!({}), json!({"allowed": false, "can_satisfy": true})),
            message(&asking(1.0), json!({}), json!({"allowed": true, "tokens_remaining": 1})),
            message(&asking(1.0), json!({}), json!({"allowed": true, "tokens_remaining": 1.50001})),
            message(&asking(2.5), json!({}), json!({"allowed": true, "tokens_remaining": 1})),
            message(&asking(1.0), json!({"remaining": "floor"}), json!({"allowed": true, "tokens_remaining": 2})),
            message(
                &asking(3.0),
                json!({"wait_resolution_ns": 1_000_000_000}),
                json!({"allowed": false, "wait_seconds": 0})
            ),
            message(
                &trace(2f64.powi(40), 0, &[(0.0, 1.0)]),
                json!({}),
                json!({"allowed": true, "tokens_remaining": 0})
            ),
            message(&race, json!({}), json!({"admitted": 4})),
            message(&race, json!({}), json!({"allowed": true})),
        ]
        .join("\n")
    );
}
