//! Requests a second under wrk, on loopback.

use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bucketproof::Input;
use bucketproof::internals::app::eval::write_answer;
use bucketproof::internals::drivers::child::Child;

use super::core::typed;
use super::{Bench, Unit, medians, row, script};

const ROUNDS: usize = 5;
const SECONDS_A_ROUND: u32 = 2;

/// A server of the benchmark's own, stopped on drop.
struct Server {
    _process: Child,
    address: SocketAddr,
}

/// Starts a server that prints its URL.
fn start(mut command: Command) -> Result<Server> {
    command.stdout(Stdio::piped());
    let process = Child::spawn(command)?;
    let mut stdout = BufReader::new(process.pipes().1.context("stdout is piped")?).lines();
    let line = stdout.next().context("the server printed no address")??;
    let address = line.split_whitespace().find_map(|word| word.strip_prefix("http://")).context("no URL")?;
    Ok(Server { _process: process, address: address.trim_end_matches(['/', ',', '.']).parse()? })
}

/// Starts nginx, with a worker for each core, to give `reply` to every request.
fn start_nginx(bench: &Bench, reply: &str) -> Result<Server> {
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let config = include_str!("nginx.conf").replace("ADDRESS", &address.to_string()).replace("REPLY", reply);
    let mut nginx = bench.program("nginx")?;
    nginx.args(["-e", "stderr", "-p", ".", "-c"]).arg(bench.file("nginx.conf", config)?);
    let (process, began) = (Child::spawn(nginx)?, Instant::now());
    while TcpStream::connect(address).is_err() {
        ensure!(process.exit_status().is_none() && began.elapsed().as_secs() < 10, "nginx did not start");
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(Server { _process: process, address })
}

fn requests_a_second(bench: &Bench, server: &Server) -> Result<f64> {
    let report = bench
        .program("wrk")?
        .args(["-t1", "-c64", &format!("-d{SECONDS_A_ROUND}s"), "-s"])
        .arg(script("post.lua"))
        .arg(format!("http://{}/v1/token-bucket", server.address))
        .output()?;
    let report = String::from_utf8(report.stdout)?;
    ensure!(!report.contains("Non-2xx") && !report.contains("Socket errors"), "some requests failed:\n{report}");
    let rate = report.lines().find_map(|line| line.strip_prefix("Requests/sec:")).context("wrk gave no rate")?;
    Ok(rate.trim().parse()?)
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let mut bodies = Vec::new();
    for [a, b, c, d, e] in (0..1000).map(|_| typed(&mut bench.rng)) {
        bodies.push(serde_json::to_string(&Input::new(a, b, c, d, e)?)?);
    }
    bench.file("bodies.jsonl", bodies.join("\n"))?;
    let mut reply = Vec::new();
    write_answer(Ok(bodies[0].as_bytes()), &mut reply)?;
    let mut node = bench.program("node")?;
    node.arg(script("server.mjs"));
    let servers =
        [start(bench.bucketproof("serve --port 0"))?, start(node)?, start_nginx(bench, str::from_utf8(&reply)?)?];
    let [ours, node, nginx] = medians(ROUNDS, |turn| requests_a_second(bench, &servers[turn]))?;
    let (what, unit) = ("`serve`, 64 connections", Unit::Rate("requests"));
    row(what, ours, "Node `http`, doubles", node, unit, "2x");
    row(what, ours, "nginx, a fixed reply: the limit", nginx, unit, "0.85x");
    Ok(())
}
