//! Real clients, unmodified, in the starters.

use std::fs;
use std::process::Command;
use std::time::Duration;

use bucketproof::internals::drivers::DriverError;
use bucketproof::internals::drivers::process::Launch;
use bucketproof::internals::drivers::redis::WithRedis;
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::{Checked, check};

use crate::rig::{CORPUS, Rig, SAMPLE, Test, assert_has, case, check_some, failure, failures, trace};
use crate::support::{Ran, program, repo};
use crate::third_party::THROTTLED_PY;

const PYTHON: &[&str] = &[".tools/venv/bin/python"];
const NODE: &[&str] = &["node", ".tools/node_modules/ioredis", ".tools/node_modules/redis"];
const GO: &[&str] = &["go", "/usr/share/gocode/src/github.com/gomodule/redigo"];

pub const TESTS: &[(&[&str], Test)] = &[
    (PYTHON, ("atomic_designs_pass", atomic_designs_pass)),
    (PYTHON, ("a_read_then_a_write_fails_alike_ten_times", a_read_then_a_write_fails_alike_ten_times)),
    (PYTHON, ("a_small_pool_is_no_escape", a_small_pool_is_no_escape)),
    (PYTHON, ("bounded_retries_are_named", bounded_retries_are_named)),
    (PYTHON, ("a_short_ttl_is_shown", a_short_ttl_is_shown)),
    (PYTHON, ("a_client_that_is_elsewhere_ends_the_run", a_client_that_is_elsewhere_ends_the_run)),
    (PYTHON, ("throttled_py_fails_as_its_script_does", throttled_py_fails_as_its_script_does)),
    (NODE, ("ioredis_and_node_redis", ioredis_and_node_redis)),
    (GO, ("redigo", redigo)),
];

const TWO_CALLERS: &str = "race/one-token-two-callers";
const RACES: &[&str] = &[TWO_CALLERS, "race/first-use", "race/enough-for-all", "race/refill-credited-once"];
const TIMED: &[&str] = &["state-expiry/*", "partial-refill/*"];

/// Puts a starter's files in the rig's folder, and then `adapter` over them.
fn stage(rig: &Rig, language: &str, adapter: &str) {
    let folder = rig.folder.path();
    for file in fs::read_dir(repo("examples").join(language)).unwrap().map(Result::unwrap) {
        if file.path().is_file() {
            fs::copy(file.path(), folder.join(file.file_name())).unwrap();
        }
    }
    fs::copy(repo("tests/redis/clients").join(adapter), folder.join(adapter)).unwrap();
}

fn try_start(rig: &Rig, command: &[&str], design: &str, options: &str) -> Result<WithRedis, DriverError> {
    let env = [("DESIGN", design), ("OPTIONS", options)].map(|(name, value)| (name.into(), value.into())).into();
    let (folder, timeout) = (Some(rig.folder.path().into()), Duration::from_secs(120));
    WithRedis::start(Launch { folder, env, timeout, ..Launch::new(command.to_vec()) }, Some(&rig.program()))
}

fn try_python(rig: &Rig, adapter: &str, design: &str, options: &str) -> Result<WithRedis, DriverError> {
    stage(rig, "python", adapter);
    try_start(rig, &[repo(PYTHON[0]).to_str().unwrap(), adapter], design, options)
}

fn python(rig: &Rig, design: &str, options: &str) -> WithRedis {
    try_python(rig, "adapter.py", design, options).unwrap()
}

#[track_caller]
fn assert_passes(driver: &mut WithRedis, patterns: &[&str]) {
    let checked = check_some(driver, patterns);
    assert!(checked.summary().passed >= patterns.len() && checked.summary().failed == 0, "{}", failures(&checked));
}

#[track_caller]
fn assert_not_atomic(driver: &mut WithRedis) -> String {
    let checked = check_some(driver, RACES);
    let report = failures(&checked);
    assert_eq!(report.matches("The update is not atomic").count(), RACES.len(), "{report}");
    report
}

fn atomic_designs_pass(rig: &Rig) {
    assert_passes(&mut python(rig, "watch", "time resp=3"), &[RACES, TIMED].concat());
    let designs = [
        ("watch", "pool=3"),
        ("watch", "backoff"),
        ("swap", "reconnects"),
        ("swap", "mutex"),
        ("lock", "nap=0.05"),
        ("lock", "peek mutex"),
        ("lock", "pool=1"),
        ("library_lock", ""),
    ];
    for (design, options) in designs {
        assert_passes(&mut python(rig, design, options), &RACES[..3]);
    }
}

fn a_read_then_a_write_fails_alike_ten_times(rig: &Rig) {
    let report = assert_not_atomic(&mut python(rig, "plain", ""));
    let interleaving = "caller 1: GET default  -> nil\ncaller 2: GET default  -> nil\ncaller 1: SET default ";
    assert_has(&report.lines().map(str::trim).collect::<Vec<_>>().join("\n"), &[interleaving, "30 more: the same"]);
    for _ in 1..10 {
        assert_eq!(assert_not_atomic(&mut python(rig, "plain", "")), report);
    }
}

