//! What `Input::from_json` accepts, and how it words a refusal.

use bucketproof::Input;

const REST: &str = r#""refill_rate":2,"tokens":5,"elapsed":1.5,"request_count":3"#;

#[test]
fn other_spellings_of_one_input_read_the_same() {
    let expected = Input::new(10.0, 2.0, 5.0, 1.5, 3.0).unwrap();
    assert_eq!(expected.values(), [10.0, 2.0, 5.0, 1.5, 3.0]);
    for capacity in [
        r#""capacity":1e1"#,
        r#""capacity" : " 10.0 ""#,
        r#""\u0063apacity":"\u00310""#,
        r#""capacity":10,"note":{"capacity":[1e999]},"note":2"#,
        r#""capacity":10,"note":"a \" NaN \\","ratio":NaN,"low":-Infinity"#,
    ] {
        assert_eq!(Input::from_json(&format!("{{{capacity},{REST}}}")), Ok(expected), "{capacity}");
    }
}

#[test]
fn a_refusal_names_the_field_and_the_cause() {
    let values = [
        "0",
        "-1.5",
        "1e999",
        "NaN",
        "-Infinity",
        "null",
        "true",
        "[10]",
        "{}",
        r#""ten""#,
        r#""[1]""#,
        "10,\"capacity\":10",
    ];
    let long = format!("\"{}\"", "x".repeat(39));
    let with_value = values.into_iter().chain([long.as_str()]).map(|value| format!(r#"{{"capacity":{value},{REST}}}"#));
    let keys = ["Capacity", "capacty", "capacityy", "max_capacity", "capcaity", "cap", "colour", "cassocky"];
    let with_key = keys.map(|key| format!(r#"{{"{key}":10,{REST}}}"#));
    let others =
        [r#"{"capacity":1,"refillRate":2}"#, r#"{"capacity":1,"rate":2}"#, "[10,2,5,1.5,3]", "", "{} {}", "NaN"];
    let refusals: Vec<_> = with_value
        .chain(with_key)
        .chain(others.map(str::to_owned))
        .map(|body| {
            format!(
                "{}\n  {}",
                body.replace(REST, "..."),
                serde_json::to_string(&Input::from_json(&body).unwrap_err()).unwrap()
            )
        })
        .collect();
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn deep_nesting_is_no_danger() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let error = Input::from_json(&format!(r#"{{"capacity":{deep},{REST}}}"#)).unwrap_err();
    assert_eq!(error.message, "capacity must be a finite number, not an array");
}
