//! What the costs of a log mean.

use crate::core::{Exact, Positive};

/// A fraction p/q with a larger p * q is most likely an accident of random digits.
const SIMPLE: u128 = 100_000_000;
const MAX_COMMON_DENOMINATOR: u64 = 1_000_000_000;

/// Reads 0.3333333333333333 as 1/3, as the core does, but only while the log's fractions share a modest denominator.
/// Other costs are their decimals: a sum of ever new fractions grows longer with each row, and would take hours.
pub(super) struct Fractions {
    common_denominator: u64,
}

impl Fractions {
    pub fn new() -> Self {
        Self { common_denominator: 1 }
    }

    pub fn meaning(&mut self, cost: Positive) -> Exact {
        let meaning = Exact::from(cost);
        if cost.get().fract() == 0.0 {
            return meaning;
        }
        let decimal = Exact::decimal(cost.into());
        if meaning == decimal || self.admit(&meaning).is_some() { meaning } else { decimal }
    }

    fn admit(&mut self, fraction: &Exact) -> Option<()> {
        let (_, q) = fraction.to_fraction().filter(|&(p, q)| u128::from(p) * u128::from(q) <= SIMPLE)?;
        let (_, new_factors) = Exact::ratio(self.common_denominator, q).to_fraction()?;
        self.common_denominator =
            Some(self.common_denominator * new_factors).filter(|&common| common <= MAX_COMMON_DENOMINATOR)?;
        Some(())
    }
}
