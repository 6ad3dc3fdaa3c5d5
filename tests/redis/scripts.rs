//! Whole limiters against the corpus.

use bucketproof::Suite;
use bucketproof::internals::corpus::Grade;
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::Checked;

use crate::rig::{
    Rig, SAMPLE, SAMPLE_BINDING, Test, assert_conforms, assert_has, check_all, edited, failure, failures, trace,
};
use crate::third_party::{THROTTLED_PY, UPSTASH_2_0_8, UPSTASH_2_2_3};

crate::tests!(
    the_sample_passes_every_trace,
    the_manuals_binding_works,
    other_designs_pass,
    each_suite_finds_its_bug,
    one_key_for_all_fails_unasked,
    a_wait_from_the_fill_time_passes
);

pub const THIRD_PARTY_TESTS: &[(&str, Test)] = &[
    (THROTTLED_PY.needs, ("throttled_py_loses_its_key_and_part_tokens", throttled_py_loses_its_key_and_part_tokens)),
    (UPSTASH_2_0_8.needs, ("only_old_upstash_charges_denials", only_old_upstash_charges_denials)),
];

fn the_sample_passes_every_trace(rig: &Rig) {
    let checked = check_all(&mut rig.start(SAMPLE, SAMPLE_BINDING));
    let binding =
        checked.results.iter().filter(|it| checked.hello.skip_reason(it.case, Strictness::Tolerant).is_none());
    assert!(checked.conforms() && checked.hello.sample, "{}", failures(&checked));
    assert!(binding.clone().count() > 200 && binding.clone().all(|graded| graded.grade == Grade::Pass));
}

fn the_manuals_binding_works(rig: &Rig) {
    let (_, rest) = include_str!("../../docs/redis.md").split_once("```toml\n").unwrap();
    assert_conforms(&mut rig.start(SAMPLE, rest.split_once("```").unwrap().0));
}

fn other_designs_pass(rig: &Rig) {
    let whole_seconds_in_two_keys = "
        local rate, capacity, now, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
        local idle = now - (redis.call('get', KEYS[2]) or now)
        local tokens = math.min(capacity, (redis.call('get', KEYS[1]) or capacity) + idle * rate)
        local allowed = tokens >= cost
        tokens = allowed and tokens - cost or tokens
        redis.call('setex', KEYS[1], ARGV[5], tokens)
        redis.call('setex', KEYS[2], ARGV[5], now)
        return {allowed, tokens}";
    let binding = "keys = ['{{key}}.tokens', '{{key}}.time']
        args = ['{refill_rate}', '{capacity}', '{now_s}', '{cost}', '{2 * fill_time_s + 1:ceil}']
        reply = { allowed = { at = 0 }, tokens_remaining = { at = 1 } }";
    assert_conforms(&mut rig.start(whole_seconds_in_two_keys, binding));

    let one_at_a_time_by_arrival = "
        local now = tonumber(@now)
        local arrival = math.max(now, redis.call('GET', @key) or 0) + @interval
        local early = arrival - now - @burst * @interval
        if early > 0 then return now + early end
        redis.call('SET', @key, arrival, 'PXAT', arrival)";
    let binding =
        "params = { key = '{key}', now = '{now_ms}', interval = '{token_interval_ms:int}', burst = '{capacity:int}' }
        reply = { allowed = { nil = true }, wait_seconds = { unit = 'ms', absolute = true } }";
    assert_conforms(&mut rig.start(one_at_a_time_by_arrival, binding));
}

pub fn failed_suites(checked: &Checked<'_>) -> Vec<Suite> {
    Suite::ALL.into_iter().filter(|&suite| checked.failures().any(|graded| graded.case.suite == suite)).collect()
}

fn each_suite_finds_its_bug(rig: &Rig) {
    let bugs = [
        (Suite::Rewind, "string.format(\"%d\", latest_us)", "string.format(\"%d\", now_us)"),
        (Suite::Keys, "KEYS[1]", "'shared'"),
        (Suite::Retune, "* stored[4]", "* rate"),
    ];
    for (suite, old, new) in bugs {
        assert_eq!(failed_suites(&check_all(&mut rig.start(&edited(SAMPLE, old, new), SAMPLE_BINDING))), [suite]);
    }
    let mut never_spends = rig.start(&edited(SAMPLE, "tokens - cost", "tokens"), SAMPLE_BINDING);
    assert!(failed_suites(&check_all(&mut never_spends)).contains(&Suite::Race));
}

fn one_key_for_all_fails_unasked(rig: &Rig) {
    let binding: Vec<_> = SAMPLE_BINDING.lines().filter(|line| !line.starts_with("suites")).collect();
    let checked = check_all(&mut rig.start(&edited(SAMPLE, "KEYS[1]", "'shared'"), &binding.join("\n")));
    assert_eq!((failed_suites(&checked), checked.hello.sample), (vec![Suite::Keys], false));
}

/// In doubles that is 1001 ms, not 1000.
fn a_wait_from_the_fill_time_passes(rig: &Rig) {
    let script = "if redis.call('INCR', 'calls') == 1 then return 0 end return math.ceil(ARGV[1] / ARGV[2] * ARGV[3])";
    let binding = "args = ['{cost}', '{capacity}', '{fill_time_ms}']
        reply = { allowed = { eq = 0 }, wait_seconds = { unit = 'ms' } }";
    assert_eq!(failure(&mut rig.start(script, binding), trace(300.0, (1, 1), &[(0, 300.0), (0, 1.0)])), "");
}

fn throttled_py_loses_its_key_and_part_tokens(rig: &Rig) {
    let longer_ttl = ("math.floor(2 * fill_time)", "math.ceil(2 * fill_time) + 1");
    let part_tokens = ("math.floor(time_elapsed * rate)", "time_elapsed * rate");
    let failures_with = |mends: &[_]| failures(&check_all(&mut THROTTLED_PY.start(rig.server, mends)));
    assert_has(&failures_with(&[part_tokens]), &["FAIL state-expiry/", "EXPIRE bucket 0", "had expired at step 1"]);
    assert_has(&failures_with(&[longer_ttl]), &["FAIL partial-refill/"]);
    assert_eq!(failures_with(&[longer_ttl, part_tokens]), "");
}

fn only_old_upstash_charges_denials(rig: &Rig) {
    let mut old = UPSTASH_2_0_8.start(rig.server, &[]);
    let report = failure(&mut old, trace(5.0, (1, 1), &[(0, 3.0), (0, 3.0), (0, 1.0)]));
    assert_has(&report, &["Step 3: KEYS", r#"-> ["1700000000000", "-1"]"#]);
    assert!(!check_all(&mut old).conforms());
    assert_conforms(&mut UPSTASH_2_0_8.start(rig.server, &[("tokens == 0 and", "tokens < incrementBy and")]));
    assert_conforms(&mut UPSTASH_2_2_3.start(rig.server, &[]));
}
