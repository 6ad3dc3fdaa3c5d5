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
    #[inline(always)]
    pub const fn new(numerator: u64, denominator: u64, exponent: i32) -> Self {
        Self { numerator: numerator as u128, denominator, exponent }
    }

    #[inline(always)]
    pub fn add(self, other: Self) -> Option<Self> {
        let (left, right) = self.aligned(other)?;
        Some(Self { numerator: left.numerator.checked_add(right)?, ..left })
    }

    #[inline(always)]
    pub fn saturating_sub(self, other: Self) -> Option<Self> {
        let (left, right) = self.aligned(other)?;
        Some(Self { numerator: left.numerator.saturating_sub(right), ..left })
    }

    #[inline(always)]
    pub fn mul(self, other: Self) -> Option<Self> {
        Some(Self {
            numerator: product(self.numerator, other.numerator)?,
            denominator: self.denominator.checked_mul(other.denominator)?,
            exponent: self.exponent.checked_add(other.exponent)?,
        })
    }

    #[inline(always)]
    pub fn div(self, other: Self) -> Option<Self> {
        let denominator = u64::try_from(other.numerator).ok().filter(|&divisor| divisor != 0)?;
        self.mul(Self::new(other.denominator, denominator, -other.exponent))
    }

    #[inline(always)]
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let (left, right) = self.at_one_exponent(other)?;
        if self.denominator == other.denominator {
            return Some(left.cmp(&right));
        }
        Some(product(left, other.denominator.into())?.cmp(&product(right, self.denominator.into())?))
    }

    /// A double within a few ulps of the value.
    #[inline(always)]
    pub fn approximate(self) -> Option<f64> {
        // By halves, since converting a u128 is a slow library call.
        let numerator = (self.numerator >> 64) as u64 as f64 * 2f64.powi(64) + self.numerator as u64 as f64;
        let power = FLOAT_POWERS_OF_TEN.get(self.exponent.unsigned_abs() as usize)?;
        Some(if self.exponent < 0 {
            numerator / (self.denominator as f64 * power)
        } else {
            numerator * power / self.denominator as f64
        })
    }

    /// Whether this is a whole number of millionths under 10^7, which its nearest double is known to mean.
    #[inline(always)]
    pub fn is_short_decimal(self) -> bool {
        self.denominator == 1
            && (-6..=0).contains(&self.exponent)
            && self.numerator < POWERS_OF_TEN[(7 - self.exponent) as usize]
    }

    /// This number, and the numerator of `other`, over one denominator and exponent.
    #[inline(always)]
    fn aligned(self, other: Self) -> Option<(Self, u128)> {
        let (numerator, right) = self.at_one_exponent(other)?;
        let left = Self { numerator, denominator: self.denominator, exponent: self.exponent.min(other.exponent) };
        // Keeping a denominator that already holds the other stops a long trace from outgrowing the fast path.
        let (left_factor, right_factor) = match (self.denominator, other.denominator) {
            (mine, theirs) if mine == theirs => return Some((left, right)),
            (mine, theirs) if mine % theirs == 0 => (1, mine / theirs),
            (mine, theirs) => (theirs, mine),
        };
        Some((left.mul(Self::new(left_factor, left_factor, 0))?, product(right, right_factor.into())?))
    }

    /// Both numerators, at the lesser exponent.
    #[inline(always)]
    fn at_one_exponent(self, other: Self) -> Option<(u128, u128)> {
        let power = || POWERS_OF_TEN.get(self.exponent.abs_diff(other.exponent) as usize).copied();
        Some(match self.exponent.cmp(&other.exponent) {
            Ordering::Equal => (self.numerator, other.numerator),
            Ordering::Less => (self.numerator, product(other.numerator, power()?)?),
            Ordering::Greater => (product(self.numerator, power()?)?, other.numerator),
        })
    }
}

/// Most factors fit 64 bits, and then one instruction does.
#[inline(always)]
fn product(left: u128, right: u128) -> Option<u128> {
    match (u64::try_from(left), u64::try_from(right)) {
        (Ok(left), Ok(right)) => Some(u128::from(left) * u128::from(right)),
        _ => left.checked_mul(right),
    }
}
