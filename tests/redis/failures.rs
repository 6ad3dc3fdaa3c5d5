//! What a failure shows, and what survives it.

use std::time::Duration;

use bucketproof::internals::corpus::{Broken, Reply};
use bucketproof::internals::drivers::Driver;
use bucketproof::internals::drivers::redis::Redis;

use crate::rig::{
    ANY_REPLY, Rig, SAMPLE, SAMPLE_BINDING, assert_has, case, check_all, edited, failure, failures, trace,
};
use crate::support::{Ran, bucketproof};

crate::tests!(
    early_expiry_is_told,
    an_overflowed_ttl_is_told,
    harmless_expiry_is_not,
    errors_keep_their_line,
    a_loop_fails_only_its_case,
    a_long_run_keeps_its_order_through_a_loop,
    endless_loops_end_the_run,
    an_endless_reply_fails_its_case,
    no_server_says_how_to_get_one,
    nothing_is_left_behind,
);

fn early_expiry_is_told(rig: &Rig) {
    let mut driver = rig.start(&edited(SAMPLE, "string.format(\"%d\", ttl_ms)", "2000"), SAMPLE_BINDING);
    let parts = [
        r#"Step 2: KEYS ["rate:bucket"]  ARGV ["10", "1", "5"]"#,
        "HMGET rate:bucket tokens at_us capacity rate  -> [nil, nil, nil, nil]",
        "PEXPIRE rate:bucket 2000  -> 1",
        r#"reply: [1, "5", 0]"#,
        r#"Key "rate:bucket" had expired before step 2: its TTL ran out at 2 s."#,
        "3 of 10 tokens",
    ];
    assert_has(&failure(&mut driver, trace(10.0, (1, 1), &[(0, 10.0), (3000, 5.0)])), &parts);
}

fn an_overflowed_ttl_is_told(rig: &Rig) {
    let script = edited(SAMPLE, "string.format(\"%d\", ttl_ms)", "'-9223372036854775808'");
    let report = failure(&mut rig.start(&script, SAMPLE_BINDING), trace(1.0, (1, 1), &[(0, 1.0), (0, 1.0)]));
    assert_has(&report, &["had expired at step 1"]);
}

fn harmless_expiry_is_not(rig: &Rig) {
    let mut driver = rig.start(&edited(SAMPLE, "tokens >= cost", "tokens > cost"), SAMPLE_BINDING);
    let report = failure(&mut driver, trace(10.0, (1, 1), &[(0, 1.0), (60_000, 1.0), (60_000, 9.0)]));
    assert!(report.contains("Step 3: KEYS") && !report.contains("expired"), "{report}");
}

