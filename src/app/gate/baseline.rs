//! What each implementation ran, was graded on and got wrong, when the team last accepted a run.
//!
//! Recording what ran, and not what was skipped, lets an upgrade add cases that an implementation cannot take.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::graded_on::GradedOn;
use super::{Problem, ProblemKind, Tested};
use crate::corpus::Grade;
use crate::run::{Accepted, KnownFailures};
use crate::text::toml_file::{self, TomlError};

const HEADER: &str = "\
# The cases that each implementation runs, what it is graded on, and how its known failures fail.
# `bucketproof check` fails when less is checked, or a known failure gets worse.
# Written by `bucketproof check --accept`. Commit it, and review each change.

";

/// The file beside a config, or an empty baseline if there is none yet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    #[serde(default)]
    ran: BTreeMap<String, BTreeSet<String>>,
    #[serde(default)]
    graded: BTreeMap<String, GradedOn>,
    /// By implementation, and then by case.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    failed: BTreeMap<String, BTreeMap<String, Accepted>>,
    #[serde(skip)]
    pub path: PathBuf,
}

impl Baseline {
    pub(super) fn beside(config: &Path) -> Result<Self, TomlError> {
        let path = config.with_extension("baseline.toml");
        let stored = if path.exists() { toml_file::read(&path)? } else { Self::default() };
        Ok(Self { path, ..stored })
    }

    /// Adds how each known failure failed. A case that an entry has come to match may fail as its others did.
    pub(super) fn recall(&self, name: &str, known: &mut KnownFailures) {
        let Some(by_case) = self.failed.get(name) else { return };
        for entry in &mut known.entries {
            let matched = || by_case.iter().filter(|(id, _)| entry.pattern.matches(id)).map(|(_, ways)| ways).collect();
            let records: Vec<_> = by_case.get(&entry.key).map_or_else(matched, |own| vec![own]);
            let ways = records.iter().flat_map(|ways| ways.keys()).map(|way| (way.clone(), usize::MAX));
            entry.accepted = (!records.is_empty()).then(|| ways.collect());
        }
        known.by_case = by_case.clone();
    }

    /// Each way in which it is graded on less than before.
    pub(super) fn loosened(&self, tested: &Tested<'_>, is_usual: bool) -> Vec<Problem> {
        let (Ok(checked), Some(before)) = (tested.attempt, self.graded.get(&tested.name)) else { return Vec::new() };
        let mut now = GradedOn::of(tested.implementation, checked);
        if !is_usual || checked.breaks() {
            now.keep_outputs_of(before);
        }
        let problem = |loss| Problem::new(ProblemKind::Loosened, Some(&tested.name), loss);
        now.losses(before).into_iter().map(problem).collect()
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
    pub(super) fn unguarded(&self, tested: &[Tested<'_>], is_usual: bool) -> Option<String> {
        if self.ran.is_empty() {
            return Some("There is no baseline, so a case that stops running would go unseen".to_owned());
        }
        let lag = |tested: &Tested<'_>| {
            let checked = tested.attempt.as_ref().ok()?;
            let all: BTreeSet<_> = tested.all.iter().map(|case| &case.id).collect();
            let (recorded, failed) = (self.ran.get(&tested.name), self.failed.get(&tested.name));
            let new = ids_run(tested).filter(|id| !recorded.is_some_and(|ran| ran.contains(*id))).count();
            let gone = recorded.into_iter().flatten().filter(|id| !all.contains(id)).count();
            let is_unrecorded = |id: &&str| !failed.is_some_and(|failed| failed.contains_key(*id));
            let what = if new + gone > 0 {
                format!("new cases: {new}, cases that no longer exist: {gone}")
            } else if tested.known.listed.keys().any(is_unrecorded) {
                "how its known failures fail".to_owned()
            } else if is_usual
                && !checked.breaks()
                && self.graded.get(&tested.name) != Some(&GradedOn::of(tested.implementation, checked))
            {
                "its outputs or traits".to_owned()
            } else {
                return None;
            };
            Some(format!("{} ({what})", tested.name))
        };
        let lags: Vec<_> = tested.iter().filter_map(lag).collect();
        (!lags.is_empty()).then(|| format!("The baseline is out of date for {}", lags.join(", ")))
    }

    /// The baseline once these are accepted. What the run did not cover stays as it was.
    pub(super) fn updated(&self, accepted: &[&Tested<'_>], names: &[String], is_usual: bool) -> Self {
        let mut next = self.clone();
        next.ran.retain(|name, _| names.contains(name));
        next.graded.retain(|name, _| names.contains(name));
        accepted.iter().for_each(|tested| next.record(tested, is_usual));
        next.failed.retain(|name, by_case| names.contains(name) && !by_case.is_empty());
        next
    }

    fn record(&mut self, tested: &Tested<'_>, is_usual: bool) {
        let Ok(checked) = tested.attempt else { return };
        let mut untouched: BTreeSet<_> = tested.all.iter().map(|case| &case.id).collect();
        for graded in &checked.results {
            untouched.remove(&graded.case.id);
        }
        let ran = self.ran.entry(tested.name.clone()).or_default();
        ran.retain(|id| untouched.contains(id));
        ran.extend(ids_run(tested).cloned());
        let failed = self.failed.entry(tested.name.clone()).or_default();
        failed.retain(|id, _| untouched.contains(id));
        for graded in checked.failures() {
            let ways = checked.harms(graded).into_iter().map(|(harm, steps)| (harm.to_string(), steps));
            failed.insert(graded.case.id.clone(), ways.collect());
        }
        let mut now = GradedOn::of(tested.implementation, checked);
        if let Some(before) = self.graded.get(&tested.name).filter(|_| !is_usual) {
            now.keep_outputs_of(before);
        }
        self.graded.insert(tested.name.clone(), now);
    }

    pub(super) fn to_toml(&self) -> Result<String, toml::ser::Error> {
        Ok(HEADER.to_owned() + &toml::to_string_pretty(self)?)
    }
}

/// None for a service, where chance settles which cases are decided. Each of its runs must show enough by itself.
fn ids_run<'a>(tested: &'a Tested<'_>) -> impl Iterator<Item = &'a String> {
    let results = if tested.implementation.source.is_service() { &[] } else { tested.results() };
    results.iter().filter(|graded| !matches!(graded.grade, Grade::Skip(_))).map(|graded| &graded.case.id)
}
