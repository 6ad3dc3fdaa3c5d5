//! The fast path: rationals in machine integers. Every operation gives `None` where it would overflow.

use std::cmp::Ordering;

/// `numerator / denominator * 10^exponent`, not necessarily in lowest terms.
///
/// Powers of ten stay out of the denominator, so that 17-digit decimals can be added without multiplying theirs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Small {
    pub numerator: u128,
    pub denominator: u64,
    pub exponent: i32,
}

const POWERS_OF_TEN: [u128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// Up to 10^22, a power of ten is exact as a double.
const FLOAT_POWERS_OF_TEN: [f64; 39] = {
    let mut powers = [1.0; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = POWERS_OF_TEN[exponent] as f64;
        exponent += 1;
    }
    powers
};

impl Small {
    #[inline]
    pub const fn new(numerator: u64, denominator: u64, exponent: i32) -> Self {
        Self { numerator: numerator as u128, denominator, exponent }
    }

    #[inline]
    pub fn add(self, other: Self) -> Option<Self> {
        let (left, right) = self.aligned(other)?;
        Some(Self { numerator: left.numerator.checked_add(right)?, ..left })
    }

    #[inline]
    pub fn saturating_sub(self, other: Self) -> Option<Self> {
        let (left, right) = self.aligned(other)?;
        Some(Self { numerator: left.numerator.saturating_sub(right), ..left })
    }

    #[inline]
    pub fn mul(self, other: Self) -> Option<Self> {
        Some(Self {
            numerator: self.numerator.checked_mul(other.numerator)?,
            denominator: self.denominator.checked_mul(other.denominator)?,
            exponent: self.exponent.checked_add(other.exponent)?,
        })
    }

    #[inline]
    pub fn div(self, other: Self) -> Option<Self> {
        let denominator = u64::try_from(other.numerator).ok().filter(|&divisor| divisor != 0)?;
        self.mul(Self::new(other.denominator, denominator, -other.exponent))
    }

    #[inline]
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let exponent = self.exponent.min(other.exponent);
        Some(self.scaled(other.denominator, exponent)?.cmp(&other.scaled(self.denominator, exponent)?))
    }

    /// A double within a few ulps of the value.
    #[inline]
    pub fn approximate(self) -> Option<f64> {
        let numerator = u64::try_from(self.numerator).map_or_else(|_| self.numerator as f64, |narrow| narrow as f64);
        let power = FLOAT_POWERS_OF_TEN.get(self.exponent.unsigned_abs() as usize)?;
        Some(if self.exponent < 0 {
            numerator / (self.denominator as f64 * power)
        } else {
            numerator * power / self.denominator as f64
        })
    }

    /// Whether this is a whole number of millionths under 10^7, which its nearest double is known to mean.
    #[inline]
    pub fn is_short_decimal(self) -> bool {
        self.denominator == 1
            && (-6..=0).contains(&self.exponent)
            && self.numerator < POWERS_OF_TEN[(7 - self.exponent) as usize]
    }

    /// This number, and the numerator of `other`, over one denominator and exponent.
    #[inline]
    fn aligned(self, other: Self) -> Option<(Self, u128)> {
        // The least common denominator keeps a long trace from outgrowing the fast path.
        let (left_factor, right_factor) = match (self.denominator, other.denominator) {
            (left, right) if left == right => (1, 1),
            (left, right) if left == 1 || right == 1 => (right, left),
            (left, right) if left % right == 0 => (1, left / right),
            (left, right) => (right, left),
        };
        let exponent = self.exponent.min(other.exponent);
        let left = Self {
            numerator: self.scaled(left_factor, exponent)?,
            denominator: self.denominator.checked_mul(left_factor)?,
            exponent,
        };
        Some((left, other.scaled(right_factor, exponent)?))
    }

    #[inline]
    fn scaled(self, factor: u64, exponent: i32) -> Option<u128> {
        let power = POWERS_OF_TEN.get(self.exponent.abs_diff(exponent) as usize)?;
        self.numerator.checked_mul(*power)?.checked_mul(factor.into())
    }
}
