//! Logs that were once misread: each gives the right figure, or stops and names what settles it.

use bucketproof::internals::traffic::Choice::{self, *};
use bucketproof::internals::traffic::{Error, Log, LogOptions, Traffic, size};

fn capacity(text: &str, options: &LogOptions) -> Result<f64, Error> {
    let log = Log::new(text.as_bytes(), options)?;
    Ok(size(Traffic::Log(log), &"1".parse().unwrap(), &[], u64::MAX)?.least.capacity)
}

#[test]
fn a_doubt_names_the_choice_that_settles_it() {
    let doubts: [(&str, Choice, &str, f64); 17] = [
        (
            "created_at,time_ms,path\n2025-01-31T12:00:00Z,12,/a\n2025-01-31T12:00:10Z,13,/a",
            TimeColumn,
            "created_at",
            1.0,
        ),
        ("logged,time\n1738324800,0.2\n1738324810,0.3", TimeColumn, "logged", 1.0),
        ("31/Jan/2025:12:00:00,200\n31/Jan/2025:12:10:00,200\n31/Jan/2025:12:20:00,200", CostColumn, "none", 1.0),
        ("2025-01-31T12:00:00Z,200\n2025-01-31T12:00:01Z,200\n2025-01-31T12:00:02Z,404", CostColumn, "none", 1.0),
        ("2026-03-02 09:00:01,123\n2026-03-02 09:00:05,456", CostColumn, "none", 1.0),
        ("time,requests\n0,500\n1,700", CostColumn, "requests", 1199.0),
        ("time,total_tokens\n0,500\n1,700", CostColumn, "total_tokens", 1199.0),
        (r#"{"ts":0,"usage":{"tokens":500}} {"ts":1,"usage":{"tokens":700}}"#, CostColumn, "usage.tokens", 1199.0),
        ("time,batch_size\n0,500\n1,700", CostColumn, "batch_size", 1199.0),
        ("time,endpoint,amount\n0,/pay,500\n1,/pay,750", CostColumn, "none", 1.0),
        ("time,tokens,cost\n0,500,0.02\n1,700,0.03", CostColumn, "tokens", 1199.0),
        ("2025-01-31T12:00:00Z,/a,5\n2025-01-31T12:00:01Z,/b,7", CostColumn, "3", 11.0),
        ("time,key,allowed\n0,a,true\n0,b,true", KeyColumn, "key", 1.0),
        ("time,key,allowed\n0,a,true\n0,b,true", KeyColumn, "none", 2.0),
        ("time,from\n0,10.0.0.1\n0,10.0.0.2", KeyColumn, "from", 1.0),
        (r#"{"ts":0,"tenantId":7} {"ts":0,"tenantId":8}"#, KeyColumn, "tenantId", 1.0),
        ("0,ann\n0,bob", KeyColumn, "2", 1.0),
    ];
    for (text, choice, answer, right) in doubts {
        let doubt = capacity(text, &LogOptions::default()).expect_err(text).doubt.expect(text);
        assert!(doubt.choice == choice && doubt.options.iter().any(|option| option == answer), "{text}\n{doubt:?}");
        let given = |asked| (asked == choice).then(|| answer.to_owned());
        let [time_column, cost_column, key_column] = [TimeColumn, CostColumn, KeyColumn].map(given);
        let options = LogOptions { time_column, cost_column, key_column, ..LogOptions::default() };
        assert_eq!(capacity(text, &options), Ok(right), "{text}");
    }
}

#[test]
fn milliseconds_after_a_comma_are_part_of_the_time() {
    let options = LogOptions { decimal_comma: true, ..LogOptions::default() };
    assert_eq!(capacity("2026-03-02 09:00:01,250\n2026-03-02 09:00:01,750", &options), Ok(1.5));
}

#[test]
fn a_damaged_row_is_named() {
    for (text, problem) in [
        ("time,cost,ua\n0,6,\"curl\"\n0.5,8,\"Mozilla\n1,5,\"curl\"", "line 3: a quote is not closed"),
        ("time,path,cost\n0,/a,6\n0.5,8", "line 3: the table has 3 columns, and this row 2"),
        ("time;cost\n0;1,5\n1;1.200", "line 3: \"1.200\" is ambiguous"),
        ("time;cost\n0;1.200\n1;1,5", "line 3: \"1,5\" is ambiguous"),
        (r#"{"ts":0,"cost":6,"Cost":8}"#, "line 1: \"cost\" is given twice"),
        ("date,time\n01/02/2025,10:00:00", "line 2: the time must be"),
    ] {
        let error = capacity(text, &LogOptions::default()).expect_err(text);
        assert!(error.problem.starts_with(problem), "{error}");
    }
}

#[test]
fn a_json_key_is_the_same_in_any_case() {
    assert_eq!(capacity("{\"ts\":0,\"cost\":6}\n{\"ts\":0.5,\"Cost\":8}", &LogOptions::default()), Ok(13.5));
}
