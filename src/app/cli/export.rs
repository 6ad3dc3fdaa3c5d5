//! `bucketproof export`.

use super::cases::CaseFlags;
use super::output::print;
use crate::app::export::{Options, export};
use crate::drivers::child::catch_interrupts;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    cases: CaseFlags,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    catch_interrupts();
    let summary = export(&args.cases.load()?, &args.options)?;
    print(&summary.text)?;
    Ok(summary.passed)
}
