//! The report on a whole run, in each format. `docs/reports.md` describes them.

mod causes;
mod file;
mod html;
mod json;
mod junit;
mod markdown;
mod matrix;
mod text;
mod wording;

pub use file::ReportFile;

use crate::gate::{Outcome, ProblemKind, Tested};
use crate::text::shell_words;

/// A kind of report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[expect(missing_docs, reason = "the names say it, and a comment would show in the help")]
pub enum Format {
    #[default]
    #[value(alias = "txt")]
    Text,
    Json,
    #[value(alias = "xml")]
    Junit,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "htm")]
    Html,
}

/// How to make the same run again.
#[derive(Clone, Debug, Default)]
pub struct Rerun {
    /// The flags that bear on a verdict, ending with those that name the implementation.
    pub flags: Vec<String>,
    /// Whether implementations come from a config, and so are chosen by name.
    pub by_name: bool,
}

/// An [`Outcome`], ready to be written in any format.
#[derive(Debug)]
pub struct Report<'a> {
    outcome: &'a Outcome<'a>,
    rerun: Rerun,
    all_failures: bool,
    /// What the reader should know that does not fail the run.
    notes: Vec<String>,
}

impl<'a> Report<'a> {
    /// With `all_failures`, text and Markdown show every failure in full, and not one of each kind.
    pub fn new(outcome: &'a Outcome<'a>, rerun: Rerun, all_failures: bool, note: Option<String>) -> Self {
        let accept = || rerun.command(["--accept"]);
        let has = |kind| outcome.problems.iter().any(|problem| problem.kind == kind);
        let advice = if has(ProblemKind::Stale) || has(ProblemKind::NewlySkipped) {
            Some(format!("If that is intended, `{}` updates the known failures and the baseline.", accept()))
        } else {
            let also = if outcome.counts().failed > 0 { ", and list the failures as known" } else { "" };
            outcome.unguarded.as_ref().map(|what| format!("{what}. To record what runs{also}: {}", accept()))
        };
        Self { outcome, notes: note.into_iter().chain(advice).collect(), rerun, all_failures }
    }

    /// The report. Text comes with colour codes, for a stream that drops them where they are not wanted.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Json => json::render(self),
            Format::Junit => junit::render(self),
            Format::Markdown => markdown::render(self),
            Format::Html => html::render(self),
        }
    }

    fn rerun(&self, tested: &Tested<'_>, id: &str) -> String {
        self.rerun.command(self.rerun.by_name.then_some(tested.name.as_str()).into_iter().chain(["--only", id]))
    }
}

impl Rerun {
    fn command<'a>(&'a self, words: impl IntoIterator<Item = &'a str>) -> String {
        shell_words(["bucketproof", "check"].into_iter().chain(words).chain(self.flags.iter().map(String::as_str)))
    }
}
