//! A correct limiter never fails: not on the corpus, and not on 200,000 generated cases.

pub mod limiters;
pub mod waiting;

use bucketproof::Limiter;
use bucketproof::internals::corpus::Graded;
use bucketproof::internals::drivers::{Driver, InProcess};
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::{Plan, check, describe_failure, fuzz};
use limiters::{AFRESH_WHEN_FULL, Batches, Doubles, FROM_1970, FROM_START, Gcra, Nanotokens};
use waiting::{FloatTimestamp, Polls, Reserves};

use crate::profile::cases;

const GENERATED: u64 = 200_000;

fn never_fails<L: Limiter>(seed: u64) {
    let mut driver = InProcess::new::<L>("correct").unwrap();
    let checked = check(&mut driver, &cases(), Strictness::Tolerant, &|_| ()).unwrap();
    assert!(checked.conforms(), "{}", checked.failures().map(describe_failure).collect::<String>());
    let plan = Plan { seed, suites: L::SUITES, cases: GENERATED, time: None, strictness: Strictness::Tolerant };
    let fuzzed = fuzz(&mut driver, plan, &|_| ()).unwrap();
    if let Some(found) = fuzzed.counterexample {
        panic!("{}", describe_failure(&Graded::new(&found.case, found.reply, &driver.hello().traits, plan.strictness)));
    }
    assert_eq!(fuzzed.summary.passed as u64, GENERATED, "generated cases stay inside the traits");
}

macro_rules! correct_limiters {
    ($($name:ident: $limiter:ty,)*) => {$(
        #[test]
        fn $name() {
            never_fails::<$limiter>(stringify!($name).bytes().map(u64::from).sum());
        }
    )*};
}

correct_limiters! {
    doubles_on_a_float_epoch: Doubles<false, 0>,
    fused_multiply_add: Doubles<true, 0>,
    millisecond_clock: Doubles<false, 1_000_000>,
    whole_second_clock: Doubles<false, 1_000_000_000>,
    nanotokens_with_carry: Nanotokens,
    gcra_rounded_down: Gcra<false>,
    gcra_rounded_up: Gcra<true>,
    intervals_from_the_start: Batches<FROM_START, false>,
    intervals_from_1970: Batches<FROM_1970, false>,
    intervals_afresh_when_full: Batches<AFRESH_WHEN_FULL, false>,
    ticks_from_the_start: Batches<FROM_START, true>,
    reserving: Reserves<0, false>,
    reserving_on_a_millisecond_timer: Reserves<1_000_000, false>,
    lending_from_empty: Reserves<0, true>,
    polling: Polls,
    gcra_on_a_float_timestamp: FloatTimestamp,
}
