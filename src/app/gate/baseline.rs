//! The cases that each implementation ran when the team last accepted a run.
//!
//! Recording what ran, and not what was skipped, lets an upgrade add cases that an implementation cannot take.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Problem, ProblemKind, Tested};
use crate::corpus::{Corpus, Grade};
use crate::text::toml_file::{self, TomlError};

const HEADER: &str = "\
# The cases that each implementation runs. `bucketproof check` fails when one of them is skipped.
# Written by `bucketproof check --accept`. Commit it, and review any line that goes away.

";

/// The file beside a config, or an empty baseline if there is none yet.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    #[serde(default)]
    ran: BTreeMap<String, BTreeSet<String>>,
    #[serde(skip)]
    pub path: PathBuf,
}

impl Baseline {
    pub(super) fn beside(config: &Path) -> Result<Self, TomlError> {
        let path = config.with_extension("baseline.toml");
        let stored = if path.exists() { toml_file::read(&path)? } else { Self::default() };
        Ok(Self { path, ..stored })
    }

    /// The cases that used to run and were skipped, a problem for each reason.
    pub(super) fn newly_skipped(&self, tested: &Tested<'_>) -> Vec<Problem> {
        let Some(ran) = self.ran.get(&tested.name) else { return Vec::new() };
        let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for graded in tested.results() {
            if let Grade::Skip(reason) = &graded.grade
                && ran.contains(&graded.case.id)
            {
                by_reason.entry(reason).or_default().push(&graded.case.id);
            }
        }
        let problem = |(reason, ids): (_, Vec<_>)| {
            let message = format!("used to run, and now skipped: {reason}");
            Problem::new(ProblemKind::NewlySkipped, Some(&tested.name), message).about(ids)
        };
        by_reason.into_iter().map(problem).collect()
    }

    /// Implementations that left the config. Otherwise a new name would shed the baseline.
    pub(super) fn departed(&self, names: &[String], config: &Path) -> impl Iterator<Item = Problem> {
        self.ran.keys().filter(|name| !names.contains(name)).map(|name| {
            let message = format!("is in {}, and no longer in {}", self.path.display(), config.display());
            Problem::new(ProblemKind::NewlySkipped, Some(name), message)
        })
    }

    /// What the baseline does not guard, if anything.
    pub(super) fn unguarded(&self, tested: &[Tested<'_>], corpus: &Corpus) -> Option<String> {
        if self.ran.is_empty() {
            return Some("There is no baseline, so a case that stops running would go unseen".to_owned());
        }
        let all: BTreeSet<_> = corpus.cases().iter().map(|case| &case.id).collect();
        let lag = |tested: &Tested<'_>| {
            let recorded = self.ran.get(&tested.name);
            let new = ids_run(tested).filter(|id| !recorded.is_some_and(|ran| ran.contains(*id))).count();
            let gone = recorded.into_iter().flatten().filter(|id| !all.contains(id)).count();
            (new + gone > 0).then(|| format!("{} (new cases: {new}, cases that no longer exist: {gone})", tested.name))
        };
        let lags: Vec<_> = tested.iter().filter_map(lag).collect();
        (!lags.is_empty()).then(|| format!("The baseline is out of date for {}", lags.join(", ")))
    }

    /// The baseline after this run. What the run did not cover stays as it was.
    pub(super) fn updated(&self, tested: &[Tested<'_>], names: &[String], corpus: &Corpus) -> Self {
        let all: BTreeSet<_> = corpus.cases().iter().map(|case| &case.id).collect();
        let mut ran = self.ran.clone();
        ran.retain(|name, _| names.contains(name));
        for tested in tested.iter().filter(|tested| tested.attempt.is_ok()) {
            let ids = ran.entry(tested.name.clone()).or_default();
            ids.retain(|id| all.contains(id));
            for graded in tested.results() {
                ids.remove(&graded.case.id);
            }
            ids.extend(ids_run(tested).cloned());
        }
        Self { ran, path: self.path.clone() }
    }

    pub(super) fn to_toml(&self) -> Result<String, toml::ser::Error> {
        Ok(HEADER.to_owned() + &toml::to_string_pretty(self)?)
    }
}

fn ids_run<'a>(tested: &'a Tested<'_>) -> impl Iterator<Item = &'a String> {
    tested.results().iter().filter(|graded| !matches!(graded.grade, Grade::Skip(_))).map(|graded| &graded.case.id)
}