fn errors_keep_their_line(rig: &Rig) {
    let script = "local function keep(ms)\n  redis.call('PEXPIRE', 'k', ms)\nend\nkeep(1000 / ARGV[1])\nreturn 1";
    let mut driver = rig.start(script, &format!("args = ['{{refill_rate}}']{ANY_REPLY}"));
    let mut at = |rate| failure(&mut driver, trace(1.0, (rate, 1), &[(0, 1.0)]));
    assert_has(&at(3), &["step 1: limiter.lua:2: ERR value is not an integer", "PEXPIRE k 333.33", r#"ARGV ["3"]"#]);
    assert_has(&at(0), &["limiter.lua:2:", "`zero_rate = false`"]);
    assert_eq!(at(2), "");
}

fn impatient(rig: &Rig, script: &str) -> Redis {
    let binding = rig.write(script, &format!("args = ['{{capacity}}']{ANY_REPLY}"));
    Redis::start(&binding, Some(&rig.program()), Duration::from_secs(1)).unwrap()
}

fn a_loop_fails_only_its_case(rig: &Rig) {
    let mut driver = impatient(rig, "redis.call('SET', 'k', 1) while ARGV[1] == '2' do end return 1");
    let cases = [1.0, 2.0, 3.0].map(|capacity| case(trace(capacity, (1, 1), &[(0, 1.0)])));
    let replies = driver.run(&cases.each_ref(), &|_| ()).unwrap();
    assert!(
        matches!(&replies[1], Reply::Broken(Broken { problem, .. }) if problem.contains("timed out")),
        "{replies:?}"
    );
    assert_eq!([replies[0].answers(), replies[2].answers()], [[true.into()]; 2]);
}

/// Long enough for several servers, with skips between the batches.
fn a_long_run_keeps_its_order_through_a_loop(rig: &Rig) {
    let binding = "args = ['{capacity:int}']\n[reply]\nallowed = { gt = 0 }\ntokens_remaining = {}";
    let binding = rig.write("while ARGV[1] == '200' do end return ARGV[1]", binding);
    let mut driver = Redis::start(&binding, Some(&rig.program()), Duration::from_secs(2)).unwrap();
    let capacities = (1..=404).map(|halves| f64::from(halves) / 2.0);
    let cases: Vec<_> = capacities.clone().map(|capacity| case(trace(capacity, (1, 1), &[(0, 1.0); 100]))).collect();
    let replies = driver.run(&cases.iter().collect::<Vec<_>>(), &|_| ()).unwrap();
    let echoed: Vec<_> = replies.iter().map(|reply| reply.answers().first()?.tokens_remaining).collect();
    let expected = capacities.map(|capacity| (capacity.fract() == 0.0 && capacity != 200.0).then_some(capacity));
    assert_eq!(echoed, expected.collect::<Vec<_>>());
}

fn endless_loops_end_the_run(rig: &Rig) {
    let checked = check_all(&mut impatient(rig, "while true do end"));
    assert_eq!(checked.summary().passed, 0);
    assert_eq!(failures(&checked).matches("seems to loop").count(), 5);
}

fn an_endless_reply_fails_its_case(rig: &Rig) {
    let script = "local reply = {1} reply[2] = ARGV[1] == '2' and reply return reply";
    let mut driver = rig.start(script, &format!("args = ['{{capacity}}']{ANY_REPLY}"));
    assert_has(&failure(&mut driver, trace(2.0, (1, 1), &[(0, 1.0)])), &["holds itself"]);
    assert_eq!(failure(&mut driver, trace(3.0, (1, 1), &[(0, 1.0)])), "");
}

fn no_server_says_how_to_get_one(rig: &Rig) {
    let mut command = bucketproof(rig.folder.path());
    command.args(["check", "--redis"]).arg(rig.write(SAMPLE, SAMPLE_BINDING)).env("PATH", "");
    assert_has(&Ran::of(&mut command).exits(2).stderr, &["valkey-server", "apt install"]);
}

/// The server's folder goes only after the server has.
fn nothing_is_left_behind(rig: &Rig) {
    let temp = tempfile::tempdir().unwrap();
    let check = |script| {
        let mut command = bucketproof(rig.folder.path());
        command.args(["check", "--timeout", "600", "--redis"]).arg(rig.write(script, SAMPLE_BINDING));
        command.arg("--redis-server").arg(rig.program()).env("TMPDIR", temp.path());
        command
    };
    let left = || std::fs::read_dir(temp.path()).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    Ran::of(&mut check(SAMPLE)).exits(0);
    Ran::of(&mut check("return return")).exits(2);
    assert!(left().is_empty());
    #[cfg(unix)]
    {
        use std::io::Read;

        let mut looping = check("redis.call('SET', 'k', 1) while true do end");
        let mut looping = looping.stderr(std::process::Stdio::null()).spawn().unwrap();
        let mut socket = loop {
            assert!(looping.try_wait().unwrap().is_none());
            match left().first().map(|folder| std::os::unix::net::UnixStream::connect(folder.join("socket"))) {
                Some(Ok(socket)) => break socket,
                _ => std::thread::sleep(Duration::from_millis(20)),
            }
        };
        Ran::of(std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", looping.id())])).exits(0);
        assert!(!looping.wait().unwrap().success());
        assert_eq!(socket.read(&mut [0]).unwrap_or(0), 0, "the server has hung up");
        assert!(left().is_empty());
    }
}
