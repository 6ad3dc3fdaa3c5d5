//! What `check` and `fuzz` add to an adapter, and what one long-lived process saves.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use bucketproof::internals::corpus::{Case, Corpus, Generator};
use bucketproof::internals::drivers::write_request;
use bucketproof::{Suite, Traits};

use super::{Bench, Unit, finish, race, row};

pub(super) fn native(bench: &Bench) -> PathBuf {
    bench.built.join("examples/rust-adapter")
}

fn with_adapter(bench: &Bench, words: &str, adapter: &Command) -> Command {
    let mut command = bench.bucketproof(words);
    command.arg("--").arg(adapter.get_program()).args(adapter.get_args());
    command
}

/// The adapter fed from a file, with its replies read and dropped.
fn alone(adapter: &mut Command, requests: &Path) -> Result<()> {
    ensure!(adapter.stdin(File::open(requests)?).output()?.status.success(), "{adapter:?} failed");
    Ok(())
}

/// A process per request, as toml-test runs them. Nothing is graded, which flatters it.
fn process_per_case(adapter: &Path, requests: &[u8]) -> Result<()> {
    for request in requests.split_inclusive(|&byte| byte == b'\n') {
        let mut child = Command::new(adapter).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().context("stdin is piped")?.write_all(request)?;
        ensure!(child.wait_with_output()?.status.success(), "the adapter failed");
    }
    Ok(())
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let mut rust = Command::new(native(bench));
    // The race suite is left out: the threads that an adapter starts for it would hide all other costs.
    let corpus = Corpus::embedded();
    let groups: BTreeSet<_> = corpus.cases().iter().filter(|case| case.suite != Suite::Race).map(Case::group).collect();
    let check = groups.iter().fold("check".to_owned(), |words, group| words + " --only " + group);
    let requests = with_adapter(bench, &format!("{check} --print-requests"), &rust).output()?.stdout;
    let file = bench.file("requests.jsonl", &requests)?;
    for (name, program, path) in
        [("Python", "python3", "examples/python/adapter.py"), ("Node", "node", "examples/node/adapter.mjs")]
    {
        let mut adapter = bench.program(program)?;
        adapter.arg(crate::root().join(path));
        let mut check = with_adapter(bench, &check, &adapter);
        let [ours, theirs] = race(11, [&mut || finish(&mut check), &mut || alone(&mut adapter, &file)])?;
        row(&format!("`check`, {name} adapter"), ours, "that adapter alone", theirs, Unit::Overhead, "at most 1.25x");
    }

    let cases = requests.iter().filter(|&&byte| byte == b'\n').count() as f64;
    let mut check = with_adapter(bench, &check, &rust);
    let times = race(
        11,
        [&mut || finish(&mut check), &mut || process_per_case(&native(bench), &requests), &mut || {
            alone(&mut rust, &file)
        }],
    )?;
    compare("`check`, Rust adapter", times.map(|seconds| cases / seconds));

    const FUZZED: usize = 200_000;
    const SAMPLED: usize = 2000;
    let seed = bench.rng.u64(..1_000_000);
    let (mut requests, mut sampled) = (Vec::new(), 0);
    for (index, case) in Generator::new(seed, &[Suite::Trace], Traits::default()).take(FUZZED).enumerate() {
        write_request(index as u64, &case, &mut requests);
        sampled = if index < SAMPLED { requests.len() } else { sampled };
    }
    let file = bench.file("requests.jsonl", &requests)?;
    let mut fuzz = with_adapter(bench, &format!("fuzz --suite trace --seed {seed} --cases {FUZZED}"), &rust);
    let sample = &requests[..sampled];
    let [ours, each, floor] = race(
        3,
        [&mut || finish(&mut fuzz), &mut || process_per_case(&native(bench), sample), &mut || alone(&mut rust, &file)],
    )?;
    compare(
        "`fuzz`, 200,000 traces, Rust adapter",
        [FUZZED as f64 / ours, SAMPLED as f64 / each, FUZZED as f64 / floor],
    );
    Ok(())
}

fn compare(what: &str, [ours, per_case, alone]: [f64; 3]) {
    row(what, ours, "a process per case", per_case, Unit::Rate("cases"), "50x");
    row(what, ours, "that adapter alone: the limit", alone, Unit::Rate("cases"), "");
}
