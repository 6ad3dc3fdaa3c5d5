//! All that fails a run, other than a case.

use serde::Serialize;

/// One reason why a run fails.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// Its kind.
    pub kind: ProblemKind,
    /// The implementation that it is about, if it is about one.
    pub implementation: Option<String>,
    /// What is wrong, and what to do.
    pub message: String,
    /// The ids of the cases that it is about.
    pub cases: Vec<String>,
}

/// The kinds of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// An implementation could not be started.
    NotChecked,
    /// A golden stores other values than the core gives.
    Drifted,
    /// Too little ran for a pass.
    Gap,
    /// A known failure no longer fails.
    Stale,
    /// Cases in the baseline no longer run.
    NewlySkipped,
    /// Implementations decide a case differently, and a setting forbids that.
    Disagreement,
}

impl Problem {
    pub(super) fn new(kind: ProblemKind, implementation: Option<&str>, message: String) -> Self {
        Self { kind, implementation: implementation.map(str::to_owned), message, cases: Vec::new() }
    }

    pub(super) fn about(self, cases: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { cases: cases.into_iter().map(Into::into).collect(), ..self }
    }
}

impl ProblemKind {
    /// Its name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::NotChecked => "not checked",
            Self::Drifted => "drifted golden",
            Self::Gap => "too little ran",
            Self::Stale => "stale known failure",
            Self::NewlySkipped => "newly skipped",
            Self::Disagreement => "disagreement",
        }
    }
}
