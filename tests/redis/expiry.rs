//! Virtual expiry against the server's own.

use std::time::Duration;

use bucketproof::internals::corpus::Trace;
use fastrand::Rng;
use redis::{Connection, Value, from_redis_value_ref};
use serde_json::{Value as Json, json};

use crate::rig::{ANY_REPLY, Rig, trace};

crate::tests!(agrees_with_the_server, days_pass, a_callers_clock_does_not_move_the_servers_back);

const COMMANDS: &str = include_str!("commands.lua");

fn random_command(rng: &mut Rng) -> Json {
    let mut pick = |items: Json| rng.choice(items.as_array().unwrap()).unwrap().clone();
    let (key, other) = (pick(json!(["a", "b", "c"])), pick(json!(["a", "b", "c"])));
    let ms = pick(json!([1, 2, "3", 4, 6, 9, 1499, 1500, 0, -5, 1.5, "07", "soon", 1e19]));
    let seconds = pick(json!([1, "2", 86_400, 0, -1, 0.5, "9223372036854775807"]));
    let (at_ms, at_s) = (pick(json!([{"ms": 2}, {"ms": 5}, {"ms": -3}, 1])), pick(json!([{"s": 2}, {"s": -1}, 0])));
    let (only, condition) = (pick(json!(["NX", "xx", "GET"])), pick(json!(["NX", "XX", "gt", "LT", "what"])));
    pick(json!([
        ["SET", key, 1],
        ["SET", key, "EX"],
        ["SET", key, 2, "KEEPTTL"],
        ["set", key, 3, "px", ms],
        ["SET", key, 4, only, "PX", ms],
        ["SET", key, 5, "EX", seconds, only],
        ["SET", key, 6, "PXAT", at_ms],
        ["SET", key, 7, "EXAT", at_s],
        ["SET", key, 8, "EX", 1, "PX", 1],
        ["SET", key, 8, "PX", ms, "KEEPTTL"],
        ["SETEX", key, seconds, 9],
        ["PSETEX", key, ms, 10],
        ["SETNX", key, 11],
        ["GETSET", key, 12],
        ["MSET", key, 13],
        ["GETEX", key],
        ["GETEX", key, "PX", ms],
        ["GETEX", key, "EXAT", at_s],
        ["GETEX", key, "PERSIST"],
        ["EXPIRE", key, seconds],
        ["EXPIRE", key, seconds, condition],
        ["pexpire", key, ms],
        ["PEXPIRE", key, ms],
        ["PEXPIRE", key, ms, condition],
        ["PEXPIREAT", key, at_ms, condition],
        ["EXPIREAT", key, at_s],
        ["PERSIST", key],
        ["TTL", key],
        ["PTTL", key],
        ["EXPIRETIME", key],
        ["PEXPIRETIME", key],
        ["GET", key],
        ["EXISTS", "a", "b", "c"],
        ["TYPE", key],
        ["INCR", key],
        ["DEL", key],
        ["GETDEL", key],
        ["RENAME", key, other],
        ["RENAMENX", key, other],
        ["COPY", key, other, "REPLACE"],
        ["HSET", key, "f", 1],
        ["HDEL", key, "f"],
        ["ZADD", key, 1, "m"],
        ["ZREMRANGEBYSCORE", key, 0, 9],
        ["ZUNIONSTORE", key, 1, other]
    ]))
}

/// The time and the reply of each step on the real clock, unless a millisecond ended during one.
fn on_the_real_clock(connection: &mut Connection, steps: &[String]) -> Option<Vec<(u64, Value)>> {
    redis::cmd("FLUSHALL").exec(connection).unwrap();
    let step = |commands| {
        std::thread::sleep(Duration::from_millis(1));
        let ((seconds, micros), reply): ((u64, u64), Value) =
            redis::pipe().cmd("TIME").cmd("EVAL").arg(COMMANDS).arg(0).arg(commands).query(connection).unwrap();
        let (_, end_ms, _): (u64, u64, Value) = from_redis_value_ref(&reply).unwrap();
        (seconds * 1000 + micros / 1000 == end_ms).then_some((end_ms, reply))
    };
    steps.iter().map(step).collect()
}

/// The real server goes first, and the virtual clock then visits the very same milliseconds.
fn agrees_with_the_server(rig: &Rig) {
    let (mut server, mut compared) = (rig.bare_server(), 0);
    // A step's commands travel as its key.
    let mut driver = rig.start(COMMANDS, &format!("args = ['{{key}}']{ANY_REPLY}"));
    for seed in 0..50_000 {
        let mut rng = Rng::with_seed(seed);
        let steps = [(); 6].map(|()| json!([(); 6].map(|()| random_command(&mut rng))).to_string());
        let Some(real) = on_the_real_clock(&mut server.connection, &steps) else { continue };
        let epoch_s = real[0].0 / 1000;
        let times: Vec<_> = real.iter().map(|(ms, _)| (ms - epoch_s * 1000, 1.0)).collect();
        let mut trace = Trace { epoch_s, ..trace(1.0, (1, 1), &times) };
        trace.runs.iter_mut().zip(&steps).for_each(|(run, commands)| run.key = Some(commands.clone()));
        let replies = driver.raw_replies(&trace).unwrap();
        assert_eq!(replies, real.into_iter().map(|(_, reply)| reply).collect::<Vec<_>>(), "{steps:#?}");
        compared += 1;
        if compared == 200 {
            return;
        }
    }
    panic!("only {compared} sequences could be compared");
}

/// PTTL at each of these ms, of a key that the first call gives a day to live.
fn ttls(rig: &Rig, args: &str, times: &[u64]) -> Vec<i64> {
    let script = "redis.call('SELECT', 2) redis.call('SET', 'k', 1, 'NX', 'EX', 86400) return redis.call('PTTL', 'k')";
    let steps: Vec<_> = times.iter().map(|&ms| (ms, 1.0)).collect();
    let replies = rig.start(script, &format!("args = [{args}]{ANY_REPLY}")).raw_replies(&trace(1.0, (1, 1), &steps));
    replies.unwrap().iter().map(|reply| from_redis_value_ref(reply).unwrap()).collect()
}

fn days_pass(rig: &Rig) {
    assert_eq!(ttls(rig, "", &[0, 86_399_999, 86_400_000, 86_400_001]), [86_400_000, 1, 0, 86_400_000]);
}

fn a_callers_clock_does_not_move_the_servers_back(rig: &Rig) {
    assert_eq!(ttls(rig, "", &[5, 0]), [86_400_000, 86_400_005]);
    assert_eq!(ttls(rig, "'{now_ms}'", &[5, 0]), [86_400_000, 86_400_000]);
}
