//! Which cases fit the time and the number of requests, and when each begins.

use super::options::ServiceOptions;
use super::script::{Schedule, Unplayable, is_for_real_clock};
use crate::core::Quota;
use crate::corpus::Case;

/// Cases are planned into this part of the time, since requests take some too.
const PLANNED_SHARE: f64 = 0.8;
/// Cases that run side by side begin this part of the time apart, so that their first bursts do not slow each other.
const STAGGER: f64 = 1.0 / 150.0;
/// In turn, this part of the time is kept for measuring the rate.
const STEADY_SHARE: f64 = 0.25;
/// The scenarios for a fake clock are added only while all cases come to this many requests for each second of the time.
const ENOUGH_PER_SECOND: f64 = 35.0;
const REPEATS: usize = 4;

/// A case that will be played.
#[derive(Clone, Debug)]
pub(super) struct Lane {
    /// Its place among the cases.
    pub index: usize,
    pub script: Schedule,
    /// The seconds before its first request: from the start of the run or, in turn, from the end of the case before.
    pub rest: f64,
    /// How many more times it may be played, while it is undecided.
    pub repeats: usize,
    /// Whether the verdict can do without it.
    pub is_extra: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LeftOut {
    Unplayable(Unplayable),
    TooIdle,
    TooManyRequests,
    Spared,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub lanes: Vec<Lane>,
    pub left_out: Vec<(usize, LeftOut)>,
    /// As [`Schedule::requests`].
    pub requests: [usize; 2],
    /// How many more may be sent in playing cases again.
    pub spare_requests: usize,
}

impl LeftOut {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Unplayable(Unplayable::NeedsDate) => "it needs a clock that is set to a date",
            Self::Unplayable(Unplayable::TooFine) => "its steps are under a millisecond apart",
            Self::Unplayable(Unplayable::TooLong) => "it does not fit the time (see --time)",
            Self::TooIdle => "it pauses for longer than --max-idle",
            Self::TooManyRequests => "it might send more than --max-requests",
            Self::Spared => "left out to spare the service (--only runs it)",
        }
    }
}

/// The seconds that cases may be planned into.
pub(super) fn planned_seconds(options: &ServiceOptions) -> f64 {
    options.time.as_secs_f64() * PLANNED_SHARE
}

/// The rest that fills a bucket, even one that is a token larger and 10% slower.
pub(super) fn seconds_to_fill(quota: Quota) -> f64 {
    (1.1 * quota.capacity.get() + 2.0) / quota.refill_rate.per_second()
}

/// A `--time` within which the rate can be measured and, with no key, a full bucket be drained.
pub(super) fn seconds_needed(quota: Quota, has_key: bool) -> f64 {
    let token = 1.0 / quota.refill_rate.per_second();
    let planned = if has_key { 1.2 * token } else { (seconds_to_fill(quota) + 4.0 * token) / (1.0 - STEADY_SHARE) };
    (planned / PLANNED_SHARE).ceil()
}

impl Plan {
    pub fn of(cases: &[&Case], quota: Quota, options: &ServiceOptions) -> Self {
        let mut cases: Vec<_> = cases.iter().enumerate().collect();
        cases.sort_by_key(|(_, case)| !is_for_real_clock(case));
        let (seconds, mut plan) = (planned_seconds(options), Self::default());
        let mut time_left = seconds;
        for (index, case) in cases {
            let Some(trace) = case.trace() else { continue };
            let script = Schedule::of(case, trace, seconds).map_err(LeftOut::Unplayable);
            let lane = script.and_then(|script| {
                plan.check_limits(case, &script, options)?;
                let (rest, takes) = match (options.has_key(), script.is_steady) {
                    (true, _) => ((plan.lanes.len() as f64 * STAGGER * seconds).min(seconds - script.seconds()), 0.0),
                    (false, true) => (0.0, script.seconds().min(seconds * STEADY_SHARE)),
                    (false, false) => (seconds_to_fill(quota), seconds_to_fill(quota) + script.seconds()),
                };
                if takes > time_left {
                    return Err(LeftOut::Unplayable(Unplayable::TooLong));
                }
                time_left -= takes;
                let may_repeat = options.has_key() && is_for_real_clock(case) && script.seconds() < seconds / 2.0;
                Ok(Lane {
                    index,
                    script,
                    rest,
                    repeats: if may_repeat { REPEATS } else { 0 },
                    is_extra: plan.is_extra(case),
                })
            });
            match lane {
                Ok(lane) => plan.add(lane),
                Err(why) => plan.left_out.push((index, why)),
            }
        }
        if let Some(steady) = plan.lanes.iter_mut().find(|lane| lane.script.is_steady && !options.has_key()) {
            steady.script.beats.retain(|beat| beat.at <= seconds * STEADY_SHARE + time_left);
            // Only the next case shows the capacity, so it must not be the one that runs out of time.
            if let [first, second, ..] = &mut plan.lanes[..] {
                std::mem::swap(first, second);
            }
        }
        let wanted: usize = plan.lanes.iter().map(|lane| lane.repeats * lane.script.requests()[1]).sum();
        plan.spare_requests = wanted.min(options.max_requests.saturating_sub(plan.requests[1] + 1));
        plan
    }

    fn check_limits(&self, case: &Case, script: &Schedule, options: &ServiceOptions) -> Result<(), LeftOut> {
        let ([usual, at_most], [usual_so_far, at_most_so_far]) = (script.requests(), self.requests);
        if options.max_idle.is_some_and(|longest| script.longest_pause() > longest.as_secs_f64()) {
            Err(LeftOut::TooIdle)
        } else if at_most_so_far + at_most >= options.max_requests {
            Err(LeftOut::TooManyRequests)
        } else if self.is_extra(case) && (usual_so_far + usual) as f64 > ENOUGH_PER_SECOND * options.time.as_secs_f64()
        {
            Err(LeftOut::Spared)
        } else {
            Ok(())
        }
    }

    fn is_extra(&self, case: &Case) -> bool {
        !is_for_real_clock(case) && !self.lanes.is_empty()
    }

    fn add(&mut self, lane: Lane) {
        let [usual, at_most] = lane.script.requests();
        self.requests = [self.requests[0] + usual, self.requests[1] + at_most];
        self.lanes.push(lane);
    }
}
