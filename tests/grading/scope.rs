use bucketproof::Suite;
use bucketproof::internals::corpus::{Breakage, Case, Grade, Reply, bounds, grade};
use bucketproof::internals::drivers::Hello;
use bucketproof::internals::grade::Strictness;
use serde_json::{Value, json};

use crate::{case, step, trace, traits};

fn skipped(case: &Case, declared: &Value, strictness: Strictness) -> Option<String> {
    Hello::new("any", &Suite::ALL, traits(declared.clone())).skip_reason(case, strictness)
}

#[test]
fn each_trait_skips_what_it_rules_out_and_no_more() {
    for (declared, inside, outside) in [
        (json!({"whole_tokens": true}), [3.0, 0.5, 2.0], [2.5, 1.0, 1.0]),
        (json!({"whole_tokens": true}), [3.0, 0.5, 2.0], [3.0, 1.0, 1.5]),
        (json!({"max_tokens": 5}), [5.0, 9.0, 5.0], [6.0, 1.0, 1.0]),
        (json!({"max_tokens": 5}), [5.0, 9.0, 5.0], [5.0, 1.0, 6.0]),
        (json!({"min_cost": 1}), [0.5, 1.0, 1.0], [5.0, 1.0, 0.9]),
        (json!({"unit_cost": true}), [2.5, 1.0, 1.0], [5.0, 1.0, 2.0]),
        (json!({"max_rate": 9}), [5.0, 9.0, 1.0], [5.0, 9.5, 1.0]),
        (json!({"max_period_s": 4}), [5.0, 0.25, 1.0], [5.0, 0.2, 1.0]),
        (json!({"zero_rate": false}), [5.0, 0.001, 1.0], [5.0, 0.0, 1.0]),
    ] {
        let name = declared.as_object().unwrap().keys().next().unwrap();
        let forms = |[capacity, rate, cost]: [f64; 3]| {
            [step([capacity, rate, 0.5, 0.5, cost]), trace(capacity, rate, &[(0.0, 1.0), (0.5, cost)])]
        };
        assert_eq!(
            forms(inside).map(|case| skipped(&case, &declared, Strictness::Tolerant)),
            [None, None],
            "{declared}"
        );
        for case in forms(outside) {
            assert!(skipped(&case, &declared, Strictness::Tolerant).unwrap().contains(name), "{declared}");
            assert_eq!(skipped(&case, &json!({}), Strictness::Tolerant), None);
        }
    }
}

#[test]
fn extreme_numbers_and_raw_bodies_bind_only_those_who_can_take_them() {
    let extreme = step([10.0, 1e308, 0.0, 1e308, 10.0]);
    assert!(skipped(&extreme, &json!({}), Strictness::Tolerant).unwrap().contains("--exact"));
    assert!(
        skipped(&extreme, &json!({"refill": "ticked"}), Strictness::Exact).unwrap().contains("traits rule that out")
    );
    assert_eq!(skipped(&extreme, &json!({}), Strictness::Exact), None);
    let raw = case("validation", json!({"body": "[]"}));
    assert!(skipped(&raw, &json!({}), Strictness::Exact).unwrap().contains("raw text"));
    assert_eq!(skipped(&case("validation", json!({"input": {}})), &json!({}), Strictness::Exact), None);
    assert_eq!(
        Hello { raw_bodies: true, ..Hello::new("any", &Suite::ALL, traits(json!({}))) }
            .skip_reason(&raw, Strictness::Exact),
        None
    );
    assert!(
        Hello::new("any", &[Suite::Trace], traits(json!({})))
            .skip_reason(&raw, Strictness::Exact)
            .unwrap()
            .contains("validation suite")
    );
}

#[test]
fn a_refusal_must_name_the_right_field_of_a_bad_input() {
    let (bad, good) = (case("validation", json!({"input": {"capacity": 1}})), step([1.0; 5]));
    let outcome = |case: &Case, reply: Reply| match grade(case, &reply, &traits(json!({})), Strictness::Tolerant) {
        Grade::Fail(failure) => failure.to_string(),
        other => format!("{other:?}"),
    };
    let naming = |field: &str| Reply::Invalid(Some(field.to_owned()));
    assert_eq!(outcome(&bad, naming("refill_rate")), "Pass");
    assert_eq!(outcome(&bad, naming("tokens")), "refused naming `tokens`, and must name `refill_rate`");
    assert_eq!(outcome(&bad, Reply::Invalid(None)), "refused naming no field, and must name `refill_rate`");
    assert_eq!(outcome(&bad, Reply::exact(&good)), "accepted, and must be refused naming `refill_rate`");
    assert_eq!(outcome(&bad, Reply::broken(Breakage::Crash, "it crashed")), "it crashed");
    assert_eq!(outcome(&good, naming("tokens")), "refused naming `tokens`, and is valid");
}

#[test]
fn bounds_say_which_verdicts_are_demanded() {
    let case = trace(1.0, 1, &[(0.0, 1.0), (0.5, 1.0), (1.0, 1.0)]);
    let (reply, traits) = (Reply::exact(&case), traits(json!({})));
    let bounds = bounds(&case, reply.answers(), &traits, Strictness::Tolerant);
    assert_eq!(bounds.map(|bounds| bounds.allowed.only()).collect::<Vec<_>>(), [Some(true), Some(false), None]);
}

#[test]
fn idle_time_and_keys_are_counted_for_each_bucket() {
    let steps = json!([
        {"at_s": 0, "key": "a", "request_count": 1},
        {"at_s": 1, "key": "b", "numbered": true, "repeat": 9, "every_s": 1, "request_count": 1},
        {"at_s": 10, "key": "a", "request_count": 1},
    ]);
    let keyed = case("keys", json!({"capacity": 1, "refill_rate": 1, "steps": steps}));
    for name in ["max_idle_s", "max_keys"] {
        assert_eq!(skipped(&keyed, &json!({name: 10}), Strictness::Tolerant), None);
        assert!(skipped(&keyed, &json!({name: 9}), Strictness::Tolerant).unwrap().contains(name));
    }
}
