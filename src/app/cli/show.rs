//! `bucketproof show`.

use std::fmt::Write;

use super::cases::CaseFlags;
use super::output::print;
use crate::core::{Positive, Quota, Rate};
use crate::corpus::{Case, base_id};
use crate::faults::caught_by;
use crate::run::describe_case;
use crate::text::{align_columns, excerpt};

#[derive(clap::Args)]
pub struct Args {
    /// The id, as `list` prints it
    id: String,
    #[command(flatten)]
    cases: CaseFlags,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    let mut corpus = args.cases.load()?;
    let id = args.id.trim().to_ascii_lowercase();
    if let Some(quota) = quota_in(&id).filter(|_| corpus.get(&id).is_none()) {
        corpus = corpus.at_quotas(&[quota])?;
    }
    let Some(case) = corpus.get(&id).or_else(|| corpus.cases().iter().find(|case| base_id(&case.id) == id)) else {
        let likeness = |case: &&Case| (case.id.contains(&id), (strsim::sorensen_dice(&case.id, &id) * 1e6) as u32);
        let nearest = corpus.cases().iter().max_by_key(likeness).map_or("", |case| &case.id);
        anyhow::bail!("no case has the id `{}`; the nearest is `{nearest}`", excerpt(&args.id));
    };
    let mut text = describe_case(case) + "\n";
    writeln!(text, "Suite: {}{}", case.suite, if case.is_exact_only() { " (only with --exact)" } else { "" })?;
    if !case.tags.is_empty() {
        writeln!(text, "Tags: {}", excerpt(&case.tags.join(", ")))?;
    }
    if let Some(source) = &case.source {
        writeln!(text, "From the report: {}", excerpt(source))?;
    }
    let faults: Vec<_> =
        caught_by(case).iter().map(|fault| vec![fault.id.to_owned(), fault.description.to_owned()]).collect();
    if !faults.is_empty() {
        write!(text, "Catches:\n{}", align_columns(&faults))?;
    }
    print(&text)?;
    Ok(true)
}

/// The quota that the id of a scenario ends in, as in `burst/after-idle@20:100/60`.
fn quota_in(id: &str) -> Option<Quota> {
    let mut parts = id.split_once('@')?.1.split(':');
    let capacity = Positive::new(parts.next()?.parse().ok()?)?;
    Some(Quota { capacity, refill_rate: parts.next()?.parse::<Rate>().ok()?.in_whole_terms()? })
}
