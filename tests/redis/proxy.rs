//! What a client sees of the private server. The test is the client, and says the time itself.

use std::fs::{self, File};
use std::io::Write;
use std::net::TcpStream;
use std::path::PathBuf;

use bucketproof::internals::drivers::process::Launch;
use bucketproof::internals::drivers::redis::WithRedis;
use bucketproof::internals::drivers::{Driver, DriverError};
use redis::{Connection, Value};

use crate::rig::{Rig, assert_has};

crate::tests!(
    time_follows_the_case,
    transactions_follow_it,
    scripts_and_functions_follow_it,
    a_script_for_each_call_does_not_pile_up,
    replies_are_the_servers_own,
    the_password_is_needed,
    what_cannot_follow_is_named,
    nothing_is_left_behind,
    notes,
);

const EPOCH_MS: u64 = 1_800_000_000_000;
/// The SHA-1 of `TIME_SCRIPT`, as a client works it out.
const TIME_SHA: &str = "919fbdab0fda002d856f129cc22d0e401b0e1d33";
const TIME_SCRIPT: &str = "redis.call('SET', KEYS[1], #ARGV, 'PX', ARGV[1]) return redis.call('TIME')";

pub struct Proxied {
    driver: WithRedis,
    url: String,
    events: PathBuf,
}

impl Proxied {
    pub fn start(rig: &Rig) -> Self {
        let adapter = r#"echo "$BUCKETPROOF_REDIS_URL $BUCKETPROOF_REDIS_EVENTS" > env
            echo '{"protocol":1,"name":"idle","suites":["trace"],"redis_events":true}'; read line"#;
        let launch = Launch { folder: Some(rig.folder.path().into()), ..Launch::new(["sh", "-c", adapter]) };
        let driver = WithRedis::start(launch, Some(&rig.program())).unwrap();
        let env = fs::read_to_string(rig.folder.path().join("env")).unwrap();
        let (url, events) = env.trim().split_once(' ').unwrap();
        let proxied = Self { driver, url: url.into(), events: events.into() };
        proxied.say("case 1", 0);
        proxied
    }

    pub fn connect(&self, suffix: &str) -> Connection {
        redis::Client::open(format!("{}{suffix}", self.url)).unwrap().get_connection().unwrap()
    }

    fn say(&self, what: &str, ms: u64) {
        let line = format!("{what} {}\n", (EPOCH_MS + ms) * 1_000_000);
        File::options().append(true).open(&self.events).unwrap().write_all(line.as_bytes()).unwrap();
    }
}

pub fn ask(connection: &mut Connection, words: &[&str]) -> Value {
    connection.send_packed_command(&redis::Cmd::new().arg(words).get_packed_command()).unwrap();
    connection.recv_response().unwrap()
}

/// Sends commands, with `;` between them, as one pipeline. Gives the replies as text.
fn pipeline(connection: &mut Connection, commands: &str) -> String {
    let mut pipeline = redis::pipe();
    for command in commands.split("; ") {
        let (name, arguments) = command.split_once(' ').unwrap_or((command, ""));
        pipeline.cmd(name).arg(arguments.split_whitespace().collect::<Vec<_>>());
    }
    connection.send_packed_command(&pipeline.get_packed_pipeline()).unwrap();
    commands.split("; ").map(|_| plainly(&connection.recv_response().unwrap())).collect::<Vec<_>>().join("; ")
}

fn plainly(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(plainly).collect::<Vec<_>>().join(" ")),
        Value::ServerError(error) => error.code().to_owned(),
        Value::Nil => "nil".to_owned(),
        other => redis::from_redis_value_ref(other).unwrap(),
    }
}

