//! A range of amounts.

use std::ops::{Add, Sub};

use crate::core::{Number, Tokens};

/// The values from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span<T = f64> {
    pub low: T,
    pub high: T,
}

impl<T: Copy + PartialOrd> Span<T> {
    pub const fn point(value: T) -> Self {
        Self { low: value, high: value }
    }

    /// Whether `value` is in it. NaN is in none.
    pub fn contains(self, value: T) -> bool {
        self.low <= value && value <= self.high
    }

    /// Its value, if it has only one.
    pub fn only(self) -> Option<T> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn map<U>(self, change: impl Fn(T) -> U) -> Span<U> {
        Span { low: change(self.low), high: change(self.high) }
    }
}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> Span<T> {
    pub(super) fn widened(self, margin: T) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }
}

impl Span<Tokens> {
    pub(super) fn less(self, cost: Tokens) -> Self {
        self.map(|balance| balance - cost)
    }

    pub(super) fn capped(self, most: Tokens) -> Self {
        self.map(|balance| balance.min(most))
    }

    /// What a balance in this span lacks for `cost`.
    pub(super) fn short_of(self, cost: Tokens) -> Self {
        Self { low: cost - self.high, high: cost - self.low }
    }
}

impl Span {
    /// For people: the roundest number in it if it is narrow beside the miss, else both ends.
    pub fn describe(self, got: f64) -> String {
        // Noise reaches below 0, and only a debt stays there.
        let low = if self.high >= 0.0 { self.low.max(0.0) } else { self.low };
        let miss = (got - self.high).max(low - got);
        if (self.high - low) * 100.0 <= miss || miss.is_nan() {
            // The noise around a large number spans many round ones.
            let middle = if low == 0.0 { 0.0 } else { low.midpoint(self.high) };
            return if low > 1e9 { Number(middle.round()) } else { roundest(middle, self) }.to_string();
        }
        let end = |value: f64| roundest(value, Self::point(value).widened(miss.min(self.high - low) / 100.0));
        format!("from {} to {}", end(low), end(self.high))
    }
}

/// `value` to the fewest digits that keep it `within`.
fn roundest(value: f64, within: Span) -> Number {
    let mut rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    Number(rounded.find(|&round| within.contains(round)).unwrap_or(value))
}
