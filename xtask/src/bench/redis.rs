//! Redis steps a second, beside `redis-benchmark` on the bare script.

use std::time::Duration;

use anyhow::Result;
use bucketproof::internals::corpus::Generator;
use bucketproof::internals::drivers::Driver;
use bucketproof::internals::drivers::redis::{Redis, Server};

use super::{Bench, Unit, finish, race, row};

/// Our side is the whole command: it starts its servers, and makes and grades its cases.
pub(super) fn run(bench: &mut Bench) -> Result<()> {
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
        bare.arg("-s").arg(server.socket()).args(["-P", "64", "-n", &steps.to_string()]);
        bare.args(["evalsha", sha.trim(), "1", "bucket", "100", "10", "1"]);
        let times = race(3, [&mut || finish(&mut fuzz), &mut || finish(&mut bare)])?;
        let [ours, theirs] = times.map(|seconds| steps as f64 / seconds);
        let what = format!("`fuzz --redis`, {label} cases, up to a server per core");
        row(&what, ours, "`redis-benchmark -P 64`, bare script, one server", theirs, Unit::Rate("steps"), "1x");
    }
    Ok(())
}
