//! `bucketproof fuzz`.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;

use super::output::{TextOrJson, print};
use super::progress::with_progress;
use super::setup::RunSetup;
use crate::app::gate::Cases;
use crate::app::report::{FuzzReport, Rerun};
use crate::core::Period;
use crate::corpus::Suite;
use crate::drivers::child::catch_interrupts;
use crate::run::{Counterexample, Plan, Setting, fuzz_in, save, stable_id};

const DEFAULT_CASES: u64 = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// The same seed gives the same cases [default: a new one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many cases to try [default: 10000, or no limit with --time]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Stop looking after this long, such as 30s or 5m
    #[arg(long)]
    time: Option<Period>,
    /// Only this suite; may be repeated [default: all that it takes]
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    suite: Vec<Suite>,
    /// Keep the counterexample as a golden, in this folder or .json file
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// The report on stdout
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: TextOrJson,
    #[command(flatten)]
    setup: RunSetup,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    catch_interrupts();
    let (_, mut gate) = args.setup.gate(None)?;
    // Goldens matter here only as known failures, and their folder may be one that --save is about to start.
    if gate.implementations.iter().all(|each| each.known_failures.entries.is_empty()) {
        gate.goldens.clear();
    }
    let [only] = &gate.implementations[..] else {
        bail!("fuzz takes one implementation; name one: bucketproof fuzz NAME");
    };
    if only.source.is_service() {
        bail!("fuzz needs a fake clock, which a service lacks; use `bucketproof check`");
    }
    let plan = Plan {
        seed: args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000),
        cases: args.cases.unwrap_or(if args.time.is_some() { u64::MAX } else { DEFAULT_CASES }),
        suites: if args.suite.is_empty() { &Suite::ALL } else { &args.suite },
        time: args.time.map(|time| Duration::try_from_secs_f64(time.seconds()).unwrap_or(Duration::MAX)),
        strictness: gate.strictness,
    };
    let cases = Cases::load(&gate)?;
    let selection = cases.select(&gate, &[])?;
    let setting = Setting {
        cases: &selection.chosen[0],
        all: &selection.all[0],
        quotas: if gate.only_at.is_some() { gate.only_at.as_slice() } else { &only.quotas },
        only_quotas: gate.only_at.is_some() || !only.corpus,
        known: Some(&only.known_failures),
    };
    let mut driver = only.source.start()?;
    let mut fuzzed =
        with_progress(args.time.is_none().then_some(plan.cases), |done| fuzz_in(setting, &mut *driver, plan, done))?;
    let mut saved = Ok(None);
    if let Some(Counterexample { case, .. }) = &mut fuzzed.counterexample {
        case.id = stable_id(case);
        case.why = format!("Found by fuzzing with seed {}, and shrunk.", plan.seed);
        case.tags = vec!["fuzz".to_owned()];
        saved = args.save.as_ref().map(|place| save(case, place)).transpose();
    }
    let report = FuzzReport {
        notes: driver.notes(),
        hello: driver.hello(),
        plan,
        fuzzed: &fuzzed,
        // The counterexample is printed even if it could not be saved.
        saved: saved.as_ref().ok().and_then(Option::as_deref),
        quota_flags: args.setup.quota.words(),
        rerun: Rerun { flags: [args.setup.names.clone(), args.setup.words()].concat(), by_name: false },
    };
    print(&match args.format {
        TextOrJson::Text => report.text(),
        TextOrJson::Json => format!("{:#}\n", report.json()),
    })?;
    saved?;
    Ok(fuzzed.conforms())
}
