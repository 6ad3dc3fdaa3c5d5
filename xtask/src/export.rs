//! `cargo xtask export`.

use bucketproof::internals::corpus::Corpus;

pub use bucketproof::internals::app::export::Options as Args;

pub fn run(args: Args) -> anyhow::Result<bool> {
    bucketproof::internals::drivers::child::catch_interrupts();
    let summary = bucketproof::internals::app::export::export(&Corpus::load(&crate::root().join("goldens"))?, &args)?;
    print!("{}", summary.text);
    Ok(summary.passed)
}
