//! Models of faulty limiters, and the diagnosis that they make possible.

use std::fmt;

use serde::Serialize;

use crate::check::Graded;
use crate::corpus::Case;
use crate::grade::Strictness;
use crate::protocol::Hello;

/// A named way to get a token bucket wrong.
#[derive(Debug, Serialize)]
pub struct Fault {
    /// Its stable name.
    pub id: &'static str,
    /// What goes wrong.
    pub description: &'static str,
    /// The usual fix.
    pub fix: &'static str,
    /// Public reports of it.
    pub reports: &'static [&'static str],
}

/// Every fault.
pub static CATALOGUE: &[Fault] = &[];

/// The faults that fail this case when they report every output.
pub fn caught_by(_case: &Case) -> Vec<&'static Fault> {
    Vec::new()
}

/// A likely cause of failures. Displays as the lines that a report prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The id of the fault, or the name of the trait.
    pub id: String,
    /// What goes wrong.
    pub cause: String,
    /// The usual fix, or the trait to declare.
    pub fix: String,
    /// The ids of the failures that it explains.
    pub cases: Vec<String>,
    /// How many cases failed in all.
    pub failures: usize,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cause, fix, cases, failures, .. } = self;
        write!(f, "Likely cause: {cause} (explains {} of {failures} failures).\nFix: {fix}", cases.len())
    }
}

/// The likely causes of the failures among `results`.
pub fn diagnose(_hello: &Hello, _results: &[Graded<'_>], _strictness: Strictness) -> Vec<Finding> {
    Vec::new()
}
