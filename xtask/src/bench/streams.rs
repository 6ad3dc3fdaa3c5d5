//! The commands that read a stream: their speed, start-up and memory.

use std::fs::File;
use std::process::Command;

use anyhow::{Context, Result};
use bucketproof::Input;
use fastrand::Rng;

use super::core::{seventeen_digits, typed};
use super::{Bench, Unit, finish, race, row, script};

fn inputs(bench: &mut Bench, lines: usize, draw: fn(&mut Rng) -> [f64; 5]) -> Result<std::path::PathBuf> {
    let mut text = Vec::new();
    for _ in 0..lines {
        let [a, b, c, d, e] = draw(&mut bench.rng);
        serde_json::to_writer(&mut text, &Input::new(a, b, c, d, e)?)?;
        text.push(b'\n');
    }
    bench.file("inputs.jsonl", text)
}

fn log(bench: &mut Bench, rows: usize) -> Result<()> {
    let mut millis = 1_800_000_000_000u64;
    let line = |_| {
        millis += bench.rng.u64(..200);
        format!("{}.{:03},{}\n", millis / 1000, millis % 1000, bench.rng.u32(1..5))
    };
    let text: String = ["time,cost\n".to_owned()].into_iter().chain((0..rows).map(line)).collect();
    bench.file("log.csv", text).map(drop)
}

pub(super) fn eval(bench: &mut Bench) -> Result<()> {
    for (kind, draw, target) in
        [("typed", typed as fn(&mut Rng) -> [f64; 5], "5x"), ("17-digit", seventeen_digits, "2x")]
    {
        for (lines, size) in [(1000, "1,000"), (1_000_000, "1,000,000")] {
            let file = inputs(bench, lines, draw)?;
            let ours = &mut || finish(&mut bench.bucketproof("eval inputs.jsonl"));
            let node = &mut || finish(bench.program("node")?.arg(script("eval.mjs")).stdin(File::open(&file)?));
            let [ours, node] = race(3, [ours, node])?.map(|seconds| lines as f64 / seconds);
            row(
                &format!("`eval`, {size} {kind} lines"),
                ours,
                "Node readline, doubles",
                node,
                Unit::Rate("lines"),
                target,
            );
        }
    }
    Ok(())
}

pub(super) fn start_up(bench: &mut Bench) -> Result<()> {
    inputs(bench, 1, typed)?;
    let corpus = bucketproof::internals::corpus::Corpus::embedded();
    let mut rng = bench.rng.fork();
    let [eval, show, node] = race(
        41,
        [
            &mut || finish(&mut bench.bucketproof("eval inputs.jsonl")),
            &mut || finish(bench.bucketproof("show").arg(&corpus.cases()[rng.usize(..corpus.cases().len())].id)),
            &mut || finish(bench.program("node")?.args(["-e", "0"])),
        ],
    )?;
    row("`eval` of one line", eval, "`node -e 0`", node, Unit::Time, "5x");
    row("`show` of a random case", show, "`node -e 0`", node, Unit::Time, "5x");
    Ok(())
}

/// The log of a correct limiter at capacity 20 and 100/min, with a thousand keys of which some are busy.
fn decisions(bench: &mut Bench, rows: usize) -> Result<()> {
    const TOKEN: u64 = 600;
    let (mut millis, mut full_at) = (1_800_000_000_000u64, [0; 1000]);
    let line = |_| {
        millis += bench.rng.u64(..3);
        let key = bench.rng.usize(..1000).min(bench.rng.usize(..1000)).min(bench.rng.usize(..1000));
        let after = full_at[key].max(millis) + TOKEN;
        let allowed = after <= millis + 20 * TOKEN;
        if allowed {
            full_at[key] = after;
        }
        format!("{}.{:03},tenant-{key},{}\n", millis / 1000, millis % 1000, if allowed { 200 } else { 429 })
    };
    let text: String = ["time,tenant,status\n".to_owned()].into_iter().chain((0..rows).map(line)).collect();
    bench.file("decisions.csv", text).map(drop)
}

const AUDIT: &str = "audit --capacity 20 --rate 100/min --key-column tenant decisions.csv";

pub(super) fn quota(bench: &mut Bench) -> Result<()> {
    const ROWS: usize = 1_000_000;
    log(bench, ROWS)?;
    decisions(bench, ROWS)?;
    for (what, command, node_script) in [
        ("`simulate`", "simulate --capacity 50 --rate 1400/min log.csv", "simulate.mjs"),
        ("`size`", "size --rate 1600/min log.csv", "size.mjs"),
        ("`size`, 1,000 keys", "size --rate 100/min --key-column tenant decisions.csv", "size-keyed.mjs"),
        ("`audit`, 1,000 keys", AUDIT, "audit.mjs"),
    ] {
        let file = bench.folder.path().join(command.rsplit(' ').next().unwrap_or_default());
        let ours = &mut || finish(&mut bench.bucketproof(command));
        let node = &mut || finish(bench.program("node")?.arg(script(node_script)).stdin(File::open(&file)?));
        let [ours, node] = race(5, [ours, node])?.map(|seconds| ROWS as f64 / seconds);
        row(&format!("{what}, 1,000,000 CSV rows"), ours, "Node readline, doubles", node, Unit::Rate("rows"), "3x");
    }
    Ok(())
}

/// Peak memory in kilobytes, from GNU time.
fn peak(bench: &Bench, command: &Command) -> Result<f64> {
    finish(
        bench.program("time")?.args(["-f", "%M", "-o", "peak"]).arg(command.get_program()).args(command.get_args()),
    )?;
    std::fs::read_to_string(bench.folder.path().join("peak"))?.trim().parse().context("it needs GNU time")
}

pub(super) fn memory(bench: &mut Bench) -> Result<()> {
    let mut peaks = Vec::new();
    for size in [200_000, 2_000_000] {
        inputs(bench, size, typed)?;
        log(bench, size)?;
        decisions(bench, size)?;
        let mut fuzz = bench.bucketproof(&format!("fuzz --cases {} --", size / 4));
        fuzz.arg(super::adapters::native(bench));
        let commands = [
            bench.bucketproof("eval inputs.jsonl"),
            bench.bucketproof("simulate --capacity 50 --rate 1400/min log.csv"),
            bench.bucketproof(AUDIT),
            fuzz,
        ];
        peaks.push(commands.iter().map(|command| peak(bench, command)).collect::<Result<Vec<_>>>()?);
    }
    for (index, what) in
        ["`eval`, 2,000,000 lines", "`simulate`, 2,000,000 rows", "`audit`, 2,000,000 rows", "`fuzz`, 500,000 cases"]
            .iter()
            .enumerate()
    {
        row(&format!("memory of {what}"), peaks[1][index], "a tenth of that", peaks[0][index], Unit::Memory, "flat");
    }
    Ok(())
}
