//! The core against literal values and its promises. `tests/oracle` checks it against an independent implementation.

mod inputs;
mod properties;

use bucketproof::{Input, decide};

fn line(input: [f64; 5]) -> String {
    let [capacity, rate, tokens, elapsed, cost] = input;
    let mut line = Vec::new();
    decide(Input::new(capacity, rate, tokens, elapsed, cost).unwrap()).write_json(&mut line);
    String::from_utf8(line).unwrap()
}

#[test]
fn an_answer_echoes_the_input_and_has_every_output() {
    assert_eq!(
        line([10.0, 2.0, 5.0, 1.5, 9.0]),
        concat!(
            r#"{"capacity":10,"refill_rate":2,"tokens":5,"elapsed":1.5,"request_count":9,"tokens_available":8,"#,
            r#""allowed":false,"tokens_remaining":8,"tokens_consumed":0,"deficit":1,"wait_seconds":0.5,"#,
            r#""can_satisfy":true,"formula":"tokens_available = min(capacity, tokens + elapsed * refill_rate)"}"#
        )
    );
}

#[test]
fn whole_numbers_have_no_point_and_zero_no_sign() {
    assert!(line([1e16, -0.0, 1e16, -0.0, 1.0]).starts_with(concat!(
        r#"{"capacity":10000000000000000,"refill_rate":0,"tokens":10000000000000000,"elapsed":0,"request_count":1,"#,
        r#""tokens_available":10000000000000000,"allowed":true,"tokens_remaining":9999999999999998,"#
    )));
    assert!(line([2f64.powi(63), 0.0, 0.0, 0.0, 1.0]).starts_with(r#"{"capacity":9.223372036854776e+18,"#));
}

#[test]
fn the_working_gives_each_row() {
    let working = |rate, cost| decide(Input::new(10.0, rate, 0.5, 30.0, cost).unwrap()).working().join("\n");
    let all = [working(1.0 / 60.0, 1.0), working(1.0 / 60.0, 2.0), working(1.0, 11.0), working(0.0, 10.0)];
    insta::assert_snapshot!(all.join("\n\n"));
}
