//! `bucketproof export`.

use super::cases::Goldens;
use crate::drivers::child::catch_interrupts;
use crate::export::{Options, export};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    goldens: Goldens,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    catch_interrupts();
    let summary = export(&args.goldens.load()?, &args.options)?;
    super::print(&summary.text)?;
    Ok(summary.well)
}
