//! A script runs as it would on its own.

use redis::Value;

use crate::rig::{ANY_REPLY, Rig, trace};

crate::tests!(
    replies_convert_as_the_server_does,
    every_way_to_ask_the_time,
    cases_start_clean,
    headers,
    functions,
    real_clocks_are_named,
);

/// The replies to two calls. The check's own first calls get 1.
fn twice(rig: &Rig, script: &str) -> Vec<Value> {
    let mut driver = rig.start(script, &format!("keys = ['k']\nargs = ['{{capacity}}', 'b']{ANY_REPLY}"));
    driver.raw_replies(&trace(3.0, (1, 1), &[(1500, 1.0), (1500, 1.0)])).unwrap()
}

fn replies_convert_as_the_server_does(rig: &Rig) {
    let scripts = [
        "",
        "return",
        "return nil, 1",
        "return false",
        "return {true, false, 3.99, -3.99, 2^53, 1/0, '3.99', {}, {{1}}, nil, 7}",
        "return {n = 1}",
        "return {{ok = 'fine'}, {err = 'ERR bad'}, {double = 0.1}, {map = {a = 1}}, {set = {a = true}}}",
        "return redis.status_reply('OK')",
        "return redis.error_reply('ERR no')",
        "return function() end",
        "return '\\0\\255\\r\\n'",
        "redis.setresp(3) return false",
        "redis.setresp(3) return nil",
        "redis.setresp(3) return {true, false, {false}, {map = {a = false}}}",
        "local before = redis.call('GET', 'none') redis.setresp(3) return {type(before), type(redis.call('GET', 'none'))}",
        "redis.call('HSET', 'h', 'f', 1) redis.setresp(3) return redis.call('HGETALL', 'h')",
        "table.remove(ARGV, 1) KEYS[2] = KEYS[1] return {#KEYS, #ARGV, _G.ARGV[1]}",
        "local clock, script, redis, now_ms = 1, 2, redis, 4 return {clock, script, now_ms} -- no line end",
        "return {pcall(function() return replies end) or 0, pcall(function() leak = 1 end) or 0}",
        "do return {redis.replicate_commands(), redis.sha1hex(''), redis.LOG_WARNING} end return 2",
        "return {redis.pcall('EXPIRE', 'k', 1.5), redis.pcall('SET', 'k', 1, 'EX', 0), redis.pcall('NOSUCH')}",
        "return {pcall(redis.call) or 0, pcall(redis.call, 'TIME', 1) or 0, pcall(redis.call, 'SETEX', 'k', 1) or 0}",
        "local n = redis.call('INCR', 'n') redis.call('SELECT', 1) return {n, redis.call('INCRBY', 'n', 5)}",
    ];
    for script in scripts {
        let script = format!("if ARGV[1] ~= '3' then return 1 end\n{script}");
        let mut server = rig.bare_server();
        let eval = redis::cmd("EVAL").arg(&script).arg(1).arg(&["k", "3", "b"]).get_packed_command();
        let bare = [(); 2].map(|()| {
            server.connection.send_packed_command(&eval).unwrap();
            server.connection.recv_response().unwrap()
        });
        assert_eq!(twice(rig, &script), bare, "{script}");
    }
}

fn every_way_to_ask_the_time(rig: &Rig) {
    let script = r#"local call = redis.call
        return {redis.call('TIME'), call('time'), redis.pcall('Time'), select(2, pcall(call, 'TIME')),
          loadstring("return redis.call('TIME')")(), _G.redis.call('TIME'), rawget(_G, 'redis')['call'](unpack({'TIME'}))}"#;
    let time = Value::Array(["1700000001", "500000"].map(|part| Value::BulkString(part.into())).into());
    assert_eq!(twice(rig, &format!("if ARGV[1] ~= '3' then return 1 end {script}"))[0], Value::Array(vec![time; 7]));
}

fn cases_start_clean(rig: &Rig) {
    // The check's first calls have counted too.
    assert_eq!(twice(rig, "return redis.call('INCR', 'hard-coded')"), [1, 2].map(Value::Int));
}

fn headers(rig: &Rig) {
    for header in ["#!lua\n", "#!lua flags=allow-oom,allow-key-locking\n", "\u{feff}#!lua flags=allow-key-locking\r\n"]
    {
        assert_eq!(twice(rig, &format!("{header}return 7")), [7, 7].map(Value::Int));
        rig.refuses(&format!("{header}\nreturn 1 + {{}}"), ANY_REPLY, &["limiter.lua:3: attempt to"]);
        rig.refuses(&format!("{header}\nreturn return"), ANY_REPLY, &["limiter.lua:3: unexpected symbol"]);
    }
    rig.refuses("\nreturn 2 \u{2013} 1 -- \u{e9}", ANY_REPLY, &["limiter.lua:2:", "a long dash"]);
    assert_eq!(twice(rig, "return '\u{2013}' -- \u{e9}")[0], Value::BulkString("\u{2013}".into()));
    rig.refuses("#!lua flags=no-writes\nreturn 1", ANY_REPLY, &["no-writes"]);
    rig.refuses("end, function() return 1", ANY_REPLY, &["cannot load", "limiter.lua:1:"]);
}

fn functions(rig: &Rig) {
    let library = "#!lua name=limits
        local calls = {0}
        local function take(keys, args)
          calls[1], calls[2], calls[3] = calls[1] + 1, keys[1] .. args[2], redis.call('TIME')[1]
          return calls
        end
        redis.register_function('take', take)\n";
    let replies: Vec<Vec<String>> =
        twice(rig, library).into_iter().map(|it| redis::from_redis_value(it).unwrap()).collect();
    assert_eq!(replies, [["1", "kb", "1700000001"], ["2", "kb", "1700000001"]]);

    let two =
        format!("{library}redis.register_function{{function_name = 'Bad', callback = function() return 1 + {{}} end}}");
    rig.refuses(&two, ANY_REPLY, &["`function`", "Bad, take"]);
    rig.refuses(&two, &format!("function = 'bad'{ANY_REPLY}"), &["limiter.lua:8: attempt to"]);
    rig.refuses("redis.register_function('f', function() end)", ANY_REPLY, &["#!lua name="]);
}

fn real_clocks_are_named(rig: &Rig) {
    let calls = [
        ("redis.call('hexpire', 'k', 1, 'FIELDS', 1, 'f')", "limiter.lua:2: HEXPIRE"),
        ("redis.pcall('XADD', 'k', 'MAXLEN', 5, '*', 'f', 1)", "limiter.lua:2: XADD *"),
        ("pcall(redis.call, 'OBJECT', 'idletime', 'k')", "OBJECT IDLETIME"),
        ("redis.call('CL.THROTTLE', 'k', 1, 1, 1)", "CL.THROTTLE"),
        ("redis.call('INFO', 'server')", "INFO"),
        ("redis.call('RESTORE', 'k', 5, '')", "RESTORE"),
    ];
    for (call, name) in calls {
        rig.refuses(&format!("\n{call} return 1"), ANY_REPLY, &[name, "virtual clock"]);
    }
    let has_os = redis::cmd("EVAL").arg("os.clock()").arg(0).exec(&mut rig.bare_server().connection).is_ok();
    rig.refuses("os.clock()", ANY_REPLY, &[if has_os { "os.clock cannot" } else { "nonexistent global" }]);
}
