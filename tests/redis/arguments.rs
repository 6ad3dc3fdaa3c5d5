//! What a binding sends.

use bucketproof::Suite;
use bucketproof::internals::corpus::{Reply, Trace};
use bucketproof::internals::drivers::Driver;
use redis::from_redis_value;

use crate::rig::{ANY_REPLY, Rig, reply, trace};

crate::tests!(
    placeholders,
    inexpressible_cases_are_skipped,
    named_parameters,
    setup_commands,
    inferred_traits,
    default_suites,
    each_call_is_unique,
    slips
);

fn first_reply(rig: &Rig, script: &str, binding: &str, trace: &Trace) -> Vec<String> {
    let replies = rig.start(script, &format!("{binding}{ANY_REPLY}")).raw_replies(trace).unwrap();
    from_redis_value(replies.into_iter().last().unwrap()).unwrap()
}

fn placeholders(rig: &Rig) {
    let sent = [
        ("{capacity}", "7"),
        ("{request_count}/{cost}", "0.07/0.07"),
        ("{refill_rate}", "0.16666666666666666"),
        ("{refill_per_minute} {refill_per_hour} {refill_per_day}", "10 600 14400"),
        ("{refill_per_ms}", "0.00016666666666666666"),
        ("{refill_tokens} per {refill_period_s}s or {refill_period_ms}ms", "10 per 60s or 60000ms"),
        ("{token_interval_s},{token_interval_us},{fill_time_ms}", "6,6000000,42000"),
        ("{now} {now_s} {now_ms} {now_us}", "1700000001.25 1700000001 1700000001250 1700000001250000"),
        ("{now_ns}", "1700000001250000000"),
        ("{ 1 + 2 * fill_time_s / 8 - capacity }", "4.5"),
        ("{refill_rate:ceil} {refill_rate:floor} {cost * 100:int} {cost * 100:ceil}", "1 0 7 7"),
        ("{min(capacity, 9)} {max(1, fill_time_s / 100, 0):ceil} {2 * (capacity - 3)}", "7 1 8"),
        ("{unique}:{max_wait_ms}", "1:0"),
        ("", ""),
        ("rl:{{key}}:{{tenant}}", "rl:{bucket}:{tenant}"),
        (r#"{"limit":{capacity},"tags":{}}"#, r#"{"limit":7,"tags":{}}"#),
        (r#"]] " \ é"#, r#"]] " \ é"#),
    ];
    let args: Vec<_> = sent.iter().map(|(template, _)| format!("'{template}'")).collect();
    let binding = format!("keys = ['a:{{key}}', '{{capacity}}']\nargs = [{}, 5, 0.5]", args.join(","));
    let got =
        first_reply(rig, "return {KEYS[1], KEYS[2], unpack(ARGV)}", &binding, &trace(7.0, (10, 60), &[(1250, 0.07)]));
    assert_eq!(got, [&["a:bucket", "7"][..], &sent.map(|(_, text)| text), &["5", "0.5"]].concat());
}

fn inexpressible_cases_are_skipped(rig: &Rig) {
    let mut driver =
        rig.start("return 1", &format!("args = ['{{refill_rate:int}}', '{{1 / refill_rate}}']{ANY_REPLY}"));
    let mut at = |rate| reply(&mut driver, trace(1.0, rate, &[(0, 1.0)]));
    assert_eq!(at((1, 2)), Reply::Unsupported("a fractional value for {refill_rate:int}".into()));
    assert_eq!(at((0, 1)), Reply::Unsupported("a frozen bucket has no {1 / refill_rate}".into()));
    assert_eq!(at((4, 2)), Reply::Answers(vec![true.into()]));
}

fn named_parameters(rig: &Rig) {
    let script = "-- @param limit\nreturn {@key, @limit_max, @limit, ARGV[1], 'a@b'}";
    let binding = "args = ['first']\n[params]\nkey = '{key}'\nlimit = '{capacity}'\n'@limit_max' = 9";
    let got = first_reply(rig, script, binding, &trace(7.0, (1, 1), &[(0, 1.0)]));
    assert_eq!(got, ["bucket", "9", "7", "first", "a@b"]);
    rig.refuses("\nreturn @limit", ANY_REPLY, &["limiter.lua:2:", "[params]"]);
    rig.refuses("return 1", &format!("params = {{ limit = 1 }}{ANY_REPLY}"), &["@limit", "does not have"]);
}

fn setup_commands(rig: &Rig) {
    let binding = "keys = ['{key}']\nsetup = [['RPUSH', '{key}', '{capacity}']]";
    let trace = trace(7.0, (1, 1), &[(0, 1.0), (1, 1.0)]);
    assert_eq!(first_reply(rig, "return redis.call('LRANGE', KEYS[1], 0, -1)", binding, &trace), ["7"]);
}

fn inferred_traits(rig: &Rig) {
    let traits = |args: &str, declared: &str| {
        let driver = rig.start("return 1", &format!("args = [{args}]{ANY_REPLY}\n[traits]\n{declared}"));
        serde_json::Value::from(driver.hello().traits.declared()).to_string()
    };
    assert_eq!(traits("'{cost}', '{now}', '{now_s}'", ""), "{}");
    assert_eq!(traits("'{now_s}'", ""), r#"{"clock_resolution_ns":1000000000,"unit_cost":true}"#);
    assert_eq!(traits("'{cost}', '{now_ms / 1000}'", ""), r#"{"clock_resolution_ns":1000000}"#);
    assert_eq!(traits("'{cost}', '{now_ms}'", "clock_resolution_ns = 5"), r#"{"clock_resolution_ns":5}"#);
    assert_eq!(traits("'{cost}', '{fill_time_s}'", ""), r#"{"zero_rate":false}"#);
}

fn default_suites(rig: &Rig) {
    let suites = |binding: &str| rig.start("return 1", &format!("{binding}{ANY_REPLY}")).hello().suites.clone();
    assert_eq!(suites("keys = ['fixed']"), [Suite::Trace, Suite::Race]);
    assert_eq!(
        suites("args = ['{key}']\nsuites = ['rewind']"),
        [Suite::Trace, Suite::Rewind, Suite::Keys, Suite::Race]
    );
}

fn each_call_is_unique(rig: &Rig) {
    let script = "redis.call('SADD', 's', ARGV[1]) return redis.call('SMEMBERS', 's')";
    assert_eq!(first_reply(rig, script, "args = ['id-{unique}']", &trace(1.0, (1, 1), &[(0, 1.0); 3])).len(), 3);
}

fn slips(rig: &Rig) {
    let slips: [(&str, &[&str]); 11] = [
        ("args = ['{capcity}']", &["binding.toml:2", "did you mean `capacity`"]),
        ("args = ['{capacity']", &["closing brace"]),
        ("args = ['{capacity:round}']", &["`:int`"]),
        ("args = ['{ceil(capacity)}']", &["only functions are min and max"]),
        ("args = ['{min(capacity, 1}']", &["lacks its `)`"]),
        ("args = ['{capacity, 1}']", &["out of place"]),
        ("args = [true]", &["a string or a number"]),
        ("arg = []", &["did you mean `args`"]),
        ("suites = ['step']", &["cannot take the step suite"]),
        ("suites = ['retune']", &["{request_count}"]),
        ("script = 'gone.lua'", &["cannot read", "gone.lua"]),
    ];
    for (line, parts) in slips {
        rig.refuses("return 1", &format!("{line}{ANY_REPLY}"), parts);
    }
}
