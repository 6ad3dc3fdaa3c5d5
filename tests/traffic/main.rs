//! `audit`, `simulate` and `size`.

mod audit;
mod buckets;
mod command;
mod doubts;
mod keys;
mod logs;
mod page;
mod soundness;
#[path = "../support/mod.rs"]
mod support;

use bucketproof::Positive;
use bucketproof::internals::traffic::{Log, LogOptions, Options, Simulation, Traffic, simulate};

fn log(text: &str) -> Traffic<'_> {
    Traffic::Log(Log::new(text.as_bytes(), &LogOptions::default()).unwrap())
}

fn play(traffic: Traffic<'_>, capacity: f64, rate: &str) -> Simulation {
    let options = Options { max_requests: u64::MAX, series: true };
    simulate(traffic, Positive::new(capacity).unwrap(), &rate.parse().unwrap(), options).unwrap()
}
