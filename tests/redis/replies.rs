//! How a binding reads a reply.

use bucketproof::internals::drivers::Driver;
use bucketproof::{Answer, Remaining};

use crate::rig::{Rig, assert_has, failure, reply, trace};

crate::tests!(
    verdicts,
    a_raised_denial_does_not_end_the_trace,
    numbers,
    requests_that_never_pass,
    integers_imply_traits,
    wrong_bindings
);

/// The reading of `lua` as the reply to a request for `cost`, 250 ms into a bucket of 10.
fn read(rig: &Rig, lua: &str, table: &str, cost: f64) -> Answer {
    let mut driver = rig.start(&format!("return {lua}"), &format!("args = ['{{cost}}']\n[reply]\n{table}"));
    reply(&mut driver, trace(10.0, (1, 1), &[(250, cost)])).answers()[0]
}

fn verdicts(rig: &Rig) {
    let readings = [
        ("allowed = {}", "true", "false"),
        ("allowed = { at = 0 }", "{'1'}", "0"),
        ("allowed = { eq = 1 }", "1.9", "nil"),
        ("allowed = { at = 0, eq = 0 }", "{0, 5}", "{1, 5}"),
        ("allowed = { at = 0, eq = false }", "{false, 5}", "{true, 5}"),
        ("allowed = { ge = 0 }", "0", "nil"),
        ("allowed = { at = -1, ge = 1 }", "{0, '2.5'}", "{1, '0.5'}"),
        ("allowed = { gt = 0, lt = 5 }", "4", "5"),
        ("allowed = { le = '{now_ms}' }", "1700000000250", "1700000000251"),
        ("allowed = { eq = '{cost * 2}' }", "'2.0'", "1"),
        ("allowed = { ne = -1 }", "0", "-1"),
        ("allowed = { eq = 'OK' }", "redis.status_reply('OK')", "'LIMITED'"),
        ("allowed = { nil = true }", "nil", "0"),
        ("allowed = { at = 0, eq = 1, nil = false }", "{1, 5}", "{nil, 5}"),
        ("allowed = { at = [1, 'ok'] }", "{0, {map = {ok = 1}}}", "{1, {'n', 1, 'ok', 0}}"),
        ("json = true\nallowed = { at = 'ok' }", "cjson.encode({ok = true})", "cjson.encode({ok = false})"),
        ("split = ':'\nallowed = { at = 1 }", "'0:1'", "'1:0'"),
        ("denial_error = 'slow down'\nallowed = {}", "1", "redis.error_reply('slow down, please')"),
    ];
    for (table, yes, no) in readings {
        assert_eq!([yes, no].map(|lua| read(rig, lua, table, 1.0).allowed), [Some(true), Some(false)], "{table}");
    }
}

fn a_raised_denial_does_not_end_the_trace(rig: &Rig) {
    let binding = "args = ['{cost}']\n[reply]\nallowed = {}\ndenial_error = 'too much'";
    let mut driver = rig.start("assert(ARGV[1] == '1', 'too much') return 1", binding);
    let reply = reply(&mut driver, trace(1.0, (1, 1), &[(0, 2.0), (0, 1.0), (0, 2.0)]));
    assert_eq!(reply.answers(), [false, true, false].map(Answer::from));
}

fn numbers(rig: &Rig) {
    let read = |lua, line: &str| read(rig, lua, &format!("allowed = {{ at = 0 }}\n{line}"), 1.0);
    let remaining = |lua, rest: &str| read(lua, &format!("tokens_remaining = {{ at = 1{rest} }}")).tokens_remaining;
    assert_eq!(remaining("{1, '2.5'}", ""), Some(2.5));
    assert_eq!(remaining("{1, 2.5}", ""), Some(2.0));
    assert_eq!(remaining("{1, 2500}", ", per_token = 1000"), Some(2.5));
    assert_eq!(remaining("{0, -1}", ", when = 'allowed'"), None);
    let wait = |lua, rest: &str| read(lua, &format!("wait_seconds = {{ at = 1{rest} }}")).wait_seconds;
    assert_eq!(wait("{0, {double = 1.5}}", ""), Some(1.5));
    assert_eq!(wait("{0, 1500}", ", unit = 'ms'"), Some(1.5));
    assert_eq!(wait("{0, 1700000001000}", ", unit = 'ms', absolute = true"), Some(0.75));
    assert_eq!(wait("{0, 1700000002}", ", absolute = true"), Some(1.75));
    assert_eq!(wait("{0, -2}", ", negated = true"), Some(2.0));
    assert_eq!(wait("{0, -1}", ""), Some(-1.0));
    assert_eq!(wait("{1, -1}", ""), None);
    let reset = |lua, rest: &str| read(lua, &format!("reset_seconds = {{ at = 1{rest} }}")).reset_seconds;
    assert_eq!(reset("{1, 1500}", ", unit = 'ms'"), Some(1.5));
    assert_eq!(reset("{0, 1700000002}", ", absolute = true"), Some(1.75));
    assert_eq!(wait("{1, 3}", ", when = 'always'"), Some(3.0));
}

