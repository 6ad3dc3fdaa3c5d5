//! The cases of a run.

use std::collections::HashSet;

use super::{Gate, Implementation, Problem, ProblemKind};
use crate::core::Quota;
use crate::corpus::{Case, Corpus, CorpusError, IdPattern};

#[derive(Debug)]
pub struct Cases {
    /// Those of all implementations.
    corpus: Corpus,
    /// The ids of the user's own.
    own: HashSet<String>,
    /// The user's cases whose stored values differ from the core's.
    pub drifted: Vec<Problem>,
}

/// The cases of each implementation, in the gate's order.
#[derive(Debug)]
pub struct Selection<'a> {
    /// Those that this run sends.
    pub chosen: Vec<Vec<&'a Case>>,
    /// Those that it would send with no `--only`.
    pub offered: Vec<Vec<&'a Case>>,
    /// Those that its known failures and its baseline may name.
    pub all: Vec<Vec<&'a Case>>,
    /// Whether `--only` left cases out.
    pub is_partial: bool,
    /// Whether this is the run that the config describes, with no flag to narrow or move it.
    pub is_usual: bool,
}

impl Cases {
    /// The built-in cases, the scenarios at the gate's quotas, and its goldens, which are compared with the core.
    pub fn load(gate: &Gate) -> Result<Self, CorpusError> {
        let (mut corpus, mut drifted, mut own_ids) = (Corpus::embedded(), Vec::new(), HashSet::new());
        for folder in &gate.goldens {
            let own = Corpus::load(folder)?;
            let is_new = |case: &&Case| !case.is_derived() && corpus.file_of(case).is_none();
            for case in own.cases().iter().filter(is_new) {
                let (file, drift) = (own.file_of(case).unwrap_or(folder).display(), case.drift());
                if !drift.is_empty() {
                    let message = format!("{file}: {}", drift.join("; "));
                    drifted.push(Problem::new(ProblemKind::Drifted, None, message).about([&case.id]));
                }
            }
            own_ids.extend(own.cases().iter().map(|case| case.id.clone()));
            corpus.merge(own)?;
        }
        let mut quotas = Vec::new();
        for quota in gate.only_at.iter().chain(gate.implementations.iter().flat_map(|each| &each.quotas)) {
            if !quotas.contains(quota) {
                quotas.push(*quota);
            }
        }
        if !quotas.is_empty() {
            corpus.merge(corpus.at_quotas(&quotas)?)?;
        }
        Ok(Self { corpus, own: own_ids, drifted })
    }

    /// The cases to run. One that drifted has failed already, through no fault of an implementation.
    pub fn select(&self, gate: &Gate, only: &[IdPattern]) -> Result<Selection<'_>, CorpusError> {
        let drifted: HashSet<_> = self.drifted.iter().flat_map(|problem| &problem.cases).collect();
        let mut selection =
            Selection { chosen: Vec::new(), offered: Vec::new(), all: Vec::new(), is_partial: false, is_usual: false };
        let mut unmatched: Vec<_> = only.iter().collect();
        for implementation in &gate.implementations {
            let is_flagged = |case: &Case| is_at(case, gate.only_at.as_slice());
            let mut all: Vec<_> = self.corpus.cases().iter().collect();
            all.retain(|case| is_flagged(case) || self.is_configured(case, implementation));
            // What fails at the user's own quotas matters most.
            all.sort_by_key(|case| !case.is_scenario());
            let mut chosen: Vec<_> =
                all.iter().copied().filter(|case| gate.only_at.is_none() || is_flagged(case)).collect();
            unmatched.retain(|pattern| !chosen.iter().any(|case| pattern.matches(&case.id)));
            selection.offered.push(chosen.iter().copied().filter(|case| !drifted.contains(&case.id)).collect());
            let on_offer = chosen.len();
            chosen.retain(|case| only.is_empty() || only.iter().any(|pattern| pattern.matches(&case.id)));
            selection.is_partial |= chosen.len() < on_offer;
            chosen.retain(|case| !drifted.contains(&case.id));
            selection.chosen.push(chosen);
            selection.all.push(all);
        }
        selection.is_usual = !selection.is_partial && gate.only_at.is_none();
        unmatched.first().map_or(Ok(selection), |pattern| Err(CorpusError::NoMatch(pattern.to_string())))
    }

    fn is_configured(&self, case: &Case, implementation: &Implementation) -> bool {
        if case.is_scenario() {
            is_at(case, &implementation.quotas)
        } else {
            implementation.corpus || (self.own.contains(&case.id) && !implementation.source.is_service())
        }
    }
}

fn is_at(case: &Case, quotas: &[Quota]) -> bool {
    case.is_scenario() && case.trace().is_some_and(|trace| quotas.contains(&trace.quota))
}
