//! The harness, as a test binary of its own.

use std::process::{Command, ExitCode};
use std::time::Duration;

use bucketproof::harness::Harness;
use bucketproof::{Answer, Limiter, Setup};
use libtest_mimic::Trial;

use crate::project::adapter;
use crate::support::Ran;

/// Set to make this binary a harness.
pub const VARIANT: &str = "GATE_TEST_HARNESS";

pub fn trials() -> Vec<Trial> {
    crate::trials![a_known_failure_covers_only_its_ways, one_quota_is_enough, a_list_marks_what_is_skipped_as_it_runs]
}

/// It admits everything at a rate of 0.
struct Bucket<const ONE_QUOTA: bool> {
    setup: Setup,
    tokens: f64,
    updated: Duration,
}

impl<const ONE_QUOTA: bool> Limiter for Bucket<ONE_QUOTA> {
    fn new(setup: Setup) -> Result<Self, String> {
        if ONE_QUOTA && (setup.capacity, setup.refill_rate) != (10.0, 2.0) {
            return Err("another quota".to_owned());
        }
        Ok(Self { setup, tokens: setup.capacity, updated: Duration::ZERO })
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        let earned = (now - self.updated).as_secs_f64() * self.setup.refill_rate;
        (self.tokens, self.updated) = (self.setup.capacity.min(self.tokens + earned), now);
        let allowed = self.tokens >= cost || self.setup.refill_rate == 0.0;
        self.tokens -= if allowed { cost } else { 0.0 };
        allowed.into()
    }
}

pub fn run(variant: &str) -> ExitCode {
    let leaky = Harness::new::<Bucket<false>>();
    match variant {
        "one-quota" => Harness::new::<Bucket<true>>(),
        "at-its-quota" => Harness::new::<Bucket<true>>().quota(10, "2/s").only_quotas(),
        "stale" => leaky.known_failure("no-such-group", &["allows too much"], "ticket 12"),
        way => leaky.known_failure("*", &[way], "ticket 12"),
    }
    .run()
}

fn harness(variant: &str, words: &[&str]) -> Ran {
    Ran::of(Command::new(adapter()).env(VARIANT, variant).args(words))
}

fn a_known_failure_covers_only_its_ways() {
    let passed = harness("allows too much", &[]).exits(0).stdout;
    assert!(passed.contains("known failure: ticket 12") && passed.contains("Not checked: "), "{passed}");
    assert!(harness("denies too much", &["zero-refill"]).exits(101).stdout.contains(r#"&["allows too much"]"#));
    assert!(harness("stale", &["known-failures"]).exits(101).stdout.contains("matches no case"));
}

fn one_quota_is_enough() {
    assert!(harness("at-its-quota", &[]).exits(0).stdout.contains("@10:2"));
}

fn a_list_marks_what_is_skipped_as_it_runs() {
    let listed = |words: &[&str]| harness("one-quota", words).exits(0).stdout.lines().count();
    assert!(listed(&["--list"]) - listed(&["--list", "--ignored"]) < 100);
    assert!(harness("one-quota", &["enough-cases-run"]).exits(101).stdout.contains("would miss"));
}
