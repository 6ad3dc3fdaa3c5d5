//! Changes that several faults share.

use crate::faults::state::{Stage, Tweak};

/// No fault by itself: many limiters write only when they admit. It changes how other faults show.
pub const DENIALS_STORE_NOTHING: Tweak = (Stage::Charge, |b| {
    if !b.allowed {
        b.discard()
    }
});

/// With refill by ticks, this loses the part of a tick that has gone by.
pub const STAMP_MOVES_TO_NOW: Tweak = (Stage::Elapse, |b| b.next_stamp = b.now.max(b.stamp));

/// The balance stops at 0.
pub const NO_DEBT: Tweak = (Stage::Charge, |b| (b.left, b.remaining) = (b.left.max(0.0), b.remaining.max(0.0)));
