//! `bucketproof check`.

use std::io::Write;

use anyhow::{Context, bail, ensure};

use super::cases::Goldens;
use super::output::print;
use super::progress::with_progress;
use super::service::ServiceFlags;
use super::setup::RunSetup;
use crate::app::gate::{Cases, Config, Gate, Judgement, Source, accept};
use crate::app::report::{Format, Report, ReportFile, Rerun};
use crate::corpus::{Case, IdPattern};
use crate::drivers::child::{catch_interrupts, check_interrupt};
use crate::drivers::write_request;

#[derive(clap::Args)]
#[command(
    after_help = "With no CMD, --redis, --service, --url or --core, checks what bucketproof.toml lists. It may be in a parent folder."
)]
pub struct Args {
    /// Only the cases that match: an id, a group or a glob
    #[arg(long, value_name = "PATTERN")]
    only: Vec<IdPattern>,
    #[command(flatten)]
    goldens: Goldens,
    /// Fail when two implementations pass a case and decide it differently
    #[arg(long, conflicts_with = "source")]
    fail_on_disagreement: bool,
    /// List this run's failures in the config as known, and write the baseline of cases that must keep running
    #[arg(long, conflicts_with_all = ["source", "capacity"])]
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
    setup: RunSetup,
    #[command(flatten)]
    service: ServiceFlags,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    catch_interrupts();
    let (config, gate) = args.gate()?;
    ReportFile::check_all(&args.report, &gate.inputs(), config.as_ref())?;
    let cases = Cases::load(&gate)?;
    let selection = cases.select(&gate, &args.only)?;
    if args.print_requests {
        return print_requests(&gate, &selection.chosen[0]);
    }
    let total = selection.chosen.iter().map(Vec::len).sum::<usize>();
    let attempts = with_progress(Some(total as u64), |done| gate.run(&selection.chosen, &selection.offered, done))?;
    check_interrupt()?;
    let judgement = Judgement::judge(&gate, &attempts, &cases, &selection, config.as_ref());
    let mut notes: Vec<_> = args.setup.found_above(config.as_ref()).into_iter().collect();
    match config.as_ref().filter(|_| args.accept) {
        None => args.report(&judgement, &gate, notes),
        Some(config) => {
            notes.push(accept(&judgement, config)?);
            let (config, gate) = args.gate()?;
            args.report(&Judgement::judge(&gate, &attempts, &cases, &selection, config.as_ref()), &gate, notes)
        }
    }
}

impl Args {
    fn gate(&self) -> anyhow::Result<(Option<Config>, Gate)> {
        let (config, mut gate) = self.setup.gate(self.service.source(self.setup.quota.quota()?)?)?;
        gate.goldens.extend(self.goldens.goldens.iter().cloned());
        gate.fail_on_disagreement |= self.fail_on_disagreement;
        Ok((config, gate))
    }

    /// Writes every report, even if one of them cannot be written.
    fn report(&self, judgement: &Judgement<'_>, gate: &Gate, mut notes: Vec<String>) -> anyhow::Result<bool> {
        let first = &gate.implementations[0];
        if first.source == Source::Core {
            notes.push(
                "This checked the built-in core. For your own limiter, start with `bucketproof init LANGUAGE`."
                    .to_owned(),
            );
        }
        let rerun = Rerun { flags: self.rerun_flags(), by_name: first.name.is_some() };
        let report = Report::new(judgement, rerun, self.all_failures, notes);
        let written: Vec<_> = self.report.iter().map(|file| file.write(&report)).collect();
        if let ([only], Format::Text) = (&judgement.tested[..], self.format)
            && let Err(cause) = only.attempt
        {
            bail!("{cause}");
        }
        print(&report.render(self.format))?;
        written.into_iter().collect::<anyhow::Result<()>>()?;
        let unchecked = judgement.tested.iter().filter_map(|tested| {
            let cause = tested.attempt.as_ref().err()?;
            Some(format!("could not check {}: {}", tested.name, cause.lines().next().unwrap_or_default()))
        });
        let unchecked: Vec<_> = unchecked.collect();
        ensure!(unchecked.is_empty(), unchecked.join("\n"));
        ensure!(judgement.exit_status() != 2, "nothing failed, but too little was decided for a pass");
        Ok(judgement.exit_status() == 0)
    }

    fn rerun_flags(&self) -> Vec<String> {
        let goldens = self.goldens.goldens.iter().flat_map(|path| ["--goldens".to_owned(), path.display().to_string()]);
        goldens.chain(self.setup.quota.words()).chain(self.service.words()).chain(self.setup.words()).collect()
    }
}

fn print_requests(gate: &Gate, cases: &[&Case]) -> anyhow::Result<bool> {
    let [only] = &gate.implementations[..] else {
        bail!("--print-requests takes one implementation; name it: bucketproof check NAME --print-requests");
    };
    ensure!(
        matches!(only.source, Source::Adapter(_) | Source::WithRedis { .. }),
        "--print-requests needs an adapter: -- CMD, or a `command`"
    );
    let hello = only.source.start().context("what is sent depends on the hello")?.hello().clone();
    let mut requests = Vec::new();
    let sent = cases.iter().filter(|case| hello.skip_reason(case, gate.strictness).is_none());
    (1..).zip(sent).for_each(|(id, case)| write_request(id, case, &mut requests));
    ensure!(!requests.is_empty(), "nothing would be sent: this adapter skips every case that was chosen");
    // Not through `print`, which drops control characters that a request may hold.
    match std::io::stdout().write_all(&requests) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error).context("cannot write to stdout"),
        _ => Ok(true),
    }
}
