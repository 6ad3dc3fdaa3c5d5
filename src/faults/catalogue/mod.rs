//! The faults, a file per family. Each form of a fault is a few changes to the one model.
//!
//! A description reads on from "Likely cause: ", and a fix from "Fix: ".

mod capacity;
mod limits;
pub(super) mod parts;
mod refill;
mod reporting;
mod sharing;
mod spending;
mod storage;
mod timing;
mod waiting;

use super::Fault;
use super::model::Model;
use crate::core::Traits;
use crate::corpus::{Case, Grade, grade};
use crate::grade::Strictness;

static FAMILIES: [&[Fault]; 9] = [
    refill::FAULTS,
    timing::FAULTS,
    capacity::FAULTS,
    spending::FAULTS,
    limits::FAULTS,
    storage::FAULTS,
    reporting::FAULTS,
    sharing::FAULTS,
    waiting::FAULTS,
];

pub fn all() -> impl Iterator<Item = &'static Fault> + Clone {
    FAMILIES.iter().copied().flatten()
}

/// The faults of which some form fails this case, when it reports every output and declares no trait.
pub fn caught_by(case: &Case) -> Vec<&'static Fault> {
    let traits = Traits::default();
    let fails = |model: Model| matches!(grade(case, &model.reply(case), &traits, Strictness::Tolerant), Grade::Fail(_));
    // The models work in doubles, so they say nothing about these.
    all().filter(|fault| !case.is_exact_only() && fault.models(traits).any(fails)).collect()
}
