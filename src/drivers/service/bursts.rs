//! A recording as stretches of admissions between denials.

use std::ops::Range;

use crate::corpus::Recording;

#[derive(Clone, Debug)]
pub(super) struct Burst {
    /// Its place in the recording.
    pub steps: Range<usize>,
    pub admitted: usize,
    pub seconds: f64,
    /// The seconds since the denial before it, or `None` for a key's first burst.
    pub pause: Option<f64>,
    /// Whether a denial ended it, and not the end of the case.
    pub was_stopped: bool,
}

/// Those of the first key, for as long as no other is used.
pub(super) fn bursts(recording: &Recording) -> Vec<Burst> {
    let all = &recording.exchanges;
    let exchanges = &all[..all.iter().take_while(|exchange| exchange.key == 0).count()];
    let (mut bursts, mut start) = (Vec::new(), 0);
    for alike in exchanges.chunk_by(|one, next| one.allowed == next.allowed) {
        let (steps, first, last) = (start..start + alike.len(), &alike[0], &alike[alike.len() - 1]);
        if first.allowed {
            bursts.push(Burst {
                admitted: alike.len(),
                seconds: last.at.high.since(first.at.low).0,
                pause: start.checked_sub(1).map(|denial| first.at.high.since(exchanges[denial].at.low).0),
                was_stopped: steps.end < exchanges.len(),
                steps: steps.clone(),
            });
        }
        start = steps.end;
    }
    bursts
}
