//! All that fails a run, other than a case.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub implementation: Option<String>,
    pub message: String,
    pub cases: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// An implementation could not be started.
    NotChecked,
    /// A golden stores other values than the core gives.
    Drifted,
    Gap,
    /// A known failure no longer fails.
    Stale,
    /// Cases in the baseline no longer run.
    NewlySkipped,
    /// Less is graded than when the baseline was written.
    Loosened,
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
    pub fn label(self) -> &'static str {
        match self {
            Self::NotChecked => "not checked",
            Self::Drifted => "drifted golden",
            Self::Gap => "too little ran",
            Self::Stale => "stale known failure",
            Self::NewlySkipped => "newly skipped",
            Self::Loosened => "less is graded",
            Self::Disagreement => "disagreement",
        }
    }
}
