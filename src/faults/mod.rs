//! Models of faulty limiters. They measure the corpus's power, and name the bug behind a failure.

mod catalogue;
mod diagnosis;
mod evidence;
mod model;

use serde::Serialize;

pub use diagnosis::{Finding, diagnose};
pub use model::Model;

use self::model::Tweak;
use crate::corpus::Case;
use crate::grade::{Strictness, Verdict, grade};
use crate::protocol::Traits;

/// A named way to get a token bucket wrong.
#[derive(Debug, Serialize)]
pub struct Fault {
    /// Its stable name.
    pub id: &'static str,
    /// What goes wrong.
    pub description: &'static str,
    /// The usual fix.
    pub fix: &'static str,
    /// Public reports of it. Each is a report, not a verdict on a project, and the match is model-labelled.
    pub reports: &'static [&'static str],
    /// The forms that it takes, each as changes to a correct bucket.
    #[serde(skip)]
    forms: &'static [&'static [Tweak]],
}

/// Every fault.
///
/// ```
/// assert!(bucketproof::faults::all().any(|fault| fault.id == "part-tokens-dropped"));
/// ```
pub fn all() -> impl Iterator<Item = &'static Fault> + Clone {
    catalogue::FAMILIES.iter().copied().flatten()
}

impl Fault {
    /// A limiter with these traits for each form of this fault.
    pub fn models(&self, traits: Traits) -> impl Iterator<Item = Model> {
        self.forms.iter().map(move |form| Model::correct(traits).with(form))
    }
}

/// The faults of which some form fails this case, when it reports every output and declares no trait.
pub fn caught_by(case: &Case) -> Vec<&'static Fault> {
    let traits = Traits::default();
    let fails =
        |model: Model| matches!(grade(case, &model.reply(case), &traits, Strictness::Tolerant), Verdict::Fail(_));
    // The models work in doubles, so they say nothing about these.
    all().filter(|fault| !case.is_exact_only() && fault.models(traits).any(fails)).collect()
}
