//! The cases of a run.

use std::collections::HashSet;

use super::{Gate, Problem, ProblemKind};
use crate::corpus::{Case, Corpus, CorpusError, IdPattern};

#[derive(Debug)]
pub struct Cases {
    pub corpus: Corpus,
    /// The user's cases whose stored values differ from the core's.
    pub drifted: Vec<Problem>,
}

/// The cases of each implementation, in the gate's order.
#[derive(Debug)]
pub struct Selection<'a> {
    /// Those that this run sends.
    pub chosen: Vec<Vec<&'a Case>>,
    /// Those that its known failures and its baseline may name.
    pub all: Vec<Vec<&'a Case>>,
    /// Whether `--only` left cases out.
    pub is_partial: bool,
    /// Whether this is the run that the config describes, with no flag to narrow or move it.
    pub is_usual: bool,
}

impl Cases {
    /// Adds the gate's goldens to the built-in cases, and compares what they store with the core.
    pub fn load(gate: &Gate) -> Result<Self, CorpusError> {
        let (mut corpus, mut drifted) = (Corpus::embedded(), Vec::new());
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
            corpus.merge(own)?;
        }
        Ok(Self { corpus, drifted })
    }

    /// The cases to run. One that drifted has failed already, through no fault of an implementation.
    pub fn select(&self, gate: &Gate, only: &[IdPattern]) -> Result<Selection<'_>, CorpusError> {
        let drifted: HashSet<_> = self.drifted.iter().flat_map(|problem| &problem.cases).collect();
        let matched = self.corpus.select(only)?;
        let is_partial = matched.len() < self.corpus.cases().len();
        let chosen = |_| matched.iter().copied().filter(|case| !drifted.contains(&case.id)).collect();
        let all = |_| self.corpus.cases().iter().collect();
        let each = gate.implementations.iter();
        Ok(Selection {
            chosen: each.clone().map(chosen).collect(),
            all: each.map(all).collect(),
            is_partial,
            is_usual: !is_partial,
        })
    }
}
