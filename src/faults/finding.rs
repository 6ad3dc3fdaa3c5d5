//! A cause, as reports give it.

use std::fmt;

use serde::Serialize;

/// A likely cause of failures. Displays as the lines that a report prints.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Finding {
    /// The id of the fault, or the name of the trait.
    pub id: String,
    pub cause: String,
    /// The usual fix, or the traits to declare.
    pub fix: String,
    /// The ids of the failures that it explains.
    pub cases: Vec<String>,
    /// How many cases failed in all.
    pub failures: usize,
}

impl Finding {
    pub(super) fn new(id: impl Into<String>, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { id: id.into(), cause: cause.into(), fix: fix.into(), ..Self::default() }
    }

    /// Such as `explains 8 of 9 failures`.
    pub fn share(&self) -> String {
        match self.failures {
            1 => "explains the failure".to_owned(),
            failures => format!("explains {} of {failures} failures", self.cases.len()),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Likely cause: {} ({}).\nFix: {}.", self.cause, self.share(), self.fix)
    }
}
