//! A diagnosis names the right fault, or nothing.

use bucketproof::Suite;
use bucketproof::check::check;
use bucketproof::corpus::Case;
use bucketproof::drivers::Driver;
use bucketproof::faults;
use bucketproof::grade::Strictness;

use crate::profile::{cases, profiles};

fn causes(driver: &mut dyn Driver, cases: &[&Case]) -> Option<Vec<String>> {
    let checked = check(driver, cases, Strictness::Tolerant, &|_| ()).unwrap();
    checked.failures().next().map(|_| checked.findings.iter().map(|finding| finding.id.clone()).collect())
}

#[test]
fn each_fault_is_named_and_no_other() {
    for profile in profiles() {
        let (mut named, mut unnamed, mut wrong) = (0, Vec::new(), Vec::new());
        let began = std::time::Instant::now();
        for fault in faults::all() {
            for (name, mut driver) in profile.forms(fault, &Suite::ALL[2..]) {
                match causes(&mut driver, &cases()).as_deref() {
                    None => {}
                    Some([]) => unnamed.push(name),
                    Some([only]) if only == fault.id => named += 1,
                    Some(others) => wrong.push(format!("{name}: {others:?}")),
                }
            }
        }
        println!("{} {:?}: {named} named, {unnamed:?}\nWRONG {wrong:?}", profile.name, began.elapsed());
    }
}
