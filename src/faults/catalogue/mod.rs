//! The faults, a file per family. Each form of a fault is a few changes to the one model.
//!
//! A description reads on from "Likely cause: ", and a fix from "Fix: ".

mod capacity;
mod limits;
mod refill;
mod reporting;
mod sharing;
mod spending;
mod storage;
mod timing;

use super::Fault;
use super::model::{Stage, Tweak};

pub(super) static FAMILIES: [&[Fault]; 8] = [
    refill::FAULTS,
    timing::FAULTS,
    capacity::FAULTS,
    spending::FAULTS,
    limits::FAULTS,
    storage::FAULTS,
    reporting::FAULTS,
    sharing::FAULTS,
];

/// No fault by itself: many limiters write only when they admit. It changes how other faults show.
pub(super) const DENIALS_STORE_NOTHING: Tweak = (Stage::Charge, |b| {
    if !b.allowed {
        b.discard()
    }
});
/// With refill by ticks, this loses the part of a tick that has gone by.
const STAMP_MOVES_TO_NOW: Tweak = (Stage::Elapse, |b| b.next_stamp = b.now.max(b.stamp));
/// The balance stops at 0.
const NO_DEBT: Tweak = (Stage::Charge, |b| (b.left, b.remaining) = (b.left.max(0.0), b.remaining.max(0.0)));
