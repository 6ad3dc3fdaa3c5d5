//! Fuzzing finds faults, and shrinks them to a few round steps.

use bucketproof::Suite;
use bucketproof::internals::corpus::Graded;
use bucketproof::internals::drivers::Driver;
use bucketproof::internals::faults;
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::{Plan, describe_failure, fuzz};

use crate::profile::profiles;

const PLAN: Plan = Plan { seed: 1, suites: &Suite::ALL, cases: 10_000, time: None, strictness: Strictness::Tolerant };

#[test]
fn finds_every_fault_and_needs_at_most_four_steps_to_show_it() {
    let (mut missed, mut long) = (Vec::new(), Vec::new());
    for fault in faults::all() {
        let (_, mut driver) = profiles()[0].forms(fault, &Suite::ALL[2..]).remove(0);
        match fuzz(&mut driver, PLAN, &|_| ()).unwrap().counterexample {
            None => missed.push(fault.id),
            Some(found) if found.case.trace().unwrap().step_count() > 4 => long.push(fault.id),
            Some(_) => {}
        }
    }
    // Invalid inputs, buckets that take centuries to fill and hundreds of keys are not generated. Goldens catch those.
    assert_eq!(missed, ["invalid-input-accepted", "wait-overflows-64-bits", "key-table-wiped"]);
    assert_eq!(long, [""; 0]);
}

#[test]
fn counterexamples_are_round() {
    let mut shown = String::new();
    for id in ["timestamp-stalls-when-full", "denial-charged", "rewind-drags-timestamp", "rate-too-slow", "lost-update"]
    {
        let fault = faults::all().find(|fault| fault.id == id).unwrap();
        let (_, mut driver) = profiles()[1].forms(fault, &Suite::ALL[2..]).remove(0);
        let mut found = fuzz(&mut driver, PLAN, &|_| ()).unwrap().counterexample.unwrap();
        found.case.id = id.to_owned();
        shown += &describe_failure(&Graded::new(&found.case, found.reply, &driver.hello().traits, PLAN.strictness));
    }
    insta::assert_snapshot!(shown);
}