fn a_small_pool_is_no_escape(rig: &Rig) {
    assert_not_atomic(&mut python(rig, "plain", "pool=2"));
    assert_has(&assert_not_atomic(&mut python(rig, "plain", "mutex time")), &["from another process"]);
    let two = failures(&check_some(&mut python(rig, "plain", "pool=1"), &[TWO_CALLERS]));
    assert_has(&two, &["not atomic"]);
}

fn bounded_retries_are_named(rig: &Rig) {
    let designs = [
        ("watch", "attempts=1", "after 1 attempt,"),
        ("watch", "attempts=10", "after 10 attempts"),
        ("watch", "attempts=3 raises", "after 3 attempts"),
        ("swap", "attempts=5", "after 5 attempts"),
        ("lock", "attempts=10", "after 10 attempts"),
    ];
    let widest = failures(&check_some(&mut python(rig, "watch", "attempts=20"), &["race/sixty-four-all-fit"]));
    assert_has(&widest, &["after 20 attempts"]);
    for (design, options, words) in designs {
        let report = failures(&check_some(&mut python(rig, design, options), &["race/enough-for-all"]));
        assert_has(&report, &[words, "retries are bounded"]);
    }
}

fn a_short_ttl_is_shown(rig: &Rig) {
    let hourly = trace(1.0, (1, 3600), &[(0, 1.0), (59_000, 1.0), (61_000, 1.0)]);
    let mut driver = python(rig, "watch", "ttl=60000");
    let parts = ["Step 3 sent:", "GET default  -> nil", "PEXPIRE default 60000", "its TTL ran out at 60 s"];
    assert_has(&failure(&mut driver, hourly.clone()), &parts);
    let expiry = driver.expiry(&case(hourly), 2).unwrap();
    assert_eq!((&*expiry.key, expiry.step, expiry.set_at_step, expiry.lifetime.0), ("default", 2, 0, 60_000_000_000));
}

fn a_client_that_is_elsewhere_ends_the_run(rig: &Rig) {
    let cases = CORPUS.select(&[]).unwrap();
    let ran = check(&mut python(rig, "elsewhere", ""), &cases, Strictness::Tolerant, &|_| ());
    assert_has(&ran.unwrap_err().to_string(), &["never connected", "BUCKETPROOF_REDIS_URL"]);
    let ran = check(&mut python(rig, "elsewhere", "flushes"), &cases, Strictness::Tolerant, &|_| ());
    assert_has(&ran.unwrap_err().to_string(), &["decided without a command"]);
    assert_has(&try_python(rig, "adapter.py", "plain", "cluster").err().unwrap().to_string(), &["Redis Cluster"]);
}

fn throttled_py_fails_as_its_script_does(rig: &Rig) {
    let outcome = |checked: Checked<'_>| {
        let failed: Vec<_> = checked.failures().map(|graded| graded.case.id.clone()).collect();
        (failed, checked.findings.iter().map(|finding| finding.id.clone()).collect::<Vec<_>>())
    };
    let groups = [TIMED, &["race/*", "full-bucket/*"]].concat();
    let by_script = outcome(check_some(&mut THROTTLED_PY.start(rig.server, &[]), &groups));
    assert!(by_script.1.len() >= 2, "{by_script:?}");
    assert_eq!(outcome(check_some(&mut try_python(rig, "throttled_adapter.py", "", "").unwrap(), &groups)), by_script);
}

fn ioredis_and_node_redis(rig: &Rig) {
    stage(rig, "node", "adapter.mjs");
    fs::write(rig.folder.path().join("limiter.lua"), SAMPLE).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(repo(".tools/node_modules"), rig.folder.path().join("node_modules")).unwrap();
    let node = |design, client| try_start(rig, &["node", "adapter.mjs"], design, client).unwrap();
    for client in ["ioredis", "node-redis"] {
        assert_passes(&mut node("script", client), &[&["race/*"], TIMED].concat());
        assert_has(&assert_not_atomic(&mut node("plain", client)), &["caller 2: "]);
    }
    assert_has(&failures(&check_some(&mut node("watch", "ioredis"), &[TWO_CALLERS])), &["not atomic"]);
}

fn redigo(rig: &Rig) {
    stage(rig, "go", "adapter.go");
    let mut build = Command::new(program("go").unwrap());
    build.args(["build", "-o", "adapter"]).env("GO111MODULE", "off").env("GOPATH", "/usr/share/gocode");
    Ran::of(build.current_dir(rig.folder.path())).exits(0);
    let go = |design, pool| try_start(rig, &["./adapter"], design, pool).unwrap();
    assert_passes(&mut go("watch", "100"), &[&["race/*"], TIMED].concat());
    assert_passes(&mut go("watch", "1"), RACES);
    for pool in ["100", "4", "1"] {
        assert_not_atomic(&mut go("plain", pool));
    }
}
