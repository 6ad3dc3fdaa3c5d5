//! The corpus catches every fault wherever it can show.

use bucketproof::Suite;
use bucketproof::internals::corpus::{Case, Generator};
use bucketproof::internals::drivers::Driver;
use bucketproof::internals::faults::{self, Fault, Model};
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::run_and_grade;

use crate::profile::{Profile, cases, profiles};

pub fn first_failure(driver: &mut dyn Driver, cases: &[&Case]) -> Option<String> {
    cases.chunks(32).find_map(|cases| {
        let results = run_and_grade(driver, cases, Strictness::Tolerant, &|_| ()).unwrap();
        results.iter().find(|graded| graded.failure().is_some()).map(bucketproof::internals::run::describe_failure)
    })
}

#[test]
fn the_model_with_no_fault_passes() {
    for profile in profiles() {
        let mut driver = profile.wrap(Model::correct(profile.traits), &Suite::ALL);
        assert_eq!(first_failure(&mut driver, &cases()), None, "{}", profile.name);
    }
}

#[test]
fn every_form_of_every_fault_is_caught() {
    let forms = faults::all().flat_map(|fault| profiles()[0].forms(fault, &Suite::ALL));
    let missed: Vec<_> =
        forms.filter_map(|(name, mut driver)| first_failure(&mut driver, &cases()).is_none().then_some(name)).collect();
    assert_eq!(missed, [""; 0]);
    assert!(faults::all().count() >= 40);
}

/// Whether a fault can show is not taken on trust: if any generated case shows it, one of `cases` must too. Gives the
/// generated failures that `cases` miss, and the faults that nothing shows.
pub fn misses(profile: &Profile, suite: Suite, cases: &[&Case], generated: &[Case]) -> (Vec<String>, Vec<String>) {
    let (mut missed, mut cannot_show) = (Vec::new(), Vec::new());
    for fault in faults::all() {
        let (mut hidden, forms) = (Vec::new(), profile.forms(fault, &[suite]));
        let count = forms.len();
        for (name, mut driver) in forms {
            if first_failure(&mut driver, cases).is_none() {
                let shown = first_failure(&mut driver, &generated.iter().collect::<Vec<_>>());
                missed.extend(shown.map(|shown| format!("MISSED {name} with {}:\n{shown}\n", profile.name)));
                hidden.push(name);
            }
        }
        if !hidden.is_empty() {
            cannot_show.push(if hidden.len() == count { fault.id.to_owned() } else { hidden.join(", ") });
        }
    }
    (missed, cannot_show)
}

/// The snapshot lists what cannot show, so that a change to it is seen.
#[test]
fn the_trace_suite_catches_whatever_can_show_there() {
    let (mut missed, mut cannot_show) = (Vec::new(), String::new());
    for profile in profiles() {
        let generated: Vec<_> = Generator::new(1, &[Suite::Trace], profile.traits).take(4000).collect();
        let (more, hidden) = misses(&profile, Suite::Trace, &cases(), &generated);
        missed.extend(more);
        cannot_show += &format!("{}:\n  {}\n", profile.name, hidden.join("\n  "));
    }
    assert!(missed.is_empty(), "no golden catches:\n{}", missed.concat());
    insta::assert_snapshot!(cannot_show);
}

/// A limiter may take the acquire suite alone.
#[test]
fn the_acquire_suite_catches_every_fault_of_sleeping_under_each_design() {
    let is_of_sleeping = |fault: &&Fault| fault.id.contains("sleep");
    for profile in profiles().iter().filter(|profile| profile.traits.clock_resolution_ns < Some(1_000_000_000)) {
        for fault in faults::all().filter(is_of_sleeping) {
            let (name, mut driver) = profile.forms(fault, &[Suite::Acquire]).remove(0);
            assert!(first_failure(&mut driver, &cases()).is_some(), "{name} with {}", profile.name);
        }
    }
    assert_eq!(faults::all().filter(is_of_sleeping).count(), 5);
}

#[test]
fn each_report_that_a_golden_cites_has_a_fault_that_the_golden_catches() {
    let mut uncaught = Vec::new();
    let sources: std::collections::BTreeSet<_> =
        cases().into_iter().filter_map(|case| case.source.as_deref()).collect();
    for source in &sources {
        let cited = cases().into_iter().filter(|case| case.source.as_deref() == Some(source));
        if !cited.flat_map(faults::caught_by).any(|fault| fault.reports.contains(source)) {
            uncaught.push(*source);
        }
    }
    assert_eq!(uncaught, [""; 0]);
    assert_eq!(sources.len(), 35);
}
