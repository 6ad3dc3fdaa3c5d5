//! The faults, a file per family. Each form of a fault is a few changes to the one model.
//!
//! A description reads on from "Likely cause: ", and a fix from "Fix: ".

mod capacity;
mod limits;
pub(super) mod parts;
pub(super) mod rare;
mod refill;
mod reporting;
mod sharing;
mod spending;
mod storage;
mod timing;
mod waiting;

use serde::Serialize;

use super::Fault;
use crate::corpus::Case;

/// Faults that go wrong in a like way.
#[derive(Debug, Serialize)]
pub struct Family {
    pub title: &'static str,
    pub faults: &'static [Fault],
}

static FAMILIES: [Family; 9] = [
    Family { title: "Tokens are earned wrongly", faults: refill::FAULTS },
    Family { title: "Time is read or stored wrongly", faults: timing::FAULTS },
    Family { title: "The bucket holds too much or too little", faults: capacity::FAULTS },
    Family { title: "The verdict or the charge is wrong", faults: spending::FAULTS },
    Family { title: "Very large, very small or zero values break it", faults: limits::FAULTS },
    Family { title: "The state expires too soon or too late (TTL)", faults: storage::FAULTS },
    Family { title: "The wait or balance that it reports is wrong", faults: reporting::FAULTS },
    Family { title: "Keys, callers or new settings get in each other's way", faults: sharing::FAULTS },
    Family { title: "Callers that wait are served at the wrong time", faults: waiting::FAULTS },
];

pub fn families() -> &'static [Family] {
    &FAMILIES
}

pub fn all() -> impl Iterator<Item = &'static Fault> + Clone {
    FAMILIES.iter().flat_map(|family| family.faults)
}

pub fn caught_by(case: &Case) -> Vec<&'static Fault> {
    all().filter(|fault| fault.is_caught_by(case)).collect()
}
