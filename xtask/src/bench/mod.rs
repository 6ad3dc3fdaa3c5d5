//! `cargo xtask bench`: each interface beside its alternative, in one run, on fresh random inputs.

mod adapters;
mod by_hand;
mod core;
mod http;
mod redis;
mod streams;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

type Section = fn(&mut Bench) -> Result<()>;

const SECTIONS: &[(&str, Section)] = &[
    ("by-hand", by_hand::run),
    ("core", core::decisions),
    ("eval", streams::eval),
    ("start-up", streams::start_up),
    ("quota", streams::quota),
    ("memory", streams::memory),
    ("adapters", adapters::run),
    ("redis", redis::run),
    ("http", http::run),
];

#[derive(clap::Args)]
pub struct Args {
    /// Only these sections
    #[arg(value_parser = SECTIONS.iter().map(|(name, _)| *name).collect::<Vec<_>>())]
    sections: Vec<String>,
}

pub fn run(args: Args) -> Result<bool> {
    // This program is TARGET/PROFILE/examples/xtask.
    let built = std::env::current_exe()?.ancestors().nth(3).context("no target folder")?.join("release");
    if cfg!(debug_assertions) {
        let build =
            ["build", "--quiet", "--release", "--package=bucketproof", "--package=xtask", "--bins", "--examples"];
        ensure!(crate::build_tool(env!("CARGO")).args(build).status()?.success(), "the release build failed");
        let optimised = built.join("examples/xtask");
        return Ok(Command::new(optimised).arg("bench").args(&args.sections).status()?.success());
    }
    let seed = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    let mut bench = Bench { built, folder: TempDir::new()?, rng: fastrand::Rng::with_seed(seed) };
    println!("| what | bucketproof | beside | | ratio | target |\n|---|--:|---|--:|--:|---|");
    let mut well = true;
    for (name, section) in
        SECTIONS.iter().filter(|(name, _)| args.sections.is_empty() || args.sections.contains(&name.to_string()))
    {
        if let Err(error) = section(&mut bench) {
            eprintln!("{name} was not measured: {error:#}");
            well = false;
        }
    }
    Ok(well)
}

struct Bench {
    /// The folder of the release build.
    built: PathBuf,
    /// For inputs. Commands run in it.
    folder: TempDir,
    rng: fastrand::Rng,
}

impl Bench {
    /// A program on PATH or in `.tools/bin`.
    fn program(&self, name: &str) -> Result<Command> {
        let mut command = Command::new(crate::find_program(name).with_context(|| format!("it needs {name}"))?);
        command.current_dir(&self.folder);
        Ok(command)
    }

    /// The release binary, with these words.
    fn bucketproof(&self, words: &str) -> Command {
        let mut command = Command::new(self.built.join("bucketproof"));
        command.current_dir(&self.folder).args(words.split(' '));
        command
    }

    /// Writes an input file, and gives its path.
    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        std::fs::write(&path, contents)?;
        Ok(path)
    }
}

/// How a figure is written, and which way is better.
#[derive(Clone, Copy)]
enum Unit {
    /// So many of these a second: the ratio is ours over theirs.
    Rate(&'static str),
    /// Seconds: the ratio is theirs over ours.
    Time,
    /// Seconds, or kilobytes, where ours is expected to be the greater: the ratio is ours over theirs.
    Overhead,
    Memory,
}

/// Prints one row of the table.
fn row(what: &str, ours: f64, beside: &str, theirs: f64, unit: Unit, target: &str) {
    let shown = |value: f64| match unit {
        Unit::Rate(of) if value >= 1e4 => format!("{:.0}k {of}/s", value / 1e3),
        Unit::Rate(of) => format!("{value:.0} {of}/s"),
        Unit::Memory => format!("{:.0} MB", value / 1e3),
        _ if value < 1e-5 => format!("{:.0} ns", value * 1e9),
        _ => format!("{:.1} ms", value * 1e3),
    };
    let ratio = if matches!(unit, Unit::Time) { theirs / ours } else { ours / theirs };
    println!("| {what} | {} | {beside} | {} | {ratio:.2}x | {target} |", shown(ours), shown(theirs));
}

/// The median of each of `N` measurements. They take turns, so that a busy moment hits all alike.
fn medians<const N: usize>(rounds: usize, mut measure: impl FnMut(usize) -> Result<f64>) -> Result<[f64; N]> {
    let mut figures = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (turn, figures) in figures.iter_mut().enumerate() {
            figures.push(measure(turn)?);
        }
    }
    Ok(figures.map(|mut figures| {
        figures.sort_by(f64::total_cmp);
        figures[rounds / 2]
    }))
}

/// The median seconds of each piece of work.
fn race<const N: usize>(rounds: usize, work: [&mut dyn FnMut() -> Result<()>; N]) -> Result<[f64; N]> {
    medians(rounds, |turn| {
        let began = Instant::now();
        work[turn]()?;
        Ok(began.elapsed().as_secs_f64())
    })
}

/// Runs a command to its end with its output thrown away. It must succeed.
fn finish(command: &mut Command) -> Result<()> {
    let status = command.stdout(Stdio::null()).status()?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// One of the plain-doubles scripts beside this file.
fn script(name: &str) -> PathBuf {
    crate::root().join("xtask/src/bench").join(name)
}
