//! Each planted bug is caught, and no usual header raises a false alarm.

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimePrinter;
use libtest_mimic::Trial;

use crate::middleware::{Bug, CORRECT, Middleware, State};
use crate::support::trial;
use crate::{USUAL, check, check_fails};

/// Each with the cause that is named, if one is.
const BUGS: [(Bug, Option<&str>); 12] = [
    (Bug::AllowsEverything, Some("allows-everything")),
    (Bug::SharedBucket, Some("shared-bucket")),
    (Bug::StartsEmpty, Some("starts-empty")),
    (Bug::FixedWindow, Some("fixed-window")),
    (Bug::NeverRefills, Some("fixed-window")),
    (Bug::NoCap, Some("over-capacity")),
    (Bug::StallsWhenFull, Some("over-capacity")),
    (Bug::PartTokensDropped, None),
    (Bug::DenialCharged, None),
    (Bug::DenialForgetsRefill, None),
    (Bug::ExpiresAfterASecond, Some("bucket-forgotten")),
    (Bug::Race, Some("race")),
];

type Headers = fn(State) -> String;

const WRONG_HEADERS: [(&str, Headers); 10] = [
    ("Retry-After rounded down", |state| format!("Retry-After: {}\n", state.wait.floor())),
    ("Retry-After in milliseconds", |state| format!("Retry-After: {}\n", (state.wait * 1e3).ceil())),
    ("Retry-After until full", |state| format!("Retry-After: {}\n", state.fill.ceil())),
    ("Retry-After a minute late", |state| format!("Retry-After: {}\n", http_date(state.now + 60.0))),
    ("Retry-After unreadable", |_| "Retry-After: soon\n".to_owned()),
    ("X-RateLimit-Remaining before the charge", |state| {
        format!("X-RateLimit-Remaining: {}\n", state.left.floor() + 1.0)
    }),
    ("X-RateLimit-Reset a minute on", |state| format!("X-RateLimit-Reset: {}\n", state.now.floor() + 60.0)),
    ("X-RateLimit-Limit stale", |_| "X-RateLimit-Limit: 50\n".to_owned()),
    ("RateLimit stuck at 0", |_| "RateLimit: \"default\";r=0;t=1\n".to_owned()),
    ("RateLimit-Policy of another rate", |_| "RateLimit-Policy: \"default\";q=100;w=60\n".to_owned()),
];

const RIGHT_HEADERS: [(&str, Headers); 3] = [
    ("seconds_from_now", |State { left, wait, fill, .. }| {
        let (left, wait, fill) = (left.floor(), wait.ceil(), fill.ceil());
        format!(
            "Retry-After: {wait}\nX-RateLimit-Limit: 5\nX-RateLimit-Remaining: {left}\nX-RateLimit-Reset: {fill}\n\
             RateLimit-Reset: {wait}\nRateLimit-Limit: 120\nRateLimit: \"a\";r={left};t={fill}\nRateLimit-Policy: \"a\";q=120;w=60\n"
        )
    }),
    ("dates_by_a_clock_that_is_an_hour_fast", |State { left, wait, fill, now }| {
        let (now, full_ms) = (now + 3600.0, ((now + 3600.0 + fill) * 1e3).round());
        format!(
            "Date: {}\nRetry-After: {}\nX-RateLimit-Reset: {}\nX-Rate-Limit-Reset: {full_ms}\nRateLimit-Remaining: {left:.2}\n\
             RateLimit: \"a\";r=50;t=30, \"b\";r=90\n",
            http_date(now),
            http_date(now + wait),
            (now + fill).floor(),
        )
    }),
    ("other_roundings_and_policies", |State { left, wait, fill, .. }| {
        format!(
            "Retry-After: {}\nRateLimit: limit=5, remaining={}, reset={}\nRateLimit-Policy: 5;w=3, 999;w=3600\n\
             X-RateLimit-Remaining: 3, 999\nX-RateLimit-Reset: 6m0s\n",
            wait.floor() + 1.0,
            left.floor(),
            fill.floor(),
        )
    }),
];

fn http_date(since_1970: f64) -> String {
    let at = Timestamp::from_second(since_1970 as i64).unwrap();
    DateTimePrinter::new().timestamp_to_rfc9110_string(&at).unwrap()
}

fn is_caught(bug: Bug, cause: Option<&str>) {
    // A bucket that expires needs a pause that is well past its lifetime, and well short of filling it.
    let capacity = if bug == Bug::ExpiresAfterASecond { 10.0 } else { CORRECT.capacity };
    let url = Middleware { bug: Some(bug), capacity, ..CORRECT }.serve().url;
    let flags = USUAL.replace("--capacity 5", &format!("--capacity {capacity}"));
    cause.map_or_else(|| check(&url, &flags, 1), |cause| check_fails(&url, &flags, cause));
}

fn is_named(name: &str, headers: Headers) {
    let (served, header) = (Middleware { headers, ..CORRECT }.serve(), name.split(' ').next().unwrap());
    let report = check_fails(&served.url, &format!("{USUAL} --only service/first-burst"), "wrong-header");
    let detail = report["cases"][0]["detail"].as_str().unwrap();
    assert!(detail.contains(&format!(", {header} ")), "{detail}");
    check(&served.url, &format!("{USUAL} --only service/first-burst --ignore-header {header}"), 0);
}

pub fn trials() -> Vec<Trial> {
    let bugs = BUGS.map(|(bug, cause)| trial(format!("bugs::{bug:?}"), &[], move || is_caught(bug, cause)));
    let right = RIGHT_HEADERS.map(|(name, headers)| {
        trial(format!("headers::{name}"), &[], move || {
            let report = check(&Middleware { headers, ..CORRECT }.serve().url, USUAL, 0);
            assert!(report["notes"][0].as_str().unwrap().contains("Retry-After"), "{report:#}");
        })
    });
    let wrong =
        WRONG_HEADERS.map(|(name, headers)| trial(format!("headers::{name}"), &[], move || is_named(name, headers)));
    bugs.into_iter().chain(right).chain(wrong).collect()
}
