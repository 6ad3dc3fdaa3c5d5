//! A diagnosis names the right fault, or nothing.

use std::time::Duration;

use bucketproof::internals::corpus::Case;
use bucketproof::internals::drivers::{Driver, InProcess};
use bucketproof::internals::faults::{self, Finding};
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::check;
use bucketproof::{Answer, Limiter, Setup, Suite};

use crate::correct::limiters::{Batches, Doubles, FROM_START, Gcra};
use crate::profile::{CORPUS, Profile, cases, profiles};

/// `None` if nothing failed.
fn findings(driver: &mut dyn Driver, cases: &[&Case]) -> Option<Vec<Finding>> {
    let checked = check(driver, cases, Strictness::Tolerant, &|_| ()).unwrap();
    checked.failures().next().map(|_| checked.findings.clone())
}

fn ids(findings: Vec<Finding>) -> Vec<String> {
    let mut ids: Vec<_> = findings.into_iter().map(|finding| finding.id).collect();
    ids.sort();
    ids
}

fn names_each_fault(profile: Profile, may_go_unnamed: &[&str]) {
    let mut amiss = Vec::new();
    for fault in faults::all() {
        // These two are right once they are declared, so the trait is the better answer.
        let expected = match fault.id {
            "clock-in-whole-seconds" => "clock_resolution_ns",
            "zero-rate-throws" => "zero_rate",
            id => id,
        };
        for (name, mut driver) in profile.forms(fault, &Suite::ALL) {
            match findings(&mut driver, &cases()).map(ids) {
                Some(ids) if ids != [expected] && !(ids.is_empty() && may_go_unnamed.contains(&fault.id)) => {
                    amiss.push((name, ids))
                }
                _ => {}
            }
        }
    }
    assert_eq!(amiss, []);
}

#[test]
fn names_each_fault_from_every_output() {
    names_each_fault(profiles()[0], &[]);
}

#[test]
fn names_each_fault_from_verdicts_alone_on_a_one_second_clock() {
    names_each_fault(profiles()[6], &[]);
}

/// `L` with its traits left unsaid.
struct Undeclared<L>(L);

impl<L: Limiter> Limiter for Undeclared<L> {
    fn new(setup: Setup) -> Result<Self, String> {
        let traits = L::traits();
        let fits = setup.refill_rate > 0.0 || traits.zero_rate;
        if fits { L::new(setup).map(Self) } else { std::panic::resume_unwind(Box::new("a rate of 0")) }
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        self.0.take(now, cost)
    }
}

fn diagnosed<L: Limiter>() -> Vec<Finding> {
    findings(&mut InProcess::new::<L>("limiter").unwrap(), &cases()).expect("it fails")
}

#[test]
fn gives_the_traits_to_declare() {
    let coarse = diagnosed::<Undeclared<Doubles<false, 1_000_000>>>();
    assert!(coarse.iter().any(|finding| finding.fix.contains(r#""clock_resolution_ns":1000000 "#)), "{coarse:?}");
    assert_eq!(ids(coarse), ["clock_resolution_ns", "wait_resolution_ns"]);
    assert_eq!(ids(diagnosed::<Undeclared<Gcra<false>>>()), ["cost-rounded", "remaining", "zero_rate"]);
    assert_eq!(ids(diagnosed::<Undeclared<Batches<FROM_START, false>>>()), ["refill", "zero_rate"]);
}

/// A correct bucket whose every `EVERY`th verdict is reversed: no fault in the catalogue does that.
struct Contrary<const EVERY: u32>(Doubles<false, 0>, u32);

impl<const EVERY: u32> Limiter for Contrary<EVERY> {
    fn new(setup: Setup) -> Result<Self, String> {
        Ok(Self(Doubles::new(setup)?, 0))
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        self.1 += 1;
        (self.0.take(now, cost).allowed == Some(!self.1.is_multiple_of(EVERY))).into()
    }
}

struct AlwaysPanics;

impl Limiter for AlwaysPanics {
    fn new(_: Setup) -> Result<Self, String> {
        Ok(Self)
    }

    fn take(&mut self, _: Duration, _: f64) -> Answer {
        std::panic::resume_unwind(Box::new("out of cheese"))
    }
}

#[test]
fn says_nothing_when_nothing_fits() {
    assert_eq!(diagnosed::<AlwaysPanics>(), []);
    for findings in [
        diagnosed::<Contrary<1>>(),
        diagnosed::<Contrary<2>>(),
        diagnosed::<Contrary<5>>(),
        diagnosed::<Contrary<50>>(),
    ] {
        assert_eq!(ids(findings), [""; 0]);
    }
}

#[test]
fn says_nothing_when_one_case_fits_several_faults() {
    let fault = faults::all().find(|fault| fault.id == "no-cap").unwrap();
    let (_, mut driver) = profiles()[1].forms(fault, &[Suite::Trace]).remove(0);
    let case = CORPUS
        .cases()
        .iter()
        .find(|case| case.source.as_ref().is_some_and(|url| url.contains("leaky-bucket")))
        .unwrap();
    assert_eq!(findings(&mut driver, &[case]), Some(vec![]));
}
