//! A named way to get a token bucket wrong.

use serde::Serialize;

use super::model::Model;
use super::state::Tweak;
use crate::core::Traits;
use crate::corpus::{Case, Grade, grade};
use crate::grade::Strictness;

#[derive(Debug, Serialize)]
pub struct Fault {
    pub id: &'static str,
    pub description: &'static str,
    pub fix: &'static str,
    /// Public reports of it. Each is a report, not a verdict on a project, and the match is model-labelled.
    pub reports: &'static [&'static str],
    /// The forms that it takes, each as changes to a correct bucket.
    #[serde(skip)]
    pub(super) forms: &'static [&'static [Tweak]],
}

impl Fault {
    /// A limiter with these traits for each form of this fault.
    pub fn models(&self, traits: Traits) -> impl Iterator<Item = Model> {
        self.forms.iter().map(move |form| Model::correct(traits).with(form))
    }

    /// Whether some form of it fails this case, when it reports every output and declares no trait.
    pub fn is_caught_by(&self, case: &Case) -> bool {
        let traits = Traits::default();
        let fails =
            |model: Model| matches!(grade(case, &model.reply(case), &traits, Strictness::Tolerant), Grade::Fail(_));
        // The models work in doubles, so they say nothing about these.
        !case.is_exact_only() && self.models(traits).any(fails)
    }
}
