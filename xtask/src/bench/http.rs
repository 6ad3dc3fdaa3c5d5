//! Requests a second under wrk, on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use bucketproof::Input;
use bucketproof::internals::drivers::child::Child;

use super::core::typed;
use super::{Bench, Unit, row, script};

/// Starts a server that prints its address, and loads it for five seconds.
fn load(bench: &Bench, mut server: Command, connections: u32) -> Result<f64> {
    server.stdout(Stdio::piped());
    let server = Child::spawn(server)?;
    let mut stdout = BufReader::new(server.pipes().1.context("stdout is piped")?).lines();
    let line = stdout.next().context("the server printed no address")??;
    let origin =
        line.split_whitespace().find(|word| word.starts_with("http://127.0.0.1:")).context("no loopback address")?;
    let url = format!("{}/v1/token-bucket", origin.trim_end_matches(['/', ',', '.']));
    let report = bench
        .program("wrk")?
        .args(["-t1", &format!("-c{connections}"), "-d5s", "-s"])
        .arg(script("post.lua"))
        .arg(url)
        .output()?;
    let report = String::from_utf8(report.stdout)?;
    ensure!(!report.contains("Non-2xx") && !report.contains("Socket errors"), "some requests failed:\n{report}");
    Ok(report
        .lines()
        .find_map(|line| line.strip_prefix("Requests/sec:"))
        .context("wrk gave no rate")?
        .trim()
        .parse()?)
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let mut bodies = String::new();
    for [a, b, c, d, e] in (0..1000).map(|_| typed(&mut bench.rng)) {
        bodies += &(serde_json::to_string(&Input::new(a, b, c, d, e)?)? + "\n");
    }
    bench.file("bodies.jsonl", bodies)?;
    let mut node = bench.program("node")?;
    node.arg(script("server.mjs"));
    let ours = load(bench, bench.bucketproof("serve --port 0"), 64)?;
    row("`serve`, 64 connections", ours, "Node `http`, doubles", load(bench, node, 64)?, Unit::Rate("requests"), "2x");
    Ok(())
}