fn requests_that_never_pass(rig: &Rig) {
    let oversize = |lua, line: &str| {
        let answer = read(rig, lua, &format!("allowed = {{ at = 0 }}\n{line}"), 11.0);
        (answer.can_satisfy, answer.wait_seconds)
    };
    for lua in ["{0, 0}", "{0, -1}", "{0, false}", "{0, 1/0}", "{0, tostring(1/0)}"] {
        assert_eq!(oversize(lua, "wait_seconds = { at = 1 }"), (None, None), "{lua}");
    }
    assert_eq!(oversize("{0, -1}", "wait_seconds = { at = 1, never = -1 }"), (Some(false), None));
    assert_eq!(oversize("{0, 5}", "wait_seconds = { at = 1, never = -1 }"), (Some(true), Some(5.0)));
    assert_eq!(oversize("{0, 5}", "wait_seconds = { at = 1, when = 'satisfiable' }"), (None, None));
    assert_eq!(oversize("{0, 5, 0}", "wait_seconds = { at = 1 }\ncan_satisfy = { at = 2 }"), (Some(false), None));

    let mut driver = rig.start("return 5", "args = ['{cost}']\n[reply]\nallowed = { eq = 0 }\nwait_seconds = {}");
    assert_has(&failure(&mut driver, trace(10.0, (1, 1), &[(0, 11.0)])), &["wait_seconds is 5", "\"satisfiable\""]);
}

fn integers_imply_traits(rig: &Rig) {
    let table = "[reply]\nallowed = { at = 0 }\ntokens_remaining = { at = 1 }\nwait_seconds = { at = 2, unit = 'ms' }";
    let traits = |script, declared: &str| {
        let traits = rig.start(script, &format!("{table}\n[traits]\n{declared}")).hello().traits;
        (traits.remaining, traits.wait_resolution_ns)
    };
    assert_eq!(traits("return {0, 1, 1}", ""), (Remaining::Floor, Some(1_000_000)));
    assert_eq!(traits("return {0, '1', '1'}", ""), (Remaining::Exact, None));
    assert_eq!(traits("return {0, 1, 1}", "remaining = 'exact'\nwait_resolution_ns = 1"), (Remaining::Exact, Some(1)));
}

fn wrong_bindings(rig: &Rig) {
    let wrong = [
        ("{1, 9}", "allowed = { at = 2 }", "`at` counts from 0"),
        ("{1, 9}", "allowed = { eq = 1 }", "say which item"),
        ("{1, 9}", "allowed = { at = 1 }", "neither 1 nor 0"),
        ("{1, 9}", "allowed = { at = 0 }\ntokens_remaining = { at = 2 }", "looks for `tokens_remaining`"),
        ("{1, 9, 'OK'}", "allowed = { at = 2, eq = 1 }", "\"OK\", which is not a number"),
    ];
    for (lua, table, cause) in wrong {
        let binding = format!("keys = ['{{key}}']\nargs = ['{{capacity}}', '']\n[reply]\n{table}");
        rig.refuses(
            &format!("return {lua}"),
            &binding,
            &[cause, r#"KEYS ["bucket"]  ARGV ["10", ""]"#, "reply: [1, 9"],
        );
    }
    let binding = "args = ['{capacity}']\n[reply]\nallowed = {}";
    rig.refuses("\nreturn ARGV[1] - ARGV[2]", binding, &["limiter.lua:2: attempt to", r#"ARGV ["10"]"#]);
}