fn time_follows_the_case(rig: &Rig) {
    let proxied = Proxied::start(rig);
    for suffix in ["", "/3?protocol=resp3"] {
        let mut client = proxied.connect(suffix);
        proxied.say("case 2", 0);
        assert_eq!(
            pipeline(&mut client, "DBSIZE; set a 1 ex 86400; HSET b f 1; PEXPIRE b 1500; SET c 1"),
            "0; OK; 1; 1; OK"
        );
        proxied.say("step 1", 1500);
        assert_eq!(pipeline(&mut client, "TIME; PTTL a; PTTL b; RENAME a d"), "[1800000001 500000]; 86398500; 0; OK");
        proxied.say("step 2", 1501);
        assert_eq!(pipeline(&mut proxied.connect(suffix), "EXISTS b; DBSIZE"), "0; 2");
        proxied.say("step 3", 86_400_001);
        assert_eq!(pipeline(&mut client, "KEYS *; EXPIRE c 0; GET c; SET e 1"), "[c]; 1; nil; OK");
    }
}

fn transactions_follow_it(rig: &Rig) {
    let proxied = Proxied::start(rig);
    let (mut client, mut rival) = (proxied.connect("/1"), proxied.connect("/1"));
    let set = "MULTI; SETEX k 1 v; TIME; EXEC";
    assert_eq!(pipeline(&mut client, &format!("WATCH k; {set}")), "OK; OK; QUEUED; QUEUED; [OK [1800000000 0]]");
    pipeline(&mut client, "WATCH k");
    pipeline(&mut rival, "EXPIRE k 2");
    assert_eq!(pipeline(&mut client, set), "OK; QUEUED; QUEUED; nil");
    pipeline(&mut client, "MULTI");
    proxied.say("step 1", 2001);
    assert_eq!(pipeline(&mut client, "GET k; EXEC"), "QUEUED; [nil]");
}

fn scripts_and_functions_follow_it(rig: &Rig) {
    let proxied = Proxied::start(rig);
    let mut client = proxied.connect("");
    let call = format!("SCRIPT EXISTS {TIME_SHA}; EVALSHA {TIME_SHA} 1 k 5; GET k");
    assert_eq!(pipeline(&mut client, &call), "[0]; NOSCRIPT; nil");
    assert_eq!(plainly(&ask(&mut client, &["script", "load", TIME_SCRIPT])), TIME_SHA);
    assert_eq!(pipeline(&mut client, &call), "[1]; [1800000000 0]; 1");
    proxied.say("step 1", 6);
    assert_eq!(pipeline(&mut client, &format!("SCRIPT FLUSH; {call}")), "OK; [0]; NOSCRIPT; nil");
    assert_eq!(plainly(&ask(&mut client, &["EVAL", TIME_SCRIPT, "1", "k", "5"])), "[1800000000 6000]");
    assert_eq!(pipeline(&mut client, &call), "[1]; [1800000000 6000]; 1");

    let library = format!(
        "#!lua name=l\nredis.register_function('set', function(KEYS, ARGV) {TIME_SCRIPT} end)
        redis.register_function{{function_name = 'ttl', flags = {{'no-writes'}}, callback = function(keys)
          return redis.call('PTTL', keys[1]) end}}"
    );
    assert_eq!(plainly(&ask(&mut client, &["FUNCTION", "LOAD", &library])), "l");
    proxied.say("case 2", 1000);
    assert_eq!(pipeline(&mut client, "FCALL set 1 k 9 more; GET k"), "[1800000001 0]; 2");
    proxied.say("step 1", 1004);
    assert_eq!(pipeline(&mut client, "FCALL_RO ttl 1 k"), "5");
    proxied.say("step 2", 1010);
    assert_eq!(pipeline(&mut client, "FCALL_RO ttl 1 k"), "-2");
}

fn a_script_for_each_call_does_not_pile_up(rig: &Rig) {
    let proxied = Proxied::start(rig);
    let mut client = proxied.connect("");
    ask(&mut client, &["SCRIPT", "LOAD", TIME_SCRIPT]);
    for number in 0..600 {
        assert_eq!(pipeline(&mut client, &format!("EVAL return({number}) 0")), number.to_string());
    }
    assert_eq!(pipeline(&mut client, &format!("EVALSHA {TIME_SHA} 1 k 5; PTTL k")), "[1800000000 0]; 5");
    let info: redis::InfoDict = redis::cmd("INFO").arg("memory").query(&mut client).unwrap();
    assert!(info.get::<usize>("number_of_cached_scripts").unwrap() < 600);
}

