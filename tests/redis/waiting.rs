//! Scripts that hand out a delay or a slot, and leave the sleeping to their caller.

use std::fs;
use std::path::Path;

use bucketproof::Suite;
use bucketproof::internals::corpus::Grade;
use bucketproof::internals::drivers::Driver;
use memchr::memmem;

use crate::rig::{Rig, Test, assert_has, check_all, edited, failures};
use crate::scripts::failed_suites;
use crate::third_party::{ThirdParty, python_file};

crate::tests!(a_delay_or_a_slot_passes, planted_bugs_fail, wrong_bindings);

pub const THIRD_PARTY_TESTS: &[(&str, Test)] = &[
    (TRAEFIK.needs, ("traefik_reserves_rightly", traefik_reserves_rightly)),
    (REDIS_RATE_LIMITERS.needs, ("redis_rate_limiters_is_20_ms_late", redis_rate_limiters_is_20_ms_late)),
];

const TRAEFIK: ThirdParty =
    ThirdParty { needs: ".tools/bin/traefik", binding: include_str!("third_party/traefik.toml"), extract: traefik };
const REDIS_RATE_LIMITERS: ThirdParty = ThirdParty {
    needs: ".tools/venv/lib",
    binding: include_str!("third_party/redis-rate-limiters.toml"),
    extract: |lib| python_file(lib, "limiters/token_bucket.lua"),
};

const RESERVE: &str = "
    local capacity, rate, cost, now = ARGV[1] + 0, ARGV[2] + 0, ARGV[3] + 0, ARGV[4] + 0
    local stored = redis.call('HMGET', KEYS[1], 'tokens', 'at')
    local tokens = math.min(capacity, (stored[1] or capacity) + (now - (stored[2] or now)) / 1e6 * rate) - cost
    redis.call('HSET', KEYS[1], 'tokens', string.format('%.17g', tokens), 'at', ARGV[4])
    redis.call('EXPIRE', KEYS[1], string.format('%d', (capacity - tokens) / rate + 2))
    local delay = math.ceil(math.max(0, -tokens) / rate * 1e6)
    return {delay, now + delay}";
const BINDING: &str = "keys = ['{key}']\nargs = ['{capacity}', '{refill_rate}', '{cost}', '{now_us}']\n[reply]\n";
const DELAY: &str = "granted = { at = 0, unit = 'us' }";

fn a_delay_or_a_slot_passes(rig: &Rig) {
    for granted in [DELAY, "granted = { at = 1, unit = 'us', absolute = true }"] {
        let mut driver = rig.start(RESERVE, &format!("{BINDING}{granted}"));
        assert_eq!(driver.hello().suites, [Suite::Acquire]);
        let checked = check_all(&mut driver);
        assert!(checked.summary().failed == 0 && checked.summary().passed >= 10, "{}", failures(&checked));
    }
}

fn planted_bugs_fail(rig: &Rig) {
    let bugs = [
        ("math.max(0, -tokens)", "0", "HMGET bucket tokens at"),
        ("math.max(0, -tokens)", "(tokens < 0 and cost or 0)", "reply: ["),
        ("'%.17g', tokens", "'%.17g', math.max(0, tokens)", "HSET bucket tokens 0"),
        ("(capacity - tokens) / rate + 2", "1", "had expired"),
    ];
    for (old, new, shown) in bugs {
        let mut driver = rig.start(&edited(RESERVE, old, new), &format!("{BINDING}{DELAY}"));
        assert_has(&failures(&check_all(&mut driver)), &["FAIL ", shown]);
    }
}

fn wrong_bindings(rig: &Rig) {
    rig.refuses(RESERVE, BINDING, &["needs `allowed`"]);
    rig.refuses(RESERVE, &format!("{BINDING}granted = {{ at = 2 }}"), &["`at` counts from 0"]);
    rig.refuses(RESERVE, &format!("suites = ['acquire']\n{BINDING}allowed = {{}}"), &["needs `granted`"]);
    rig.refuses(RESERVE, &format!("suites = ['rewind']\n{BINDING}{DELAY}"), &["rewind suite needs `allowed`"]);
}

fn traefik(program: &Path) -> String {
    let bytes = fs::read(program).unwrap();
    let script = &bytes[memmem::find(&bytes, b"local key = KEYS[1]\nlocal limit, burst").unwrap()..];
    let last = b"tostring(tokens)}";
    String::from_utf8(script[..memmem::find(script, last).unwrap() + last.len()].to_vec()).unwrap()
}

fn traefik_reserves_rightly(rig: &Rig) {
    let checked = check_all(&mut TRAEFIK.start(rig.server, &[]));
    assert!(checked.conforms(), "{}", failures(&checked));
    assert!(checked.results.iter().any(|graded| graded.case.suite == Suite::Acquire && graded.grade == Grade::Pass));
    let sleeps_half = ("tostring(wait_duration)", "tostring(wait_duration / 2)");
    assert_eq!(failed_suites(&check_all(&mut TRAEFIK.start(rig.server, &[sleeps_half]))), [Suite::Acquire]);
}

fn redis_rate_limiters_is_20_ms_late(rig: &Rig) {
    let checked = check_all(&mut REDIS_RATE_LIMITERS.start(rig.server, &[]));
    assert_has(&failures(&checked), &["served at 5.02 s", "SETEX bucket 30"]);
    let mended = check_all(&mut REDIS_RATE_LIMITERS.start(rig.server, &[("now + 20", "now")]));
    assert!(mended.conforms(), "{}", failures(&mended));
}
