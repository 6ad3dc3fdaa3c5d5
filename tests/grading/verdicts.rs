use bucketproof::internals::corpus::Case;
use serde_json::{Value, json};

use crate::{accepts, case, step, trace};

/// What the last step may answer.
fn demanded(case: &Case, declared: &Value) -> &'static str {
    match [true, false].map(|allowed| accepts(case, declared, json!({"allowed": allowed}))) {
        [true, false] => "allow",
        [false, true] => "deny",
        [true, true] => "either",
        [false, false] => "neither",
    }
}

/// The verdicts on taking 1 at each time, after draining 10 at time 0.
fn after_drain<const N: usize>(rate: impl Into<Value> + Copy, declared: Value, times: [f64; N]) -> [&'static str; N] {
    times.map(|at| demanded(&trace(10.0, rate, &[(0.0, 10.0), (at, 1.0)]), &declared))
}

const EDGES: [&str; 4] = ["deny", "either", "either", "allow"];

#[test]
fn whole_number_ties_are_strict_on_a_new_rested_or_frozen_bucket() {
    let none = json!({});
    assert_eq!(demanded(&trace(10.0, 3, &[(0.0, 3.0), (0.0, 7.0)]), &none), "allow");
    assert_eq!(demanded(&trace(10.0, 3, &[(0.0, 3.0), (1e-9, 7.0)]), &none), "allow");
    assert_eq!(demanded(&trace(10.0, 1, &[(0.0, 0.5), (0.6, 10.0)]), &none), "allow");
    assert_eq!(demanded(&trace(10.0, 0, &[(0.0, 3.0), (5.5, 7.0)]), &none), "allow");
    assert_eq!(demanded(&trace(9e13, 1, &[(0.0, 9e13), (0.0, 1.0)]), &none), "deny");
    assert_eq!(demanded(&trace(1e14, 1, &[(0.0, 1e14), (0.0, 1.0)]), &none), "either");
    assert_eq!(demanded(&step([10.0, 1.0, 5.0, 0.0, 5.0]), &none), "allow");
    assert_eq!(demanded(&step([10.0, 1.0, 25.5, 0.0, 10.0]), &none), "allow");
}

#[test]
fn other_ties_go_either_way() {
    let none = json!({});
    assert_eq!(demanded(&trace(10.0, 1, &[(0.0, 10.0), (10.0, 10.0)]), &none), "either");
    assert_eq!(demanded(&trace(2.0, 1, &[(0.0, 0.3), (0.0, 0.7), (0.0, 1.0)]), &none), "either");
    assert_eq!(demanded(&trace(2.0, 1, &[(0.0, 0.3), (0.3, 2.0)]), &none), "either");
    assert_eq!(demanded(&trace(2.0, 1e-9, &[(0.0, 0.3), (0.0, 0.7), (0.001, 1.0)]), &none), "either");
    assert_eq!(demanded(&trace(2.5, 1, &[(9.0, 2.5)]), &none), "either");
    assert_eq!(demanded(&step([10.0, 0.3, 0.1, 3.0, 1.0]), &none), "either");
}

#[test]
fn noise_is_about_a_microsecond_a_few_nanotokens_and_the_rate_to_nine_places() {
    assert_eq!(after_drain(1, json!({}), [0.999_998_5, 0.999_998_7, 1.000_001_3, 1.000_001_5]), EDGES);
    let costs = [5.000_000_003_1, 5.000_000_002_9, 4.999_999_997_1, 4.999_999_996_9];
    assert_eq!(costs.map(|cost| demanded(&step([10.0, 1.0, 5.0, 0.0, cost]), &json!({}))), EDGES);
    assert_eq!(after_drain("1/10000", json!({}), [9999.89, 9999.91, 10000.09, 10000.11]), EDGES);
    let decades_on = |cost| demanded(&trace(2000.0, 1000, &[(1e9, 2000.0), (1e9 + 1.0, cost)]), &json!({}));
    assert_eq!([1000.0027, 1000.0026, 999.9974, 999.9973].map(decades_on), EDGES);
    let after_a_second = |cost| demanded(&trace(2e5, 100_000, &[(0.0, 2e5), (1.0, cost)]), &json!({}));
    assert_eq!([100_011.0, 100_010.0, 99_990.0, 99_989.0].map(after_a_second), EDGES);
}

#[test]
fn a_coarse_clock_gets_one_tick_but_none_on_whole_seconds() {
    let second = json!({"clock_resolution_ns": 1_000_000_000});
    assert_eq!(after_drain(0.25, second.clone(), [2.9, 3.1, 4.9, 5.1]), EDGES);
    assert_eq!([2.0, 2.1].map(|elapsed| demanded(&step([10.0, 0.4, 0.0, elapsed, 1.0]), &second)), ["deny", "either"]);
    assert_eq!(after_drain(0.4, second.clone(), [2.0, 3.0]), ["deny", "allow"]);
    assert_eq!(demanded(&trace(10.0, 0.4, &[(0.5, 10.0), (3.0, 1.0)]), &second), "either");
    assert_eq!(after_drain(1, json!({"clock_resolution_ns": 1_000_000}), [0.9989, 0.999, 1.001, 1.0011]), EDGES);
    assert_eq!(after_drain(0.4, json!({"clock_resolution_ns": 700_000_000}), [1.0, 2.0, 3.0, 4.0]), EDGES);
}

