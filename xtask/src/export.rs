//! `cargo xtask export`.

use bucketproof::corpus::Corpus;
pub use bucketproof::export::Options as Args;

pub fn run(args: Args) -> anyhow::Result<bool> {
    bucketproof::drivers::child::catch_interrupts();
    let summary = bucketproof::export::export(&Corpus::load(&crate::root().join("goldens"))?, &args)?;
    print!("{}", summary.text);
    Ok(summary.well)
}
