//! A script and a binding in a temporary folder.

use std::path::PathBuf;
use std::time::Duration;

use bucketproof::internals::core::{Action, Quota, Rate};
use bucketproof::internals::corpus::{Case, Content, Corpus, Reply, StepRun, Trace};
use bucketproof::internals::drivers::redis::{Redis, Server};
use bucketproof::internals::drivers::{Driver, DriverError};
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::{Checked, check, describe_failure};
use bucketproof::{Positive, Suite};
use tempfile::TempDir;

use crate::support::program;

pub type Test = (&'static str, fn(&Rig));

/// Names each function as its test.
#[macro_export]
macro_rules! tests {
    ($($test:ident),* $(,)?) => { pub const TESTS: &[$crate::rig::Test] = &[$((stringify!($test), $test)),*]; };
}

pub const SAMPLE: &str = include_str!("../../examples/redis/limiter.lua");
pub const SAMPLE_BINDING: &str = include_str!("../../examples/redis/binding.toml");
/// Takes any reply but an array of arrays.
pub const ANY_REPLY: &str = "\n[reply]\nallowed = { at = 0, nil = false }";

pub struct Rig {
    pub server: &'static str,
    pub folder: TempDir,
}

impl Rig {
    pub fn new(server: &'static str) -> Self {
        Self { server, folder: tempfile::tempdir().unwrap() }
    }

    pub fn program(&self) -> PathBuf {
        std::path::absolute(program(self.server).unwrap()).unwrap()
    }

    /// Writes both files. The binding needs no `script` line.
    pub fn write(&self, script: &str, binding: &str) -> PathBuf {
        let path = self.folder.path().join("binding.toml");
        let first = if binding.contains("script =") { "" } else { "script = \"limiter.lua\"\n" };
        std::fs::write(self.folder.path().join("limiter.lua"), script).unwrap();
        std::fs::write(&path, format!("{first}{binding}")).unwrap();
        path
    }

    pub fn try_start(&self, script: &str, binding: &str) -> Result<Redis, DriverError> {
        Redis::start(&self.write(script, binding), Some(&self.program()), Duration::from_secs(60))
    }

    pub fn start(&self, script: &str, binding: &str) -> Redis {
        self.try_start(script, binding).unwrap_or_else(|error| panic!("{error}\n{script}"))
    }

    /// Asserts that the run cannot be made, for a reason with all these parts.
    #[track_caller]
    pub fn refuses(&self, script: &str, binding: &str, parts: &[&str]) {
        let Err(DriverError::Setup(why)) = self.try_start(script, binding) else { panic!("took {script}\n{binding}") };
        assert_has(&why, parts);
    }

    /// A server with no virtual clock.
    pub fn bare_server(&self) -> Server {
        Server::start(&self.program()).unwrap()
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

/// `rate` is tokens and seconds, and a step is its ms and its cost.
pub fn trace(capacity: f64, rate: (u64, u64), steps: &[(u64, f64)]) -> Trace {
    let step = |&(ms, cost): &(u64, f64)| StepRun::once(ms * 1_000_000, Action::Take(Positive::new(cost).unwrap()));
    let quota = Quota { capacity: Positive::new(capacity).unwrap(), refill_rate: Rate::new(rate.0, rate.1).unwrap() };
    Trace { quota, epoch_s: 1_700_000_000, runs: steps.iter().map(step).collect() }
}

pub fn case(trace: Trace) -> Case {
    Case::new("test/case", Suite::Trace, "A test.", Content::Trace(trace))
}

pub fn reply(driver: &mut Redis, trace: Trace) -> Reply {
    driver.run(&[&case(trace)], &|_| ()).unwrap().remove(0)
}

pub static CORPUS: std::sync::LazyLock<Corpus> = std::sync::LazyLock::new(Corpus::embedded);

pub fn check_all(driver: &mut dyn Driver) -> Checked<'static> {
    check_some(driver, &[])
}

pub fn check_some(driver: &mut dyn Driver, patterns: &[&str]) -> Checked<'static> {
    let patterns: Vec<_> = patterns.iter().map(|pattern| pattern.parse().unwrap()).collect();
    check(driver, &CORPUS.select(&patterns).unwrap(), Strictness::Tolerant, &|_| ()).unwrap()
}

pub fn failures(checked: &Checked<'_>) -> String {
    checked.failures().map(describe_failure).chain(checked.gaps()).collect::<Vec<_>>().join("\n")
}

/// The report of one trace's failure; empty if it passes.
pub fn failure(driver: &mut dyn Driver, trace: Trace) -> String {
    failures(&check(driver, &[&case(trace)], Strictness::Tolerant, &|_| ()).unwrap())
}

#[track_caller]
pub fn assert_conforms(driver: &mut Redis) {
    let checked = check_all(driver);
    assert!(checked.conforms(), "{}", failures(&checked));
    assert!(checked.summary().passed >= 50, "too much was skipped: {:?}", checked.skips());
}

/// `text` with a part that it must have replaced.
#[track_caller]
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert_has(text, &[old]);
    text.replace(old, new)
}
