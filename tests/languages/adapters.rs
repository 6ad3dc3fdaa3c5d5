//! Adapters of other shapes: the last release's, those that only wait, and those around Redis.

use std::fs;

use bucketproof::Suite;
use libtest_mimic::Trial;

use crate::project;
use crate::samples::{assert_passes, check};
use crate::support::{repo, run, trial};

const PYTHON: &str = "bucketproof-python/adapter.py";
const NODE: &str = "bucketproof-node/adapter.mjs";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("adapters::the_last_releases_python", &["python3"], the_last_releases_python),
        trial("adapters::the_last_releases_node", &["node"], || passes(NODE, OLD_NODE, &[Suite::Trace], false)),
        trial("adapters::python_that_only_sleeps", &["python3"], || passes(PYTHON, SLEEPS, &[Suite::Acquire], true)),
        trial("adapters::python_that_polls_for_ever", &["python3"], polls_for_ever),
        trial("adapters::python_whose_keys_share_a_bucket", &["python3"], keys_share_a_bucket),
        trial("adapters::python_with_redis", &["redis-server", ".tools/venv"], || with_redis("python")),
        trial("adapters::node_with_redis", &["redis-server", ".tools/node_modules/redis"], || with_redis("node")),
    ]
}

const OLD_NODE: &str = r#"
import { RateLimiter } from "./bucket.mjs";
import { serve } from "./protocol.mjs";
await serve({ name: "mine", suites: ["trace"], traits: {} }, (quota, clock) => {
  performance.now = clock.nowMs;
  let [tokens, last] = [quota.capacity, performance.now()];
  return { take(key, cost) {
    [tokens, last] = [Math.min(quota.capacity, tokens + (performance.now() - last) / 1e3 * quota.refill_rate), performance.now()];
    return { allowed: tokens >= cost && (tokens -= cost, true) };
  } };
});"#;

const SLEEPS: &str = r#"
from bucketproof_protocol import Limiter, serve
from bucketproof_sample import RateLimiter
new_limiter = lambda quota, clock: Limiter(acquire=RateLimiter(quota.capacity, quota.refill_rate).acquire)
serve("mine", ["trace", "keys", "race", "acquire", "queue"], {}, new_limiter)"#;

fn started_with(file: &str, adapter: &str) -> tempfile::TempDir {
    let folder = project(&[]);
    run(folder.path(), ["init", if file == NODE { "node" } else { "python" }]).exits(0);
    fs::write(folder.path().join(file), adapter).unwrap();
    folder
}

fn passes(file: &str, adapter: &str, suites: &[Suite], sample: bool) {
    assert_passes(started_with(file, adapter).path(), suites, sample);
}

fn the_last_releases_python() {
    let adapter = fs::read_to_string(repo("tests/released/project").join(PYTHON)).unwrap();
    let suites: Vec<_> =
        Suite::ALL.into_iter().filter(|suite| !matches!(suite, Suite::Acquire | Suite::Queue)).collect();
    passes(PYTHON, &adapter, &suites, true);
}

/// The suite is left out because the adapter passes no key, and never because keys turn out not to work.
fn keys_share_a_bucket() {
    let adapter =
        SLEEPS.replace("Limiter(acquire=RateLimiter(quota.capacity, quota.refill_rate).acquire)", "keyed(quota)");
    let keyed = "def keyed(quota):
    limiter = RateLimiter(quota.capacity, quota.refill_rate)
    return Limiter(lambda key, cost: limiter.take(key[:0], cost)._asdict())";
    check(started_with(PYTHON, &format!("{keyed}{adapter}")).path(), &["--only", "keys"]).exits(1);
}

fn polls_for_ever() {
    let adapter = "import time
from bucketproof_protocol import Limiter, serve
def acquire(key, cost):
    while cost > 1: time.sleep(0.1)
serve('mine', ['acquire'], {}, lambda quota, clock: Limiter(acquire=acquire))";
    let one_case = ["--only", "acquire/whole-capacity-twice", "--timeout", "120"];
    let report = check(started_with(PYTHON, adapter).path(), &one_case).exits(1).stdout;
    assert!(report.contains("still waiting, long after it was due"), "{report}");
}

fn with_redis(language: &str) {
    // Node looks for packages in the folders above.
    let folder = tempfile::tempdir_in(repo(".tools")).unwrap();
    run(folder.path(), ["init", language, "--with-redis"]).exits(0);
    let config = folder.path().join("bucketproof.toml");
    let python = format!("{:?}", repo(".tools/venv/bin/python"));
    fs::write(&config, fs::read_to_string(&config).unwrap().replace("\"python3\"", &python)).unwrap();
    let report = check(folder.path(), &[]).exits(0).json();
    assert!(report["summary"]["passed"].as_u64() > Some(250) && report["implementations"][0]["sample"] == true);
}
