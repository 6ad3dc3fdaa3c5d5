//! The conditions that a single request can meet.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::collections::BTreeSet;

use super::Table;
use super::moment::Moment;
use crate::core::{Exact, Input, NonNegative};

const BUCKETS: [&str; 12] = [
    "Empty, and no time passes",
    "Part full, and no time passes",
    "Full already",
    "Starts above capacity",
    "Refills part way from empty",
    "Refills part way from part full",
    "Refills to exactly capacity",
    "Refills past capacity",
    "Frozen and empty",
    "Frozen and part full",
    "Frozen and full",
    "Frozen above capacity",
];

const REQUESTS: [&str; 5] = [
    "Below the balance",
    "Exactly the balance",
    "Above it, below capacity",
    "Above it, exactly capacity",
    "Above capacity",
];

/// The one row of [`BUCKETS`] and column of [`REQUESTS`] that a request falls in.
pub(super) fn cell(Moment { capacity, rate, tokens, elapsed, cost, available, .. }: &Moment) -> (usize, usize) {
    let level = match tokens.cmp(capacity) {
        Less => usize::from(!tokens.is_zero()),
        Equal => 2,
        Greater => 3,
    };
    let row = if rate.is_zero() {
        8 + level
    } else if elapsed.is_zero() || tokens >= capacity {
        level
    } else {
        match (elapsed * rate).cmp(&capacity.saturating_sub(tokens)) {
            Less => 4 + level,
            Equal => 6,
            Greater => 7,
        }
    };
    let column = match (cost.cmp(available), cost.cmp(capacity)) {
        (Less, _) => 0,
        (Equal, _) => 1,
        (_, Less) => 2,
        (_, Equal) => 3,
        (_, Greater) => 4,
    };
    (row, column)
}

/// An empty grid for step cases and one for traces. What can happen is found by trying every small bucket.
pub(super) fn grids() -> [Table; 2] {
    let grid = |about, most_tokens: u8| {
        let mut possible = BTreeSet::new();
        for tokens in (0..=most_tokens).map(f64::from) {
            for (rate, elapsed) in [(0.0, 0.0), (1.0, 0.0), (1.0, 2.0), (1.0, 4.0), (1.0, 5.0)] {
                let inputs = (1..=9).flat_map(|halves| Input::new(4.0, rate, tokens, elapsed, f64::from(halves) / 2.0));
                possible.extend(inputs.map(|input| cell(&input.into())));
            }
        }
        Table::new(about, &BUCKETS, &REQUESTS, |row, column| possible.contains(&(row, column)))
    };
    let note = "The bucket, by the size of the request. Each request falls in exactly one cell. \
                Cases that bind only exact arithmetic are not counted.";
    [
        grid(("Single steps", note), 5),
        grid(
            (
                "Steps of traces",
                "The same, for limiters that only take timed requests. Callers that wait are counted below.",
            ),
            4,
        ),
    ]
}

type Condition = (&'static str, fn(&Moment) -> bool);

const fn whole(number: u64) -> Exact {
    Exact::ratio(number, 1)
}

const NUMBERS: [Condition; 18] = [
    ("A fractional cost", |at| is_fractional(&at.cost)),
    ("A fractional capacity", |at| is_fractional(&at.capacity)),
    ("A capacity below 1", |at| at.capacity < whole(1)),
    ("A capacity above 2^32", |at| at.capacity > whole(1 << 32)),
    ("A capacity above 2^53", |at| at.capacity > whole(1 << 53)),
    ("A rate that no decimal holds, such as 1/60", |at| is_recurring(&at.rate)),
    ("A rate of one an hour or less", |at| !at.rate.is_zero() && at.rate <= Exact::ratio(1, 3600)),
    ("A rate above one a millisecond", |at| at.rate > whole(1000)),
    ("Less than one token earned", |at| {
        !at.elapsed.is_zero() && !at.rate.is_zero() && &at.elapsed * &at.rate < whole(1)
    }),
    ("Denied by a thousandth of the cost or less", |at| is_just_below(&at.available, &at.cost)),
    ("Allowed by a thousandth of the balance or less", |at| is_just_below(&at.cost, &at.available)),
    ("A tie that plain doubles deny", is_lost_tie),
    ("Less than a millisecond passes", |at| !at.elapsed.is_zero() && at.elapsed < Exact::ratio(1, 1000)),
    ("More than 2^32 milliseconds pass", |at| at.elapsed > Exact::ratio(1 << 32, 1000)),
    ("A wait below a millisecond", |at| !at.wait.is_zero() && at.wait < Exact::ratio(1, 1000)),
    ("A wait of a day or more", |at| at.wait >= whole(86_400)),
    ("A refill or wait beyond the largest double", |at| overflows(&at.wait) || overflows(&(&at.elapsed * &at.rate))),
    ("A subnormal cost or wait", |at| at.wait.up().is_subnormal() || at.cost.down().is_subnormal()),
];

pub(super) fn numbers() -> Table {
    let about = ("Awkward numbers", "Where integer types, floats and coarse clocks go wrong.");
    Table::new(about, &NUMBERS.map(|(label, _)| label), &["Single steps", "Traces"], |_, _| true)
}

pub(super) fn numbers_met(moments: &[Moment]) -> impl Iterator<Item = usize> {
    (0..NUMBERS.len()).filter(|&row| moments.iter().any(NUMBERS[row].1))
}

fn is_fractional(value: &Exact) -> bool {
    value.down().fract() != 0.0
}

fn is_recurring(value: &Exact) -> bool {
    // A decimal's denominator is a power of 2 times a power of 5, and 5^27 is the largest of those in 64 bits.
    let is_decimal = |denominator: u64| 5u64.pow(27).is_multiple_of(denominator >> denominator.trailing_zeros());
    value.to_fraction().is_some_and(|(_, denominator)| !is_decimal(denominator))
}

fn overflows(value: &Exact) -> bool {
    NonNegative::new(f64::MAX).is_some_and(|largest| *value > largest.into())
}

fn is_just_below(value: &Exact, limit: &Exact) -> bool {
    value < limit && &limit.saturating_sub(value) * &whole(1000) <= *limit
}

fn is_lost_tie(at: &Moment) -> bool {
    at.available == at.cost && at.tokens.down() + at.elapsed.down() * at.rate.down() < at.cost.down()
}
