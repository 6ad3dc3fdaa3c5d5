//! A bucket per key.

use bucketproof::internals::traffic::{Log, LogOptions, Traffic, size};

use crate::{log, play};

fn keyed(text: &str) -> Traffic<'_> {
    let options = LogOptions { key_column: Some("user".to_owned()), ..LogOptions::default() };
    Traffic::Log(Log::new(text.as_bytes(), &options).unwrap())
}

#[test]
fn each_key_gets_what_its_rows_alone_would() {
    let mut random = fastrand::Rng::with_seed(3);
    let rows: Vec<_> = (0..600).map(|at| (at / 7, random.u8(..6), random.u8(1..4))).collect();
    let text = |only: Option<String>| {
        let kept = rows.iter().filter(|(_, user, _)| only.as_ref().is_none_or(|only| *only == user.to_string()));
        kept.fold("time,user,cost\n".to_owned(), |text, (at, user, cost)| text + &format!("{at},{user},{cost}\n"))
    };
    let (all, rate) = (text(None), "140/min".parse().unwrap());
    let (sizing, simulation) = (size(keyed(&all), &rate, &[], u64::MAX).unwrap(), play(keyed(&all), 8.0, "140/min"));
    let (needs, mut leaky_denied) = (simulation.keys.unwrap().neediest, 0);
    for need in &needs {
        let alone = text(Some(need.key.clone()));
        assert_eq!(need.capacity, size(log(&alone), &rate, &[], u64::MAX).unwrap().least.capacity);
        let alone = play(log(&alone), 8.0, "140/min");
        assert_eq!((need.requests, need.denied), (alone.traffic.requests, Some(alone.token_bucket.denied)));
        leaky_denied += alone.leaky_bucket.denied;
    }
    assert_eq!((needs.len(), simulation.leaky_bucket.denied), (6, leaky_denied));
    assert_eq!((sizing.least.capacity, sizing.least.key.as_ref()), (needs[0].capacity, Some(&needs[0].key)));
}

#[test]
fn the_capacity_for_most_keys_leaves_out_one_in_a_hundred() {
    let rows: String = (1..=250).map(|user| format!("0,u{user},{user}\n")).collect();
    let sizing = size(keyed(&format!("time,user,cost\n{rows}")), &"1".parse().unwrap(), &[], u64::MAX).unwrap();
    let keys = sizing.keys.unwrap();
    assert_eq!((sizing.least.capacity, keys.count, keys.capacity_p99), (250.0, 250, 248.0));
}
