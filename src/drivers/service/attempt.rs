//! One playing of a case, and whether it showed anything.

use std::time::Duration;

use super::measure::is_telling;
use super::plan::Lane;
use super::play::PlayedCase;
use crate::core::{Quota, Tokens};
use crate::corpus::{Exchange, Recording, Reply};
use crate::grade::Start;

const TOO_SLOW: &str = "undecided: the service was too slow to play it as written (see --time)";
const TOO_LOOSE: &str = "undecided: its timing was too loose to tell one token";

pub(super) struct CaseAttempt {
    /// Its case's place among the cases.
    pub index: usize,
    pub recording: Recording,
    /// Why it neither passed nor failed, if so.
    pub undecided: Option<&'static str>,
}

/// What every recording of a run is held to.
#[derive(Clone, Copy)]
pub(super) struct Standard {
    pub quota: Quota,
    pub start: Start,
    pub max_idle: Option<Duration>,
}

impl Standard {
    pub fn judge(
        self,
        lane: &Lane,
        PlayedCase { mut exchanges, mut is_whole }: PlayedCase,
        is_nginx: bool,
    ) -> CaseAttempt {
        if let Some(step) = self.max_idle.and_then(|longest| first_after_pause(&exchanges, longest)) {
            exchanges.truncate(step);
            is_whole &= lane.script.is_steady;
        }
        let recording = Recording { start: self.start, most_lost: self.most_lost(is_nginx), exchanges };
        let undecided = match recording.first_wrong(self.quota) {
            None if !is_whole => Some(TOO_SLOW),
            None if !is_telling(&recording, self.quota) => Some(TOO_LOOSE),
            _ => None,
        };
        CaseAttempt { index: lane.index, recording, undecided }
    }

    /// nginx keeps thousandths of a request. That is exact at a whole number a second, and its only other rates are
    /// whole numbers a minute. A service that does not call itself nginx gets no more than half a token for it.
    fn most_lost(self, is_nginx: bool) -> Tokens {
        let rate = self.quota.refill_rate;
        let is_whole_in = |seconds: u64| (rate.tokens() * seconds).is_multiple_of(rate.period_s());
        Tokens(match (is_nginx, is_whole_in(60) && !is_whole_in(1)) {
            (true, true) => f64::INFINITY,
            (false, false) => 0.0,
            _ => 0.5,
        })
    }
}

impl CaseAttempt {
    pub fn reply(&self) -> Reply {
        self.undecided.map_or_else(|| Reply::Recorded(self.recording.clone()), |why| Reply::Unsupported(why.to_owned()))
    }
}

/// A stall makes pauses that the case did not plan.
fn first_after_pause(exchanges: &[Exchange], longest: Duration) -> Option<usize> {
    (0..exchanges.len()).find(|&step| {
        let Exchange { key, at, .. } = exchanges[step];
        let before = exchanges[..step].iter().rfind(|earlier| earlier.key == key);
        before.is_some_and(|before| at.high.since(before.at.low).0 > longest.as_secs_f64())
    })
}
