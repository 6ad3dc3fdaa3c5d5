//! `bucketproof check`.

use super::cases::Goldens;
use super::target::Target;
use crate::corpus::Pattern;
use crate::grade::Strictness;

#[derive(clap::Args)]
pub struct Args {
    /// Only the cases that match: an id, a group or a glob
    #[arg(long, value_name = "PATTERN")]
    only: Vec<Pattern>,
    #[command(flatten)]
    goldens: Goldens,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    crate::drivers::child::catch_interrupts();
    let corpus = args.goldens.load()?;
    let checked =
        crate::check::check(&mut *args.target.start()?, &corpus.select(&args.only)?, Strictness::Tolerant, &|_| ())?;
    checked.failures().try_for_each(|graded| super::print(&(crate::report::describe_failure(graded) + "\n")))?;
    checked.findings.iter().try_for_each(|finding| super::print(&format!("{finding}\n")))?;
    super::print(&format!(
        "{:?} {:?} {:?} {:?}\n",
        args.target.words(),
        checked.summary(),
        checked.skips(),
        checked.gaps()
    ))?;
    Ok(checked.conforms())
}
