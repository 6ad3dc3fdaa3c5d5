//! What a log's times were rounded to.

use std::collections::BTreeSet;

use crate::core::Nanos;
use crate::traffic::log::Time;

const SECOND: u64 = 1_000_000_000;
pub(super) const MINUTE: u64 = 60 * SECOND;
/// Fewer times than this may share an odd step, such as a quarter of a second, by chance.
const TELLING: usize = 10;

/// The coarsest step that all the times fall on. It goes by their values, since `12.000` may be whole seconds.
pub(super) fn resolution(times: impl Iterator<Item = Time>) -> Nanos {
    let (mut step, mut distinct) = (MINUTE, BTreeSet::new());
    for time in times {
        // To the microsecond, as a double may have left 0.3 as 0.29999999.
        step = common_step(step, (time.nanos_into_minute() + 500) / 1000 * 1000);
        if distinct.len() < TELLING {
            distinct.insert(time);
        }
    }
    let are_dates = distinct.first().is_some_and(|time| time.seconds > 1_000_000_000);
    Nanos(match distinct.len() {
        TELLING if step == MINUTE && are_dates => MINUTE,
        TELLING => common_step(step, SECOND),
        _ => (0..=9).map(|zeros| 10u64.pow(zeros)).rfind(|power| step % power == 0).unwrap_or(1),
    })
}

fn common_step(step: u64, time: u64) -> u64 {
    match time % step {
        0 => step,
        rest => common_step(rest, step),
    }
}
