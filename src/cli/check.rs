//! `bucketproof check`.

pub(super) mod progress;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use self::progress::with_progress;
use super::cases::Goldens;
use super::target::Target;
use crate::corpus::{Case, Pattern};
use crate::drivers::child::{catch_interrupts, check_interrupt};
use crate::gate::{Cases, Config, Gate, Outcome, Source, accept};
use crate::grade::{Strictness, skip_reason};
use crate::protocol::write_request;
use crate::report::{Format, Report, ReportFile, Rerun};

#[derive(clap::Args)]
#[command(
    after_help = "With no CMD, --redis or --url, checks what bucketproof.toml lists; with no such file, the built-in core."
)]
pub struct Args {
    /// Only these implementations of the config
    #[arg(value_name = "NAME", conflicts_with = "source")]
    names: Vec<String>,
    /// The config [default: bucketproof.toml]
    #[arg(long, value_name = "FILE", conflicts_with = "source")]
    config: Option<PathBuf>,
    /// Only the cases that match: an id, a group or a glob
    #[arg(long, value_name = "PATTERN")]
    only: Vec<Pattern>,
    #[command(flatten)]
    goldens: Goldens,
    /// Demand the core's own answer, also on cases that only exact arithmetic can pass
    #[arg(long)]
    exact: bool,
    /// Fail when two implementations pass a case and decide it differently
    #[arg(long, conflicts_with = "source")]
    fail_on_disagreement: bool,
    /// List this run's failures in the config as known, and write the baseline of cases that must keep running
    #[arg(long, conflicts_with = "source")]
    accept: bool,
    /// The report on stdout
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Also write a report to a file; its extension gives the format unless one is named. May be repeated
    #[arg(long, value_name = "[FORMAT=]FILE")]
    report: Vec<ReportFile>,
    /// Show every failure in full, not one of each kind
    #[arg(long)]
    all_failures: bool,
    /// Print what would be sent to the adapter, to replay under a debugger, and check nothing
    #[arg(long, conflicts_with_all = ["accept", "format", "report"])]
    print_requests: bool,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    catch_interrupts();
    let (config, gate) = args.gate()?;
    let cases = Cases::load(&gate.goldens)?;
    let chosen = cases.select(&args.only)?;
    if args.print_requests {
        return print_requests(&gate, &chosen);
    }
    let total = chosen.len() * gate.implementations.len();
    let attempts = with_progress(Some(total as u64), |done| gate.run(&chosen, done))?;
    check_interrupt()?;
    let outcome = Outcome::judge(&gate, &attempts, &cases, config.as_ref());
    match config.as_ref().filter(|_| args.accept) {
        None => args.report(&outcome, &gate, None),
        Some(config) => {
            let accepted = accept(&outcome, config, &cases.corpus)?;
            let (config, gate) = args.gate()?;
            args.report(&Outcome::judge(&gate, &attempts, &cases, config.as_ref()), &gate, Some(accepted))
        }
    }
}

impl Args {
    fn gate(&self) -> anyhow::Result<(Option<Config>, Gate)> {
        let default = Some(Path::new(Config::DEFAULT_PATH)).filter(|path| path.symlink_metadata().is_ok());
        let (config, mut gate) = match (self.target.source(), self.config.as_deref().or(default)) {
            (Some(source), _) => (None, Gate::of(source)),
            (None, Some(path)) => Config::read(path, &self.names).map(|(config, gate)| (Some(config), gate))?,
            (None, None) => {
                if let Some(name) = self.names.first() {
                    bail!("there is no bucketproof.toml here to list `{name}`. To check a command, put -- before it.");
                }
                ensure!(!self.accept, "--accept needs a bucketproof.toml; `bucketproof init LANGUAGE` writes one");
                (None, Gate { strictness: Strictness::Exact, ..Gate::of(Source::Core) })
            }
        };
        gate.implementations.iter_mut().for_each(|implementation| self.target.overrule(&mut implementation.source));
        gate.goldens.extend(self.goldens.goldens.iter().cloned());
        gate.fail_on_disagreement |= self.fail_on_disagreement;
        if self.exact {
            gate.strictness = Strictness::Exact;
        }
        Ok((config, gate))
    }

    /// Writes every report, even if one of them cannot be written.
    fn report(&self, outcome: &Outcome<'_>, gate: &Gate, accepted: Option<String>) -> anyhow::Result<bool> {
        let first = &gate.implementations[0];
        let core = (first.source == Source::Core).then(|| {
            "There is no bucketproof.toml here, so this checked the built-in core. \
             For your own limiter, start with `bucketproof init LANGUAGE`."
                .to_owned()
        });
        let rerun = Rerun { flags: self.rerun_flags(), by_name: first.name.is_some() };
        let report = Report::new(outcome, rerun, self.all_failures, accepted.or(core));
        let written: Vec<_> = self.report.iter().map(|file| file.write(&report)).collect();
        if let ([only], Format::Text) = (&outcome.tested[..], self.format)
            && let Err(cause) = only.attempt
        {
            bail!("{cause}");
        }
        super::print(&report.render(self.format))?;
        written.into_iter().collect::<anyhow::Result<()>>()?;
        let unchecked = outcome.tested.iter().filter_map(|tested| {
            let cause = tested.attempt.as_ref().err()?;
            Some(format!("could not check {}: {}", tested.name, cause.lines().next().unwrap_or_default()))
        });
        let unchecked: Vec<_> = unchecked.collect();
        ensure!(unchecked.is_empty(), unchecked.join("\n"));
        Ok(outcome.exit_status() == 0)
    }

    fn rerun_flags(&self) -> Vec<String> {
        let paths = self.config.iter().map(|path| ("--config", path));
        let paths = paths.chain(self.goldens.goldens.iter().map(|path| ("--goldens", path)));
        let paths = paths.flat_map(|(flag, path)| [flag.to_owned(), path.display().to_string()]);
        paths.chain(self.exact.then(|| "--exact".to_owned())).chain(self.target.words()).collect()
    }
}

fn print_requests(gate: &Gate, cases: &[&Case]) -> anyhow::Result<bool> {
    let [only] = &gate.implementations[..] else {
        bail!("--print-requests takes one implementation; name it: bucketproof check NAME --print-requests");
    };
    ensure!(matches!(only.source, Source::Adapter(_)), "--print-requests needs an adapter: -- CMD, or a `command`");
    let hello = only.source.start().context("what is sent depends on the hello")?.hello().clone();
    let mut requests = Vec::new();
    let sent = cases.iter().filter(|case| skip_reason(case, &hello, gate.strictness).is_none());
    (1..).zip(sent).for_each(|(id, case)| write_request(id, case, &mut requests));
    ensure!(!requests.is_empty(), "nothing would be sent: this adapter skips every case that was chosen");
    // Not through `print`, which drops control characters that a request may hold.
    match std::io::stdout().write_all(&requests) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error).context("cannot write to stdout"),
        _ => Ok(true),
    }
}