#[test]
fn batches_get_one_period_and_ticks_one_token() {
    let interval = json!({"refill": "interval"});
    let at = |at, cost| demanded(&trace(10.0, "2/10", &[(0.0, 10.0), (at, cost)]), &interval);
    assert_eq!([at(4.0, 3.0), at(6.0, 3.0), at(24.0, 3.0), at(26.0, 3.0)], EDGES);
    assert_eq!([at(10.0, 3.0), at(20.0, 3.0)], ["deny", "allow"]);
    assert_eq!(
        [1.0, 7.0, 9.0].map(|elapsed| demanded(&step([10.0, 0.4, 0.0, elapsed, 1.0]), &interval)),
        ["either", "either", "allow"]
    );
    assert_eq!(after_drain(0.4, json!({"refill": "ticked"}), [0.0, 0.1, 4.9, 5.1]), EDGES);
}

#[test]
fn a_rate_tolerance_gives_nothing_where_the_rate_can_be_held_exactly() {
    let tolerant = json!({"rate_tolerance": 0.01});
    assert_eq!(after_drain(3, tolerant.clone(), [0.3299, 0.3301, 0.3366, 0.3368]), EDGES);
    assert_eq!(after_drain(4, tolerant, [0.2499, 0.2501]), ["deny", "allow"]);
}

#[test]
fn no_trait_lets_more_than_the_capacity_through_at_one_instant() {
    let loose = json!({"clock_resolution_ns": 1_000_000_000, "refill": "interval", "rate_tolerance": 0.01});
    assert_eq!(demanded(&trace(2.0, 1500, &[(0.0, 2.0), (0.5, 2.0), (0.5, 1.0)]), &loose), "deny");
}

#[test]
fn slack_does_not_grow_with_the_number_of_calls() {
    let polled = |at: f64| {
        let steps = json!([
            {"at_s": 0, "request_count": 1},
            {"at_s": 0.007, "request_count": 1, "repeat": 10_000, "every_s": 0.007},
            {"at_s": at, "request_count": 1},
        ]);
        demanded(
            &case("trace", json!({"capacity": 1, "refill_rate": 0.01, "steps": steps})),
            &json!({"clock_resolution_ns": 1_000_000}),
        )
    };
    assert_eq!([99.9989, 99.9991, 100.0009, 100.0011].map(polled), EDGES);
}

#[test]
fn a_race_admits_what_the_balance_covers() {
    let admits = |before: Value, callers: u32| {
        let steps = json!([before, {"at_s": 2, "request_count": 2, "callers": callers}]);
        let race = case("race", json!({"capacity": 9, "refill_rate": 1, "steps": steps}));
        (0..9).filter(|admitted| accepts(&race, &json!({}), json!({"admitted": admitted}))).collect::<Vec<_>>()
    };
    assert_eq!(admits(json!({"at_s": 0, "request_count": 1}), 8), [4]);
    assert_eq!(admits(json!({"at_s": 0, "request_count": 1}), 3), [3]);
    assert_eq!(admits(json!({"at_s": 0, "request_count": 3, "callers": 2}), 8), [2]);
    assert_eq!(admits(json!({"at_s": 0, "request_count": 7}), 8), [1, 2]);
}

#[test]
fn a_retune_keeps_the_balance_and_caps_it() {
    let after = |capacity: f64, at: f64, cost: f64| {
        let steps = json!([
            {"at_s": 0, "request_count": 4},
            {"at_s": 0, "retune": {"capacity": capacity, "refill_rate": 2}},
            {"at_s": at, "request_count": cost},
        ]);
        demanded(&case("retune", json!({"capacity": 10, "refill_rate": 1, "steps": steps})), &json!({}))
    };
    assert_eq!(
        [after(20.0, 0.0, 7.0), after(20.0, 0.0, 6.0), after(5.0, 0.0, 6.0), after(5.0, 0.0, 5.0)],
        ["deny", "allow", "deny", "allow"]
    );
    assert_eq!([after(20.0, 1.0, 8.1), after(20.0, 1.0, 7.9), after(6.5, 0.0, 6.0)], ["deny", "allow", "either"]);
}

#[test]
fn a_race_or_a_retune_does_not_forget_earlier_doubt() {
    let halves = json!([{"at_s": 0, "request_count": 0.5, "callers": 2}, {"at_s": 0, "request_count": 1}]);
    assert_eq!(
        demanded(&case("race", json!({"capacity": 2, "refill_rate": 1, "steps": halves})), &json!({})),
        "either"
    );
    let off_the_tick = json!([
        {"at_s": 0.5, "request_count": 10},
        {"at_s": 1, "retune": {"capacity": 10, "refill_rate": 1}},
        {"at_s": 2, "request_count": 3},
    ]);
    let retuned = case("retune", json!({"capacity": 10, "refill_rate": 1, "steps": off_the_tick}));
    assert_eq!(demanded(&retuned, &json!({"clock_resolution_ns": 1_000_000_000})), "either");
}
