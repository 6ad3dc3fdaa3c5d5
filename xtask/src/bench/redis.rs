//! Redis steps a second, beside `redis-benchmark` on the bare script; and what `--with-redis` adds to a client.

use std::fs::File;
use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use bucketproof::internals::corpus::Generator;
use bucketproof::internals::drivers::Driver;
use bucketproof::internals::drivers::redis::{Redis, Server};

use super::{Bench, Unit, finish, race, row};

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    script(bench)?;
    clients(bench)
}

/// Each sample gets the same requests both ways. Straight to a plain server, nothing is started or graded.
fn clients(bench: &Bench) -> Result<()> {
    let server = Server::start(&Server::find(None)?)?;
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let mut listen = bench.program("redis-cli")?;
    listen.arg("-s").arg(server.socket()).args(["config", "set", "bind", "127.0.0.1", "port"]);
    finish(listen.arg(address.port().to_string()))?;
    let tools = crate::root().join(".tools");
    #[cfg(unix)]
    std::os::unix::fs::symlink(tools.join("node_modules"), bench.folder.path().join("node_modules"))?;
    let samples = [
        ("python", "WATCH and MULTI on redis-py", tools.join("venv/bin/python"), "bucketproof-python"),
        ("node", "the Node sample", "node".into(), "bucketproof-node/adapter.mjs"),
    ];
    for (language, what, program, adapter) in samples {
        finish(&mut bench.bucketproof(&format!("init {language} --with-redis")))?;
        let command = |words: &str| {
            let mut command = bench.bucketproof(words);
            command.arg("--").arg(&program).arg(adapter);
            command
        };
        let requests = bench.file("requests.jsonl", command("check --with-redis --print-requests").output()?.stdout)?;
        let mut straight = Command::new(&program);
        straight.current_dir(&bench.folder).arg(adapter).env("BUCKETPROOF_REDIS_URL", format!("redis://{address}"));
        // With this set, the starter's races are plain threads or tasks, as they are under --with-redis.
        straight.env("BUCKETPROOF_REDIS_EVENTS", bench.file("events", "")?);
        let mut flush = bench.program("redis-cli")?;
        flush.arg("-s").arg(server.socket()).arg("flushall");
        let mut alone = || {
            // The keys of an earlier run would change the answers.
            finish(&mut flush)?;
            finish(straight.stdin(File::open(&requests)?))
        };
        let [ours, theirs] = race(3, [&mut || finish(&mut command("check --with-redis")), &mut alone])?;
        let beside = "that adapter alone, straight to a plain server";
        row(&format!("`check --with-redis`, {what}"), ours, beside, theirs, Unit::Overhead, "at most 1.5x");
    }
    Ok(())
}

/// Our side is the whole command: it starts its servers, and makes and grades its cases.
fn script(bench: &mut Bench) -> Result<()> {
    let binding = crate::root().join("examples/redis/binding.toml");
    let hello = Redis::start(&binding, None, Duration::from_secs(10))?.hello().clone();
    let server = Server::start(&Server::find(None)?)?;
    let script = std::fs::read_to_string(binding.with_file_name("limiter.lua"))?;
    let loaded =
        bench.program("redis-cli")?.arg("-s").arg(server.socket()).args(["script", "load", &script]).output()?;
    let sha = String::from_utf8(loaded.stdout)?;
    for (label, cases) in [("500", 500), ("20,000", 20_000)] {
        let seed = bench.rng.u64(..1_000_000);
        let steps: usize = Generator::new(seed, &hello.suites, hello.traits)
            .take(cases)
            .filter_map(|case| Some(case.trace()?.step_count()))
            .sum();
        let mut fuzz = bench.bucketproof(&format!("fuzz --seed {seed} --cases {cases} --redis"));
        fuzz.arg(&binding);
        let mut bare = bench.program("redis-benchmark")?;
        // It may abort in the middle of a pipeline.
        bare.arg("-s").arg(server.socket()).args(["-P", "64", "-n", &(steps / 64 * 64).to_string()]);
        bare.args(["evalsha", sha.trim(), "1", "bucket", "100", "10", "1"]);
        let times = race(3, [&mut || finish(&mut fuzz), &mut || finish(&mut bare)])?;
        let [ours, theirs] = times.map(|seconds| steps as f64 / seconds);
        let what = format!("`fuzz --redis`, {label} cases, up to a server per core");
        row(&what, ours, "`redis-benchmark -P 64`, bare script, one server", theirs, Unit::Rate("steps"), "1x");
    }
    Ok(())
}
