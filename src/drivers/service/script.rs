//! A case as a real clock can play it.

use crate::core::{Action, Nanos};
use crate::corpus::{Case, Step, Trace};

/// The group of the scenarios that are written for a real clock.
const REAL_CLOCK_GROUP: &str = "service";
/// The scenario that measures the rate, and goes on for as long as there is time.
const STEADY: &str = "service/steady-overload@";
/// Its drain may go on for this many more requests, to measure a capacity that is far above the stated one.
const FURTHER: usize = 200;
const FINEST_STEP: Nanos = Nanos(1_000_000);

#[derive(Clone, Debug)]
pub(super) struct Schedule {
    pub beats: Vec<Beat>,
    /// How many of them must be played. The rest are polls, which go on for as long as there is time.
    pub required: usize,
    pub is_steady: bool,
}

/// The requests that a case makes at one instant, on one key.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beat {
    /// Seconds since the case began.
    pub at: f64,
    pub key: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    InTurn(usize),
    AtOnce(usize),
    /// Requests take time, in which tokens come, so a drain goes on until it is denied. `due` would pass if they took none.
    Drain {
        due: usize,
        most: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unplayable {
    NeedsDate,
    TooFine,
    TooLong,
}

pub(super) fn is_for_real_clock(case: &Case) -> bool {
    case.group() == REAL_CLOCK_GROUP
}

impl Schedule {
    /// The case on a bucket that is full, if it can be played within `seconds`.
    pub fn of(case: &Case, trace: &Trace, seconds: f64) -> Result<Self, Unplayable> {
        let (may_be_cut, trace) = (is_for_real_clock(case), trace.without_filling());
        if !Trace::EPOCHS.contains(&trace.epoch_s) {
            return Err(Unplayable::NeedsDate);
        }
        if !may_be_cut && trace.steps().any(|step| step.at_ns as f64 / 1e9 > seconds) {
            return Err(Unplayable::TooLong);
        }
        if !may_be_cut && trace.runs.iter().any(|run| run.every.0 > 0 && run.every < FINEST_STEP) {
            return Err(Unplayable::TooFine);
        }
        let is_steady = case.id.starts_with(STEADY);
        let mut beats = beats(&trace, if is_steady { FURTHER } else { 0 });
        let last_burst = beats.iter().rposition(|beat| beat.kind != Kind::InTurn(1));
        let required = last_burst.filter(|_| may_be_cut).map_or(beats.len(), |index| index + 1);
        if beats[required - 1].at > seconds {
            return Err(Unplayable::TooLong);
        }
        beats.retain(|beat| beat.at <= seconds);
        Ok(Self { beats, required, is_steady })
    }

    pub fn seconds(&self) -> f64 {
        self.beats.last().map_or(0.0, |beat| beat.at)
    }

    pub fn longest_pause(&self) -> f64 {
        self.beats.windows(2).map(|pair| pair[1].at - pair[0].at).fold(0.0, f64::max)
    }

    /// How many requests it takes on a correct service that answers at once, and how many at most.
    pub fn requests(&self) -> [usize; 2] {
        self.beats.iter().fold([0, 0], |[usual, at_most], beat| match beat.kind {
            Kind::InTurn(count) | Kind::AtOnce(count) => [usual + count, at_most + count],
            Kind::Drain { due, most } => [usual + due + 1, at_most + most],
        })
    }
}

fn beats(trace: &Trace, further: usize) -> Vec<Beat> {
    let played: Vec<_> = trace.play().map(|played| (played.step, played.answer.allowed == Some(true))).collect();
    let mut keys = Vec::new();
    let beat = |steps: &[(Step<'_>, bool)]| {
        let (first, count) = (steps[0].0, steps.len());
        let name = first.key.map(str::to_owned);
        let key = keys.iter().position(|known| *known == name).unwrap_or_else(|| {
            keys.push(name);
            keys.len() - 1
        });
        let kind = match (first.action, steps.iter().filter(|(_, allowed)| *allowed).count()) {
            (Action::Race { callers, .. }, _) => Kind::AtOnce(callers as usize),
            (_, due) if due > 0 && due < count => Kind::Drain { due, most: 2 * count + 2 + further },
            _ => Kind::InTurn(count),
        };
        Beat { at: first.at_ns as f64 / 1e9, key, kind }
    };
    played.chunk_by(|(one, _), (next, _)| one == next && matches!(one.action, Action::Take(_))).map(beat).collect()
}
