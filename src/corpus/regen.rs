//! Rewriting the expected values in golden files.

use std::path::Path;

use super::collection::Corpus;
use super::error::CorpusError;
use super::file::{GoldenFile, files_under, holds_scenarios};
use crate::text::write_atomically;

#[derive(Debug)]
pub struct Regeneration {
    /// Each case or file that changes, and how.
    pub changes: Vec<String>,
    /// Each literal value in an anchor that the core disagrees with. While there is one, nothing is written.
    pub broken_anchors: Vec<String>,
    stale: Vec<GoldenFile>,
}

impl Regeneration {
    /// Reads the goldens under `folder` and works out the changes, writing nothing.
    pub fn plan(folder: &Path) -> Result<Self, CorpusError> {
        Corpus::load(folder)?;
        let mut plan = Self { changes: Vec::new(), broken_anchors: Vec::new(), stale: Vec::new() };
        for path in files_under(folder)?.into_iter().filter(|path| !holds_scenarios(path)) {
            let stored = GoldenFile::read(&path)?;
            let fresh =
                GoldenFile { cases: stored.cases.iter().map(super::Case::regenerated).collect(), ..stored.clone() };
            for (case, _) in stored.cases.iter().zip(&fresh.cases).filter(|(stored, fresh)| stored != fresh) {
                let drift = case.drift();
                if drift.is_empty() {
                    plan.changes.push(format!("{}: expected values filled in", case.id));
                }
                let list = if case.anchor { &mut plan.broken_anchors } else { &mut plan.changes };
                list.extend(drift.iter().map(|difference| format!("{}: {difference}", case.id)));
            }
            // A Windows checkout may have changed the line ends, and that is no drift.
            if !std::fs::read_to_string(&stored.path).is_ok_and(|text| text.lines().eq(fresh.to_json().lines())) {
                if stored == fresh {
                    plan.changes.push(format!("{}: layout", stored.path.display()));
                }
                plan.stale.push(fresh);
            }
        }
        Ok(plan)
    }

    /// Replaces each stale file in one step. Does nothing if an anchor is broken.
    pub fn write(&self) -> Result<(), CorpusError> {
        self.stale.iter().filter(|_| self.broken_anchors.is_empty()).try_for_each(|file| {
            write_atomically(&file.path, file.to_json().as_bytes())
                .map_err(|error| CorpusError::File { file: file.path.clone(), problem: error.to_string() })
        })
    }
}
