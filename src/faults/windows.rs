//! Limiters that count requests in a window, and are no token bucket.

use std::collections::VecDeque;

use super::state::{SECOND, State};
use crate::core::{Action, Answer, Verdict};

#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub counting: Counting,
    /// In seconds.
    pub length: fn(&State) -> f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Counting {
    FixedOnTheClock,
    FixedFromCreation,
    FixedFromRequest,
    SlidingLog,
    SlidingCounter,
}

impl Window {
    pub fn all() -> impl Iterator<Item = Self> {
        use Counting::*;
        let lengths: [fn(&State) -> f64; 3] = [State::fill_time, |b| b.fill_time().ceil(), |b| b.period];
        let kinds = [FixedOnTheClock, FixedFromCreation, FixedFromRequest, SlidingLog, SlidingCounter];
        lengths.into_iter().flat_map(move |length| kinds.map(|counting| Self { counting, length }))
    }

    /// Its id, and what it is.
    pub fn name(self) -> (&'static str, &'static str) {
        match self.counting {
            Counting::FixedOnTheClock | Counting::FixedFromCreation => {
                ("fixed-window", "it is a fixed window, not a token bucket: the count is reset at regular times")
            }
            Counting::FixedFromRequest => (
                "fixed-window",
                "it is a fixed window, not a token bucket: all tokens come back at once, a window after its first request",
            ),
            Counting::SlidingLog => (
                "sliding-log",
                "it is a sliding window log, not a token bucket: each token comes back a whole window after it was spent",
            ),
            Counting::SlidingCounter => (
                "sliding-counter",
                "it is a sliding window counter, not a token bucket: the last window's count fades out over the next",
            ),
        }
    }
}

/// What was spent, and when.
#[derive(Clone, Debug, Default)]
pub(super) struct Admissions {
    log: VecDeque<(f64, f64)>,
    spent: f64,
    /// When the present window began, and what the one before it spent.
    began: Option<f64>,
    spent_before: f64,
}

impl Admissions {
    /// Gives the bucket what the window has room for, and nothing to earn.
    pub fn set_balance(&mut self, window: Window, b: &mut State, now: f64) {
        let length = ((window.length)(b) * SECOND).min(1e30);
        let on_the_clock = || now - (b.epoch % length + now) % length;
        let began = match window.counting {
            Counting::FixedOnTheClock | Counting::SlidingCounter => on_the_clock(),
            Counting::FixedFromCreation => now - now % length,
            Counting::FixedFromRequest => self.began.filter(|began| now - began < length).unwrap_or(now),
            Counting::SlidingLog => 0.0,
        };
        let windows_since = (began - self.began.replace(began).unwrap_or(began)) / length;
        if windows_since > 0.5 {
            self.spent_before = if windows_since < 1.5 { self.spent } else { 0.0 };
            self.spent = 0.0;
        }
        while let Some(&(at, spent)) = self.log.front().filter(|_| window.counting == Counting::SlidingLog) {
            if now - at < length {
                break;
            }
            self.spent -= spent;
            self.log.pop_front();
        }
        let fading = if window.counting == Counting::SlidingCounter { 1.0 - (now - began) / length } else { 0.0 };
        (b.tokens, b.stamp) = (b.capacity - self.spent - self.spent_before * fading, now);
    }

    pub fn record(&mut self, b: &State, action: Action, answer: &Answer) {
        let spent = b.cost * f64::from(Verdict::of(answer, Some(action)).map_or(0, Verdict::admitted));
        self.spent += spent;
        self.log.push_back((b.now, spent));
    }
}
