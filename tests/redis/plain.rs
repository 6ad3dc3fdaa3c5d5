//! The virtual clock takes what a plain server takes, with the same reply, and refuses what it refuses.

use redis::{Connection, Value};

use crate::proxy::{Proxied, ask};
use crate::rig::{ANY_REPLY, Rig, trace};

crate::tests!(scripts, libraries);

const SCRIPTS: &[&str] = &[
    "redis.log(redis.LOG_INFO, 'x')",
    "redis.log('x')",
    "redis.log(9, 'x')",
    "redis.log(redis.LOG_WARNING, 'x', 1) redis.log(redis.LOG_DEBUG, 'y')",
    "return server.call('GET', 'k')",
    "return (server or redis).call('GET', 'k')",
    "return redis.replicate_commands()",
    "return redis.set_repl(redis.REPL_ALL)",
    "redis.foo = 1",
    "redis.call = nil",
    "string.foo = 1",
    "leak = 1",
    "_G.leak = 1",
    "return arg",
    "return script",
    "return rawget(_G, 'cjson') and 1",
    "return rawget(_G, 'server') and 1",
    "return _G['nothing']",
    "return os and os.time and 1",
    "return os.time()",
    "return getfenv(0).redis.call('ECHO', 1)",
    "return loadstring('return redis.call(\"ECHO\", ...)')('x')",
    "return {loadstring('return return')} and 1",
    "-- redis.register_function('f', f)\nreturn 1",
    "return redis.call('SET', 'k', 1, 'PX', 100000000)",
    "redis.call('SET', 'k', 1) return redis.call('PEXPIRE', 'k', 100000000)",
    "redis.call('SET', 'k', 1) return redis.call('PEXPIRE', 'k', 100000001)",
    "redis.call('SET', 'k', 1) return redis.call('EXPIRE', 'k', -0.0 * #ARGV)",
    "redis.call('SET', 'k', 1) return redis.call('EXPIRE', 'k', 1e15)",
    "redis.call('SET', 'k', 1) return redis.call('EXPIRE', 'k', tostring(1e14))",
    "return redis.call('SETEX', 'k', 1.5, 1)",
    "return redis.call('EXPIRE', 'k', nil)",
    "return redis.call('SET', 'k', true)",
    "return redis.call('SELECT', 16)",
    "return cjson.encode({struct.size('i'), bit.band(3, 1), #cmsgpack.pack(1)})",
];
/// These make sense only in a script, or only at its start.
const WHOLE_SCRIPTS: &[&str] = &[
    "\n#!lua\nreturn 1",
    " #!lua\nreturn 1",
    "#!lua flags=no-write\nreturn 1",
    "#!lua flags=allow-oom,no-cluster\nreturn 1",
    "#!lua flag=allow-oom\nreturn 1",
    "#!python\nreturn 1",
    "ARGV = {...}",
    "KEYS = KEYS or {}",
    "return select('#', ...)",
    "return {#KEYS, #ARGV, ARGV[#ARGV]}",
    "redis.register_function('f', function() end)",
];
/// Each is the top of a library, and the body of its function.
const LIBRARIES: &[(&str, &str)] = &[
    ("local r = redis", "return r.call('ECHO', 1)"),
    ("local call = redis.call", "return 1"),
    ("local floor = math.floor", "return floor(1.5)"),
    ("local kind = type", "return 1"),
    ("local known = redis.LOG_DEBUG .. redis.REDIS_VERSION", "return 1"),
    ("leak = 1", "return 1"),
    ("", "return ARGV[1]"),
    ("", "return {#keys, #args, args[#args]}"),
    ("", "redis.register_function('g', function() end)"),
];

/// The reply, if nothing is refused.
fn through(connection: &mut Connection, text: &str, is_library: bool) -> Option<Value> {
    let taken = |reply| Some(reply).filter(|reply| !matches!(reply, Value::ServerError(_)));
    ask(connection, &["FLUSHDB"]);
    if is_library {
        taken(ask(connection, &["FUNCTION", "LOAD", "REPLACE", text]))?;
    }
    taken(ask(connection, &if is_library { ["FCALL", "f", "1", "k", "a"] } else { ["EVAL", text, "1", "k", "a"] }))
}

fn agree(rig: &Rig, texts: impl Iterator<Item = String>, is_library: bool) {
    let (mut plain, mut differences) = (rig.bare_server(), Vec::new());
    let proxied = Proxied::start(rig);
    for text in texts {
        let expected = through(&mut plain.connection, &text, is_library);
        let driver = rig.try_start(&text, &format!("keys = ['k']\nargs = ['a']{ANY_REPLY}"));
        let bound = driver.ok().and_then(|mut it| it.raw_replies(&trace(1.0, (1, 1), &[(0, 1.0)])).unwrap().pop());
        let relayed = through(&mut proxied.connect(""), &text, is_library);
        if [&bound, &relayed] != [&expected; 2] {
            differences.push(format!("{text}\n  plain {expected:?}, by a binding {bound:?}, by a client {relayed:?}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

fn scripts(rig: &Rig) {
    agree(rig, SCRIPTS.iter().chain(WHOLE_SCRIPTS).map(|script| script.to_string()), false);
}

fn libraries(rig: &Rig) {
    let library =
        |(top, body)| format!("#!lua name=l\n{top}\nredis.register_function('f', function(keys, args) {body}\nend)");
    agree(rig, LIBRARIES.iter().copied().chain(SCRIPTS.iter().map(|body| ("", *body))).map(library), true);
}
