//! The cases of a run.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Problem, ProblemKind};
use crate::corpus::{Case, Corpus, CorpusError, IdPattern};

#[derive(Debug)]
pub struct Cases {
    pub corpus: Corpus,
    /// The user's cases whose stored values differ from the core's.
    pub drifted: Vec<Problem>,
}

impl Cases {
    /// Adds `goldens` to the built-in cases, and compares what they store with the core.
    pub fn load(goldens: &[PathBuf]) -> Result<Self, CorpusError> {
        let (mut corpus, mut drifted) = (Corpus::embedded(), Vec::new());
        for folder in goldens {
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
    pub fn select(&self, only: &[IdPattern]) -> Result<Vec<&Case>, CorpusError> {
        let drifted: HashSet<_> = self.drifted.iter().flat_map(|problem| &problem.cases).collect();
        Ok(self.corpus.select(only)?.into_iter().filter(|case| !drifted.contains(&case.id)).collect())
    }
}
