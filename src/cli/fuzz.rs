//! `bucketproof fuzz`.

use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use serde_json::{Value, json};

use super::check::progress::with_progress;
use super::target::Target;
use crate::check::{Graded, Summary};
use crate::corpus::Suite;
use crate::drivers::child::catch_interrupts;
use crate::faults::Finding;
use crate::fuzz::{Counterexample, Plan, fuzz, save, stable_id};
use crate::gate::{Config, Source};
use crate::grade::Strictness;
use crate::protocol::write_request;
use crate::report::describe_failure;
use crate::text::{excerpt, shell_words};

const DEFAULT_CASES: u64 = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// An implementation in the config; not needed if it lists only one
    #[arg(conflicts_with = "source")]
    name: Option<String>,
    /// The config [default: bucketproof.toml]
    #[arg(long, value_name = "FILE", conflicts_with = "source")]
    config: Option<PathBuf>,
    /// The same seed gives the same cases [default: a new one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many cases to try [default: 10000, or no limit with --time]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Stop looking after this long, such as 30s or 5m
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,
    /// Only this suite; may be repeated [default: all that it takes]
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    suite: Vec<Suite>,
    /// Keep the counterexample as a golden, in this folder or .json file
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Demand the core's own answer on every tie
    #[arg(long)]
    exact: bool,
    /// The report on stdout
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let spelled = || text.parse::<jiff::SignedDuration>().ok()?.try_into().ok();
    seconds.or_else(spelled).ok_or("expected a time such as 30s, 5m or 2h")
}

impl Args {
    fn source(&self) -> anyhow::Result<Source> {
        if let Some(source) = self.target.source() {
            return Ok(source);
        }
        let config = self.config.as_deref().or(Some(Path::new(Config::DEFAULT_PATH)).filter(|path| path.exists()));
        let config = config.context(
            "there is no bucketproof.toml here; name an implementation: -- CMD, --redis BINDING or --url URL",
        )?;
        let (_, gate) = Config::read(config, self.name.as_slice())?;
        let [only] = &gate.implementations[..] else {
            anyhow::bail!("{} lists several implementations; name one: bucketproof fuzz NAME", config.display());
        };
        let mut source = only.source.clone();
        self.target.overrule(&mut source);
        Ok(source)
    }
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    catch_interrupts();
    let plan = Plan {
        seed: args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000),
        cases: args.cases.unwrap_or(if args.time.is_some() { u64::MAX } else { DEFAULT_CASES }),
        suites: if args.suite.is_empty() { &Suite::ALL } else { &args.suite },
        time: args.time,
        strictness: if args.exact { Strictness::Exact } else { Strictness::Tolerant },
    };
    let mut driver = args.source()?.start()?;
    let mut fuzzed = with_progress(args.time.is_none().then_some(plan.cases), |done| fuzz(&mut *driver, plan, done))?;
    let mut report = Report {
        args: &args,
        plan,
        name: driver.hello().name.clone(),
        summary: fuzzed.summary,
        failure: None,
        saved: None,
    };
    let mut saved = Ok(None);
    if let Some(Counterexample { case, reply, findings }) = &mut fuzzed.counterexample {
        case.id = stable_id(case);
        case.why = format!("Found by fuzzing with seed {}, and shrunk.", plan.seed);
        case.tags = vec!["fuzz".to_owned()];
        saved = args.save.as_ref().map(|place| save(case, place)).transpose();
        let mut graded = Graded::new(case, reply.clone(), driver.hello(), plan.strictness);
        graded.explain(&mut *driver);
        report.failure = Some((graded, findings));
    }
    // The counterexample is printed even if it could not be saved.
    report.saved = saved.as_ref().ok().cloned().flatten();
    super::print(&match args.format {
        Format::Text => report.text()?,
        Format::Json => format!("{:#}\n", report.json()?),
    })?;
    saved?;
    Ok(report.is_well())
}

struct Report<'a> {
    args: &'a Args,
    plan: Plan<'a>,
    name: String,
    summary: Summary,
    failure: Option<(Graded<'a>, &'a [Finding])>,
    saved: Option<PathBuf>,
}

impl Report<'_> {
    fn is_well(&self) -> bool {
        self.summary.failed == 0 && self.summary.passed > 0
    }

    fn command(&self, words: &[&str]) -> String {
        let Args { name, config, exact, target, .. } = self.args;
        let config = config.iter().flat_map(|path| ["--config".to_owned(), path.display().to_string()]);
        let flags = name.iter().cloned().chain(config).chain(exact.then(|| "--exact".to_owned())).chain(target.words());
        format!("bucketproof {} {}", shell_words(words), shell_words(flags)).trim_end().to_owned()
    }

    fn text(&self) -> anyhow::Result<String> {
        let Summary { passed, failed, skipped } = self.summary;
        let (seed, cases) = (self.plan.seed.to_string(), (passed + failed + skipped).to_string());
        let mut text = format!("{}: {cases} generated cases, seed {seed}\n\n", excerpt(&self.name));
        if let Some((graded, findings)) = &self.failure {
            writeln!(text, "{}", describe_failure(graded))?;
            findings.iter().try_for_each(|finding| writeln!(text, "{finding}"))?;
            let rerun = match &self.saved {
                Some(file) => {
                    self.command(&["check", "--goldens", &file.display().to_string(), "--only", &graded.case.id])
                }
                None => {
                    let suites = self.args.suite.iter().flat_map(|suite| ["--suite", suite.name()]);
                    self.command(
                        &["fuzz", "--seed", &seed, "--cases", &cases].into_iter().chain(suites).collect::<Vec<_>>(),
                    )
                }
            };
            match &self.saved {
                Some(file) => writeln!(text, "Saved in {}.\nRerun: {rerun}\n", file.display())?,
                None => writeln!(text, "Rerun: {rerun}\nAdd --save DIR to keep it as a golden.\n")?,
            }
        } else if !self.is_well() {
            text +=
                "No case ran, which is no pass: it takes no suite that can be generated, or skipped every case.\n\n";
        }
        Ok(format!("{text}{passed} passed, {failed} failed, {skipped} skipped\n"))
    }

    fn json(&self) -> anyhow::Result<Value> {
        let mut counterexample = Value::Null;
        if let Some((graded, _)) = &self.failure {
            let mut request = Vec::new();
            write_request(0, graded.case, &mut request);
            counterexample = serde_json::from_slice(&request)?;
            if graded.case.trace().is_none() {
                counterexample["steps"] = json!([counterexample["input"]]);
            }
            counterexample["id"] = json!(graded.case.id);
            counterexample["suite"] = json!(graded.case.suite);
            counterexample["answers"] = json!(graded.reply.answers());
            counterexample["message"] = json!(graded.failure().map(ToString::to_string));
        }
        Ok(json!({
            "format": 1,
            "ok": self.is_well(),
            "name": self.name,
            "seed": self.plan.seed,
            "summary": self.summary,
            "counterexample": counterexample,
            "findings": self.failure.as_ref().map_or(&[][..], |(_, findings)| findings),
            "saved": self.saved.as_ref().map(|file| file.display().to_string()),
        }))
    }
}
