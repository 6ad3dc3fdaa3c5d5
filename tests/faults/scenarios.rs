//! At any quota, the scenarios catch every fault that can show there, and fail no correct limiter.

use bucketproof::internals::core::{Quota, Rate};
use bucketproof::internals::corpus::{Case, Corpus, Generator};
use bucketproof::internals::drivers::InProcess;
use bucketproof::internals::faults::Model;
use bucketproof::{Positive, Suite};

use crate::correct::limiters::{Batches, Doubles, FROM_1970, FROM_START, Gcra, Nanotokens};
use crate::correct::waiting::{Polls, Reserves};
use crate::power::{first_failure, misses};
use crate::profile::profiles;

fn quota(capacity: f64, rate: &str) -> Quota {
    Quota {
        capacity: Positive::new(capacity).unwrap(),
        refill_rate: rate.parse::<Rate>().unwrap().in_whole_terms().unwrap(),
    }
}

/// Two usual quotas, then a spread: capacities up to 2^`bits`, and from one a day to 4,096 a second.
/// `QUOTAS` and `SEED` in the environment widen it.
fn quotas(count: usize, bits: u32) -> Vec<Quota> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(setting("SEED", 1) as u64);
    let random = std::iter::repeat_with(|| {
        let [capacity, tokens] = [bits, 12].map(|bits| 1 << rng.u32(..=bits)).map(|most| rng.u64(1..=most));
        quota(capacity as f64, &format!("{tokens}/{}", ["s", "s", "10s", "min", "min", "h", "day"][rng.usize(..7)]))
    });
    [quota(20.0, "100/min"), quota(500.0, "5000/h")].into_iter().chain(random.take(setting("QUOTAS", count))).collect()
}

fn played_at(quota: Quota) -> Corpus {
    Corpus::default().at_quotas(&[quota]).unwrap()
}

#[test]
fn they_catch_whatever_can_show_at_the_quota() {
    let tried = ["all outputs", "cost 1, only allowed"];
    let mut missed = Vec::new();
    for quota in quotas(14, 7) {
        let corpus = played_at(quota);
        for profile in profiles().iter().filter(|profile| tried.contains(&profile.name)) {
            let generated: Vec<_> =
                Generator::new(1, &[Suite::Trace], profile.traits).at_quotas(&[quota]).take(200).collect();
            missed.extend(misses(profile, Suite::Trace, &corpus.select(&[]).unwrap(), &generated).0);
        }
    }
    assert!(missed.is_empty(), "no scenario catches:\n{}", missed.concat());
}

#[test]
fn they_fail_no_correct_limiter() {
    let mut limiters = [
        InProcess::new::<Doubles<false, 0>>,
        InProcess::new::<Doubles<false, 1_000_000>>,
        InProcess::new::<Nanotokens>,
        InProcess::new::<Gcra<false>>,
        InProcess::new::<Batches<FROM_1970, false>>,
        InProcess::new::<Batches<FROM_START, true>>,
        InProcess::new::<Reserves<0, false>>,
        InProcess::new::<Reserves<1_000_000, true>>,
        InProcess::new::<Polls>,
    ]
    .map(|new| new("correct").unwrap());
    for quota in quotas(40, 20).into_iter().chain([quota(2.5, "0.3"), quota(1.0, "1/day")]) {
        let corpus = played_at(quota);
        let cases: Vec<_> = corpus.cases().iter().filter(|case| !case.is_for_unit_cost_alone()).collect();
        for limiter in &mut limiters {
            assert_eq!(first_failure(limiter, &cases), None);
        }
        for profile in profiles() {
            let mut model = profile.wrap(Model::correct(profile.traits), &Suite::ALL);
            assert_eq!(first_failure(&mut model, &cases), None, "{}", profile.name);
        }
    }
}

#[test]
fn every_scenario_fits_a_usual_quota_and_stays_short_at_a_capacity_of_a_million() {
    let steps =
        |corpus: &Corpus| corpus.cases().iter().filter_map(Case::trace).map(|trace| trace.step_count()).sum::<usize>();
    let written = std::fs::read_dir("goldens/scenarios")
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let written: usize = written.map(|text| text.matches("\"why\"").count()).sum();
    let (usual, large) = (played_at(quota(20.0, "100/min")), played_at(quota(1e6, "1000/s")));
    assert_eq!(usual.cases().len(), written);
    assert!(large.cases().len() >= written - 1 && steps(&large) < 10_000, "{}", steps(&large));
}

#[test]
fn a_large_bucket_that_takes_no_cost_is_drained_a_token_at_a_time() {
    let (corpus, profiles) = (played_at(quota(5000.0, "100/s")), profiles());
    let profile = profiles.iter().find(|profile| profile.name == "cost 1, only allowed").unwrap();
    let fault = bucketproof::internals::faults::all().find(|fault| fault.id == "cap-one-too-high").unwrap();
    let shown = first_failure(&mut profile.forms(fault, &[Suite::Trace]).remove(0).1, &corpus.select(&[]).unwrap());
    assert!(shown.unwrap().contains("@5000:100/1:singly"));
}
