//! What the page's Traffic tab is told.

use bucketproof::internals::app::web::call;
use bucketproof::internals::traffic::{Pattern, Traffic};
use serde_json::{Value, json};

use crate::play;

fn reply(log: &str, key_column: &str) -> Value {
    let form = json!({ "capacity": "8", "refill_rate": "2", "shape": "log", "log": log, "key_column": key_column });
    serde_json::from_str(&call("traffic", &form.to_string()).unwrap().1).unwrap()
}

#[test]
fn denial_marks_sit_at_denials_however_long_the_run() {
    let hour = Pattern { duration: "1h".parse().unwrap(), ..Pattern::default() };
    let marks = play(Traffic::Pattern(hour), 15.0, "2").token_bucket.denials;
    assert!((128..=256).contains(&marks.len()), "{}", marks.len());
    assert!(marks.iter().all(|mark| mark.balance < 1.0 && mark.at_s % 10.0 == 0.0));
}

#[test]
fn requests_that_can_never_pass_are_told_apart() {
    let reply = reply("time,cost\n0,8\n0,1\n1,50\n2,50", "");
    assert!(reply["banner"]["summary"].as_str().unwrap().contains("2 can never pass, for a cost above the capacity"));
    assert_eq!(reply["results"]["token"]["figures"][4], json!(["longest wait of the rest", "0.5 s"]));
}

#[test]
fn a_doubt_comes_with_the_field_that_settles_it() {
    let log = "time,user,cost\n0,ann,3\n0,bob,5";
    let asked = reply(log, "");
    assert_eq!(asked["errors"], json!({ "key_column": "Choose here." }));
    assert_eq!(asked["reading"]["columns"], json!(["time", "user", "cost"]));
    let settled = reply(log, "user");
    assert_eq!(settled["results"]["needed"]["capacity"], "5");
    assert!(settled["results"]["needed"]["detail"].as_str().unwrap().contains("The key \"bob\""));
    let chosen = json!({ "time_column": "time", "cost_column": "cost", "key_column": "user" });
    assert_eq!(settled["reading"]["chosen"], chosen);
}
