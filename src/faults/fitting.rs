//! Finding the number with which a distortion gives the implementation's answers.

use std::ops::RangeInclusive;

use super::distortion::Search;
use super::evidence::{Exhibit, Parting};
use super::model::Model;
use super::numbers::{round_between, to_digits};
use crate::core::Traits;

/// A search ends when this many more cases have gone against it than for it.
const MISSES_ALLOWED: usize = 2;

pub(super) struct Fitting<'a> {
    pub model: &'a dyn Fn(f64) -> Model,
    /// Failures first.
    pub exhibits: &'a [&'a Exhibit<'a>],
    pub declared: &'a Traits,
}

/// What is known of the number so far.
#[derive(Clone, Copy)]
struct Bracket {
    low: f64,
    high: f64,
    guess: f64,
}

impl Fitting<'_> {
    /// The number that suits the most cases, if any suits a failure.
    pub fn best(&self, search: &Search) -> Option<f64> {
        let found: Vec<_> = match search {
            Search::Within(range) => [true, false].into_iter().filter_map(|rises| self.narrow(range, rises)).collect(),
            Search::Among(numbers) => {
                numbers.iter().filter_map(|&number| Some((self.suited(number)?, number))).collect()
            }
        };
        found.into_iter().rev().max_by_key(|&(suited, _)| suited).map(|(_, number)| number)
    }

    fn suited(&self, number: f64) -> Option<usize> {
        let model = (self.model)(number);
        self.tally(|exhibit| exhibit.objection(&model, self.declared).is_none())
    }

    /// How many cases `suits` holds for. `None` if it holds for no failure, or the misses soon outnumber them.
    fn tally<'e>(&'e self, mut suits: impl FnMut(&'e Exhibit<'e>) -> bool) -> Option<usize> {
        let (mut hits, mut misses) = (0, 0);
        for exhibit in self.exhibits {
            if misses > hits + MISSES_ALLOWED || (hits == 0 && exhibit.failure.is_none()) {
                return None;
            }
            *(if suits(exhibit) { &mut hits } else { &mut misses }) += 1;
        }
        (hits > 0).then_some(hits)
    }

    /// Each case that objects to the guess says on which side of it the number lies. One that no number can suit,
    /// beside those before it, is passed over. `rises` is whether a larger number means more tokens.
    fn narrow(&self, range: &RangeInclusive<f64>, rises: bool) -> Option<(usize, f64)> {
        let (low, high) = (*range.start(), *range.end());
        let mut bracket = Bracket { low, high, guess: round_between(low, high)? };
        let (mut model, mut suited) = ((self.model)(bracket.guess), Vec::new());
        let hits = self.tally(|exhibit| {
            suited.push(exhibit);
            if exhibit.objection(&model, self.declared).is_some() {
                let Some(narrower) = self.settle(bracket, &mut suited, rises) else {
                    suited.retain(|&other| !std::ptr::eq(other, exhibit));
                    return false;
                };
                (bracket, model) = (narrower, (self.model)(narrower.guess));
            }
            true
        })?;
        let rounder = (1..9).map(|digits| to_digits(bracket.guess, digits)).take_while(|&round| round != bracket.guess);
        let mut rounder = rounder.filter(|round| (bracket.low..=bracket.high).contains(round));
        let roundest = rounder.find(|&number| self.objection(number, &mut suited).is_none());
        Some((hits, roundest.unwrap_or(bracket.guess)))
    }

    /// Halves the bracket until its guess suits all of `exhibits`, of which the last is new.
    fn settle(&self, mut bracket: Bracket, exhibits: &mut [&Exhibit<'_>], rises: bool) -> Option<Bracket> {
        let is_too_high = |number: f64, exhibits: &mut [&Exhibit<'_>]| {
            self.objection(number, exhibits).map(|parting| parting.is_generous == rises)
        };
        // Most distortions are not the bug, and the new case then objects in the same way at the far end.
        let newest = &mut [*exhibits.last()?];
        let side = is_too_high(bracket.guess, newest)?;
        if is_too_high(if side { bracket.low } else { bracket.high }, newest) == Some(side) {
            return None;
        }
        while let Some(too_high) = is_too_high(bracket.guess, exhibits) {
            *(if too_high { &mut bracket.high } else { &mut bracket.low }) = bracket.guess;
            bracket.guess = round_between(bracket.low, bracket.high)?;
        }
        Some(bracket)
    }

    /// Asks from the last to the first. One that objects moves to the end, since it is likely to object again.
    fn objection(&self, number: f64, exhibits: &mut [&Exhibit<'_>]) -> Option<Parting> {
        let model = (self.model)(number);
        let objection =
            |(index, exhibit): (usize, &&Exhibit<'_>)| Some((index, exhibit.objection(&model, self.declared)?));
        let (index, parting) = exhibits.iter().enumerate().rev().find_map(objection)?;
        exhibits[index..].rotate_left(1);
        Some(parting)
    }
}
