//! What every format is written from.

use crate::app::gate::{Judgement, ProblemKind, Tested};
use crate::run::SAMPLE;
use crate::text::{excerpt, shell_words};

/// How to make the same run again.
#[derive(Clone, Debug, Default)]
pub struct Rerun {
    /// The flags that bear on a verdict, ending with those that name the implementation.
    pub flags: Vec<String>,
    /// Whether implementations come from a config, and so are chosen by name.
    pub by_name: bool,
}

/// A [`Judgement`], ready to be written in any format.
#[derive(Debug)]
pub struct Report<'a> {
    pub(super) judgement: &'a Judgement<'a>,
    rerun: Rerun,
    pub(super) all_failures: bool,
    /// What the reader should know that does not fail the run.
    pub(super) notes: Vec<String>,
}

impl<'a> Report<'a> {
    /// With `all_failures`, text and Markdown show every failure in full, and not one of each kind.
    pub fn new(judgement: &'a Judgement<'a>, rerun: Rerun, all_failures: bool, mut notes: Vec<String>) -> Self {
        let accept = || rerun.command(["check", "--accept"]);
        let has = |kind| judgement.problems.iter().any(|problem| problem.kind == kind);
        let advice = if [ProblemKind::Stale, ProblemKind::NewlySkipped, ProblemKind::Loosened].into_iter().any(has) {
            Some(format!("If that is intended, `{}` updates the known failures and the baseline.", accept()))
        } else {
            let also = if judgement.counts().failed > 0 { ", and list the failures as known" } else { "" };
            judgement.unguarded.as_ref().map(|what| format!("{what}. To record what runs{also}: {}", accept()))
        };
        // Accepting is no help to an implementation that breaks.
        let can_be_accepted = |tested: &Tested<'_>| tested.attempt.as_ref().is_ok_and(|checked| !checked.breaks());
        notes.extend(advice.filter(|_| judgement.tested.iter().any(can_be_accepted)));
        let samples = judgement.tested.iter().filter(|tested| tested.is_sample());
        notes.extend(samples.map(|tested| format!("`{}` {SAMPLE}", excerpt(&tested.name))));
        Self { judgement, notes, rerun, all_failures }
    }

    pub(super) fn rerun(&self, tested: &Tested<'_>, id: &str) -> String {
        self.rerun.command(
            ["check"].into_iter().chain(self.rerun.by_name.then_some(tested.name.as_str())).chain(["--only", id]),
        )
    }
}

impl Rerun {
    /// The command line of a subcommand, with `words` before the flags.
    pub fn command<'a>(&'a self, words: impl IntoIterator<Item = &'a str>) -> String {
        shell_words(["bucketproof"].into_iter().chain(words).chain(self.flags.iter().map(String::as_str)))
    }
}
