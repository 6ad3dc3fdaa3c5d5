//! `bucketproof faults`.

use super::output::print;
use crate::faults::{Fault, all};

#[derive(clap::Args)]
pub struct Args {
    /// Only the faults whose id has this in it
    part: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    let part = args.part.unwrap_or_default().to_ascii_lowercase();
    let describe = |fault: &Fault| {
        let reports: String = fault.reports.iter().flat_map(|report| ["  Report: ", report, "\n"]).collect();
        format!("{}\n  Cause: {}.\n  Fix: {}.\n{reports}", fault.id, fault.description, fault.fix)
    };
    let described: Vec<_> = all().filter(|fault| fault.id.contains(&part)).map(describe).collect();
    anyhow::ensure!(!described.is_empty(), "no fault has `{part}` in its id");
    print(&described.join("\n"))?;
    Ok(true)
}
