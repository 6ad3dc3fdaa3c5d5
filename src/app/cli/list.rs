//! `bucketproof list`.

use super::cases::CaseFlags;
use super::output::print;
use crate::corpus::{Case, IdPattern, Suite};
use crate::text::{align_columns, printable};

#[derive(clap::Args)]
pub struct Args {
    /// Ids, groups or globs; by default, every case
    patterns: Vec<IdPattern>,
    /// The same as a pattern, as `check` takes it
    #[arg(long, value_name = "PATTERN")]
    only: Vec<IdPattern>,
    /// Only this suite
    #[arg(long, ignore_case = true)]
    suite: Option<Suite>,
    /// Only cases with this tag
    #[arg(long)]
    tag: Option<String>,
    #[command(flatten)]
    cases: CaseFlags,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    let corpus = args.cases.load()?;
    let wanted = |case: &&Case| {
        args.suite.is_none_or(|suite| suite == case.suite)
            && args.tag.as_ref().is_none_or(|wanted| case.tags.iter().any(|tag| tag.eq_ignore_ascii_case(wanted)))
    };
    let row = |case: &Case| vec![case.id.clone(), case.suite.to_string(), printable(&case.why).replace('\n', " ")];
    let rows: Vec<_> =
        corpus.select(&[args.patterns, args.only].concat())?.into_iter().filter(wanted).map(row).collect();
    anyhow::ensure!(!rows.is_empty(), "no case has that suite and tag");
    print(&align_columns(&rows).lines().flat_map(|line| [line.trim_start(), "\n"]).collect::<String>())?;
    Ok(true)
}
