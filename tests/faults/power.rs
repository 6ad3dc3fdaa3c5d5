//! The corpus catches every fault wherever it can show.

use bucketproof::Suite;
use bucketproof::internals::corpus::{Case, Generator};
use bucketproof::internals::drivers::Driver;
use bucketproof::internals::faults::{self, Model};
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::run_and_grade;

use crate::profile::{cases, profiles};

fn first_failure(driver: &mut dyn Driver, cases: &[&Case]) -> Option<String> {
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

/// Whether a fault can show is not taken on trust: if any of thousands of generated traces shows it, a golden must too.
/// The snapshot lists the rest, so that a change to them is seen.
#[test]
fn the_trace_suite_catches_whatever_can_show_there() {
    let (mut missed, mut cannot_show) = (String::new(), String::new());
    for profile in profiles() {
        let hello = profile.wrap(Model::correct(profile.traits), &[Suite::Trace]).hello().clone();
        let generated: Vec<_> = Generator::new(1, &hello.suites, hello.traits).take(4000).collect();
        cannot_show += &format!("{}:\n", profile.name);
        for fault in faults::all() {
            let mut hidden = Vec::new();
            let forms = profile.forms(fault, &[Suite::Trace]);
            let count = forms.len();
            for (name, mut driver) in forms {
                if first_failure(&mut driver, &cases()).is_none() {
                    let shown = first_failure(&mut driver, &generated.iter().collect::<Vec<_>>());
                    missed.extend(shown.map(|shown| format!("{name} with {}:\n{shown}\n", profile.name)));
                    hidden.push(name);
                }
            }
            if !hidden.is_empty() {
                cannot_show +=
                    &format!("  {}\n", if hidden.len() == count { fault.id.to_owned() } else { hidden.join(", ") });
            }
        }
    }
    assert!(missed.is_empty(), "no golden catches:\n{missed}");
    insta::assert_snapshot!(cannot_show);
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
    assert_eq!(sources.len(), 30);
}
