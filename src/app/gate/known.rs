//! Failures that a team has chosen to live with.

use std::collections::HashMap;

use crate::corpus::{Corpus, Grade, Graded, IdPattern};

/// One line of an implementation's `known_failures`.
#[derive(Clone, Debug)]
pub struct KnownFailure {
    pub key: String,
    pub pattern: IdPattern,
    pub reason: String,
}

/// How a list of known failures fits one run.
#[derive(Debug, Default)]
pub(super) struct Fit<'a> {
    /// The entry behind each failure that has one, by case id.
    pub covered: HashMap<&'a str, &'a KnownFailure>,
    /// The entries that are stale, each with why.
    pub stale: Vec<(&'a KnownFailure, String)>,
}

impl<'a> Fit<'a> {
    /// An entry is called stale only on full evidence, so a run of a few cases leaves the other entries alone.
    pub fn of(entries: &'a [KnownFailure], results: &[Graded<'a>], corpus: &Corpus) -> Self {
        let mut fit = Self::default();
        if entries.is_empty() {
            return fit;
        }
        let verdicts: HashMap<_, _> = results.iter().map(|graded| (graded.case.id.as_str(), graded)).collect();
        // The cases that each id stands for: itself, and its form as a trace. This spares a scan for each entry.
        let mut forms: HashMap<&str, Vec<&str>> = HashMap::new();
        for case in corpus.cases() {
            forms.entry(&case.id).or_default().push(&case.id);
            if let Some((original, _)) = case.id.split_once('@') {
                forms.entry(original).or_default().push(&case.id);
            }
        }
        let mut fallbacks = Vec::new();
        for entry in entries {
            let id = entry.pattern.to_string();
            let scan = || corpus.cases().iter().map(|case| &*case.id).filter(|id| entry.pattern.matches(id)).collect();
            let matched: Vec<_> = forms.get(id.as_str()).cloned().unwrap_or_else(scan);
            let ran: Vec<_> = matched.iter().filter_map(|id| verdicts.get(id).copied()).collect();
            let named = verdicts.get(id.as_str()).map(|graded| &graded.grade);
            let stale = staleness(matched.len(), &ran, named);
            for graded in ran.into_iter().filter(|graded| graded.failure().is_some()) {
                if graded.case.id == id {
                    fit.covered.insert(&graded.case.id, entry);
                } else {
                    fallbacks.push((stale.is_some(), graded.case.id.as_str(), entry));
                }
            }
            fit.stale.extend(stale.map(|why| (entry, why)));
        }
        // A case's own entry gives the reason; failing that, one that is not stale.
        fallbacks.sort_by_key(|&(stale, ..)| stale);
        for (_, id, entry) in fallbacks {
            fit.covered.entry(id).or_insert(entry);
        }
        fit
    }
}

/// `named` is the verdict of the case whose very id the entry is.
fn staleness(matched: usize, ran: &[&Graded<'_>], named: Option<&Grade>) -> Option<String> {
    if matched == 0 {
        return Some("matches no case".to_owned());
    }
    if named == Some(&Grade::Pass) {
        return Some("passes now".to_owned());
    }
    if ran.len() < matched || ran.iter().any(|graded| graded.failure().is_some()) {
        return None;
    }
    Some(match &ran[ran.len() - 1].grade {
        Grade::Skip(reason) if ran.iter().all(|graded| graded.grade != Grade::Pass) => {
            format!("is skipped now ({reason})")
        }
        _ => "matches no case that fails".to_owned(),
    })
}
