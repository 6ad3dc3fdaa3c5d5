//! Traffic logs: each request of one that loads is admitted or denied.

#![no_main]

use bucketproof::Positive;
use bucketproof::internals::traffic::{Log, LogOptions, Options, Traffic, simulate};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(log) = Log::new(bytes, &LogOptions::default()) else { return };
    let (capacity, rate) = (Positive::new(3.0).unwrap(), "100/min".parse().unwrap());
    if let Ok(simulation) = simulate(Traffic::Log(log), capacity, &rate, Options { max_requests: 1000, series: true }) {
        assert_eq!(simulation.token_bucket.admitted + simulation.token_bucket.denied, simulation.traffic.requests);
    }
});