fn replies_are_the_servers_own(rig: &Rig) {
    let (proxied, plain) = (Proxied::start(rig), rig.bare_server());
    let commands = "HSET h f 1; HGETALL h; ZADD z 1.5 m; ZSCORE z m; SET k 1 NX PX 99999; SET k 2 NX PX 99999; \
        SET k 3 GET EX 100; GETEX none EX 1; EXPIRE k soon; EXPIRE k 100 GT LT; TTL none; SET h 1 GET; SELECT 16; \
        EVAL return 2 k; EVAL return( 0; EVAL return(false) 0; EVAL return{map={a=1.5}} 0; CLIENT SETNAME me";
    for protocol in ["resp2", "resp3"] {
        let url = format!("redis+unix://{}?protocol={protocol}", plain.socket().display());
        let mut plain = redis::Client::open(url).unwrap().get_connection().unwrap();
        let mut client = proxied.connect(&format!("?protocol={protocol}"));
        for command in commands.split("; ") {
            let words: Vec<_> = command.split(' ').collect();
            assert_eq!(ask(&mut client, &words), ask(&mut plain, &words), "{command} over {protocol}");
        }
    }
}

fn the_password_is_needed(rig: &Rig) {
    let proxied = Proxied::start(rig);
    let (password, address) = proxied.url.strip_prefix("redis://default:").unwrap().split_once('@').unwrap();
    assert!(address.starts_with("127.0.0.1:") && password.len() == 32 && !Proxied::start(rig).url.contains(password));
    let mut client = redis::Client::open(format!("redis://{address}")).unwrap().get_connection().unwrap();
    assert_eq!(pipeline(&mut client, "GET k; AUTH wrong; TIME; EVAL return(1) 0"), "NOAUTH; WRONGPASS; NOAUTH; NOAUTH");
    assert_eq!(pipeline(&mut client, &format!("AUTH {password}; TIME")), "OK; [1800000000 0]");
}

fn what_cannot_follow_is_named(rig: &Rig) {
    let commands = [
        ("HEXPIRE k 1 FIELDS 1 f", "HEXPIRE"),
        ("BLPOP k 1", "BLPOP"),
        ("SUBSCRIBE channel", "SUBSCRIBE"),
        ("CL.THROTTLE k 1 1 1", "CL.THROTTLE"),
        ("CONFIG SET maxmemory 0", "CONFIG SET"),
        ("CLIENT TRACKING ON", "CLIENT TRACKING"),
        ("EVAL pcall(redis.call,'XADD','k','*','f',1) 0", "XADD *"),
    ];
    for (command, name) in commands {
        let mut proxied = Proxied::start(rig);
        pipeline(&mut proxied.connect(""), command);
        let Err(DriverError::Setup(why)) = proxied.driver.run(&[], &|_| ()) else { panic!("took {command}") };
        assert_has(&why, &[&format!("{name} cannot be put on the virtual clock")]);
    }
}

fn nothing_is_left_behind(rig: &Rig) {
    let proxied = Proxied::start(rig);
    let (mut client, folder) = (proxied.connect(""), proxied.events.parent().unwrap().to_owned());
    let address = proxied.url.split_once('@').unwrap().1.to_owned();
    drop(proxied);
    assert!(!folder.exists() && client.recv_response().is_err());
    let closes = (0..500).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        TcpStream::connect(&address).is_err()
    });
    assert!(closes);
}

fn notes(rig: &Rig) {
    let notes = |script: &str| {
        let mut proxied = Proxied::start(rig);
        ask(&mut proxied.connect(""), &["EVAL", script, "0"]);
        proxied.driver.run(&[], &|_| ()).unwrap();
        let bound = rig.start(script, crate::rig::ANY_REPLY).notes();
        assert_eq!(proxied.driver.notes(), bound);
        bound.join("\n")
    };
    assert_eq!(notes("return redis.call('SETEX', 'k', 9, 1)"), "");
    assert_has(&notes("redis.call('SETEX', 'k', 9, 1) return redis.call('INCR', 'n')"), &["\"n\" never expires"]);
    assert_has(&notes("#!lua flags=allow-key-locking\nreturn 1"), &["flag allow-key-locking was taken out"]);
}
