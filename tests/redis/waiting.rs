//! Scripts that hand out a delay or a slot, and leave the sleeping to their caller.

use bucketproof::Suite;
use bucketproof::internals::drivers::Driver;

use crate::rig::{Rig, assert_has, check_some, edited, failures};

crate::tests!(a_delay_or_a_slot_passes, planted_bugs_fail, wrong_bindings);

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
        let checked = check_some(&mut driver, &[]);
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
        assert_has(&failures(&check_some(&mut driver, &[])), &["FAIL ", shown]);
    }
}

fn wrong_bindings(rig: &Rig) {
    rig.refuses(RESERVE, BINDING, &["needs `allowed`"]);
    rig.refuses(RESERVE, &format!("{BINDING}granted = {{ at = 2 }}"), &["`at` counts from 0"]);
    rig.refuses(RESERVE, &format!("suites = ['acquire']\n{BINDING}allowed = {{}}"), &["needs `granted`"]);
    rig.refuses(RESERVE, &format!("suites = ['rewind']\n{BINDING}{DELAY}"), &["rewind suite needs `allowed`"]);
}
