//! The page's calls, with no browser.

use bucketproof::Suite;
use bucketproof::internals::app::web::{MAX_BODY, asset, call};
use bucketproof::internals::corpus::{Case, Content, Corpus};
use libtest_mimic::Trial;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::trial;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("calls::every_case_has_a_working_and_a_plot", &[], every_case_has_a_working_and_a_plot),
        trial("calls::extreme_inputs_plot_sensibly", &[], extreme_inputs_plot_sensibly),
        trial("calls::the_wait_ends_where_the_balance_meets_the_request", &[], the_wait_is_marked),
        trial("calls::a_trace_levels_off_when_the_bucket_is_full", &[], a_trace_levels_off),
        trial("calls::strange_requests_are_refused", &[], strange_requests_are_refused),
    ]
}

pub fn reply(name: &str, typed: Value) -> Value {
    let (status, reply) = call(name, &typed.to_string()).unwrap();
    assert_eq!(status, 200, "{reply}");
    serde_json::from_str(&reply).unwrap()
}

fn plot_of([capacity, rate, tokens, elapsed, cost]: [&str; 5]) -> Value {
    let typed =
        json!({"capacity": capacity, "refill_rate": rate, "tokens": tokens, "elapsed": elapsed, "request_count": cost});
    reply("decide", typed)["plot"].take()
}

/// The points of all lines or dots with this role, in thousandths of the axes.
pub fn points(plot: &Value, role: &str) -> Vec<[i64; 2]> {
    let series = ["lines", "dots"].into_iter().flat_map(|kind| plot[kind].as_array().unwrap());
    let points = series.filter(|series| series["role"] == role).flat_map(|series| series["points"].as_array().unwrap());
    points.map(|point| [0, 1].map(|axis| (point[axis].as_f64().unwrap() * 1000.0).round() as i64)).collect()
}

#[track_caller]
fn assert_drawable(plot: &Value, what: &str) {
    let drawn =
        ["balance", "forecast", "other", "capacity", "request", "allowed", "denied"].map(|role| points(plot, role));
    assert!(drawn.concat().concat().iter().all(|share| (0..=1000).contains(share)), "{what}: {plot}");
    assert!((1..=2000).contains(&drawn[0].len()), "{what}: {plot}");
    assert!(drawn[0].iter().chain(&drawn[1]).is_sorted_by_key(|[x, _]| x), "{what}: {plot}");
    assert!(plot["y_ticks"].as_array().unwrap().len() >= 2, "{what}: {plot}");
}

fn every_case_has_a_working_and_a_plot() {
    let quotas = [("", ""), ("20", "100/min"), ("0.5", "30000/s"), ("3", "0")];
    for (capacity, rate) in quotas {
        let list = reply("cases", json!({"capacity": capacity, "rate": rate}));
        assert_ne!(list["cases"], json!([]));
        for Summary { id, suite } in Vec::deserialize(&list["cases"]).unwrap() {
            let detail = reply("case", json!({"id": id, "capacity": capacity, "rate": rate}));
            let [lines, rows] = ["lines", "rows"].map(|part| detail["working"][part].as_array().unwrap().len());
            assert!(lines.max(rows) >= 2, "{id}");
            assert!(detail.to_string().len() < 100_000, "{id} is too much to draw");
            let plots = detail["plots"].as_array().unwrap();
            assert_eq!(plots.len(), usize::from(suite != Suite::Validation) + usize::from(suite.waits()), "{id}");
            plots.last().inspect(|balance| assert_drawable(balance, &id));
        }
    }
}

#[derive(Deserialize)]
struct Summary {
    id: String,
    suite: Suite,
}

fn extreme_inputs_plot_sensibly() {
    let values = ["0", "5e-324", "3", "1.7976931348623157e308"];
    for index in 0..4_usize.pow(5) {
        let typed = [0, 1, 2, 3, 4].map(|digit| values[(index >> (2 * digit)) % 4]);
        if typed[0] != "0" && typed[4] != "0" {
            assert_drawable(&plot_of(typed), &typed.join(" "));
        }
    }
    let frozen = plot_of(["10", "0", "5", "1e308", "6"]);
    assert!([points(&frozen, "balance"), points(&frozen, "forecast")].concat().iter().all(|[_, y]| *y == 500));
    assert!(frozen["band"].is_null());
}

fn the_wait_is_marked() {
    // 2 s of refill, a wait of 1.5 s, and 1.2 s more, of which it takes 0.5 s to fill.
    let plot = plot_of(["10", "2", "2", "2", "9"]);
    assert_eq!(points(&plot, "balance"), [[0, 200], [426, 600]]);
    assert_eq!(points(&plot, "forecast"), [[426, 600], [745, 900], [851, 1000], [1000, 1000]]);
    assert_eq!([&plot["band"]["from"], &plot["band"]["to"]], [0, 1].map(|dot| &plot["dots"][dot]["points"][0][0]));

    let vast = points(&plot_of(["1e9", "1", "0", "0", "1"]), "forecast");
    assert_eq!(vast, [[0, 0], [667, 667], [1000, 1000]], "a bucket that is far from full never levels off");

    let brief = &plot_of(["1e9", "1", "0", "1e6", "1000000.001"])["band"];
    assert!(brief["to"].as_f64().unwrap() - brief["from"].as_f64().unwrap() > 0.1, "{brief}");
}

fn a_trace_levels_off() {
    let corpus = Corpus::embedded();
    let overflows = |case: &&Case| {
        let Content::Step(input, _) = case.content else { return false };
        let [capacity, rate, tokens, elapsed, _] = input.values();
        tokens < capacity && (2.0..20.0).contains(&(rate * elapsed / capacity))
    };
    let as_trace = |case: &Case| corpus.get(&format!("{}@trace", case.id));
    let case = corpus.cases().iter().filter(overflows).find_map(as_trace).unwrap();
    let balance = points(&reply("case", json!({"id": case.id}))["plots"][0], "balance");
    let drained = balance.iter().position(|[_, y]| *y < 1000).unwrap();
    let [full, request] = [balance[drained + 1], balance[drained + 2]];
    assert!(full[1] == 1000 && request[1] == 1000 && full[0] < request[0], "{}: {balance:?}", case.id);
}

fn strange_requests_are_refused() {
    assert_eq!(call("nothing", "{}"), None);
    assert_eq!(call("decide", "[1]").unwrap().0, 400);
    assert_eq!(call("decide", &" ".repeat(MAX_BODY + 1)).unwrap().0, 413);
    assert_eq!(asset("/").unwrap().0, "text/html; charset=utf-8");
    assert_eq!(asset("/../mod.rs"), None);
}
