//! What an implementation was graded on. A case can go on passing while less and less of it is checked.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Implementation;
use crate::core::Output;
use crate::run::Checked;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct GradedOn {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sample: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    only_quotas: bool,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    quotas: BTreeSet<String>,
    /// Each as `name=value`.
    traits: BTreeSet<String>,
    /// For each suite, such as `wait_seconds when denied`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    outputs: BTreeMap<String, BTreeSet<String>>,
}

impl GradedOn {
    pub fn of(implementation: &Implementation, checked: &Checked<'_>) -> Self {
        let mut outputs: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for results in checked.results.chunk_by(|one, other| one.case.suite == other.case.suite) {
            for (allowed, verdict) in [(true, "allowed"), (false, "denied")] {
                let answers = results.iter().flat_map(|graded| graded.reply.answers());
                let answers = answers.filter(|answer| answer.allowed == Some(allowed));
                let is_given = |output: &Output| answers.clone().any(|answer| answer.get(*output).is_some());
                for output in Output::OPTIONAL.into_iter().filter(is_given) {
                    let suite = results[0].case.suite.to_string();
                    outputs.entry(suite).or_default().insert(format!("{output} when {verdict}"));
                }
            }
        }
        let traits = checked.hello.traits.declared().iter().map(|(name, value)| format!("{name}={value}")).collect();
        let quotas = implementation.quotas.iter().map(ToString::to_string).collect();
        Self { sample: checked.hello.sample, only_quotas: !implementation.corpus, quotas, traits, outputs }
    }

    /// For a run of only some cases, which cannot tell that an output is gone.
    pub fn keep_outputs_of(&mut self, before: &Self) {
        for (suite, outputs) in &before.outputs {
            self.outputs.entry(suite.clone()).or_default().extend(outputs.iter().cloned());
        }
    }

    /// Each way in which less is graded than `before`.
    pub fn losses(&self, before: &Self) -> Vec<String> {
        let listed = |names: Vec<&str>| (!names.is_empty()).then(|| names.join(", "));
        let traits = listed(self.traits.difference(&before.traits).map(String::as_str).collect());
        let mut suites_by_loss: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (suite, outputs) in &before.outputs {
            let is_gone = |output: &&String| !self.outputs.get(suite).is_some_and(|now| now.contains(*output));
            if let Some(gone) = listed(outputs.iter().filter(is_gone).map(String::as_str).collect()) {
                suites_by_loss.entry(gone).or_default().push(suite.as_str());
            }
        }
        let outputs =
            suites_by_loss.iter().map(|(gone, suites)| format!("no longer gives {gone} ({})", suites.join(", ")));
        let sample = (self.sample && !before.sample).then(|| "is the sample limiter again, and not yours".to_owned());
        let traits = traits.map(|traits| format!("declares traits that are new or changed: {traits}"));
        let corpus = (self.only_quotas && !before.only_quotas).then(|| "is no longer checked on the corpus".to_owned());
        let quotas = before.quotas.difference(&self.quotas).map(|quota| format!("is no longer checked at {quota}"));
        sample.into_iter().chain(corpus).chain(quotas).chain(traits).chain(outputs).collect()
    }
}
