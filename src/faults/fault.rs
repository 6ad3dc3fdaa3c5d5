//! A named way to get a token bucket wrong.

use serde::Serialize;

use super::model::Model;
use super::state::Tweak;
use crate::core::Traits;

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
}
