//! `cargo xtask regen`.

use std::io::Write;
use std::path::PathBuf;

use bucketproof::internals::corpus::regen::Regeneration;

#[derive(clap::Args)]
pub struct Args {
    /// Only report what would change, and exit 1 if anything would
    #[arg(long)]
    check: bool,
    /// Another folder than goldens/
    #[arg(long, value_name = "DIR")]
    goldens: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    let mut out = std::io::stdout();
    let plan = Regeneration::plan(&args.goldens.unwrap_or_else(|| crate::root().join("goldens")))?;
    for broken in &plan.broken_anchors {
        writeln!(out, "anchor {broken}")?;
    }
    if !plan.broken_anchors.is_empty() {
        writeln!(out, "An anchor's values are literal, so nothing was written. Mend the core, or the anchor by hand.")?;
        return Ok(false);
    }
    if !args.check {
        bucketproof::internals::drivers::child::catch_interrupts();
        plan.write()?;
    }
    for change in &plan.changes {
        writeln!(out, "{change}")?;
    }
    match (plan.changes.len(), args.check) {
        (0, _) => writeln!(out, "The goldens are up to date.")?,
        (count, true) => writeln!(out, "Changes needed: {count}. Run `cargo xtask regen`.")?,
        (count, false) => writeln!(out, "Changes written: {count}.")?,
    }
    Ok(!args.check || plan.changes.is_empty())
}
