//! Fuzzing finds faults, and shrinks them to a few round steps.

use bucketproof::Suite;
use bucketproof::check::Graded;
use bucketproof::drivers::Driver;
use bucketproof::faults;
use bucketproof::fuzz::{Plan, fuzz};
use bucketproof::grade::Strictness;

use crate::profile::profiles;

#[test]
fn survey() {
    for fault in faults::all() {
        for (name, mut driver) in profiles()[1].forms(fault, &Suite::ALL[2..]).into_iter().take(1) {
            let fuzzed = fuzz(
                &mut driver,
                Plan { seed: 1, cases: 10_000, time: None, strictness: Strictness::Tolerant },
                &|_| (),
            )
            .unwrap();
            let Some(found) = fuzzed.counterexample else {
                println!("{name} MISSED");
                continue;
            };
            assert!(Graded::new(&found.case, found.reply, driver.hello(), Strictness::Tolerant).failure().is_some());
            let trace = found.case.trace().unwrap();
            let runs: Vec<_> = trace
                .runs
                .iter()
                .map(|run| {
                    format!("{}:{}x{}/{}", run.at, run.action.cost().map_or(0.0, |c| c.get()), run.repeat, run.every)
                        .replace("x1/0 s", "")
                        .replace(" s", "")
                })
                .collect();
            println!(
                "{name} {} {} {} {:?}",
                fuzzed.summary.passed,
                trace.quota,
                runs.join(" "),
                found.findings.iter().map(|f| if f.id == fault.id { "ok" } else { &f.id }).collect::<Vec<_>>()
            );
        }
    }
}
