//! Exact numbers, and the way between them and doubles.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul};

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::input::NonNegative;
use super::meaning::{meaning, shortest_decimal};
use super::small::Small;

/// A rational number that is not negative: in machine integers while it fits, in big ones after.
#[derive(Clone, Debug)]
pub struct Exact(Repr);

#[derive(Clone, Debug)]
enum Repr {
    Small(Small),
    Big(Box<RBig>),
}

impl Exact {
    pub const ZERO: Self = Self::ratio(0, 1);

    /// `numerator / denominator`.
    ///
    /// # Panics
    /// If `denominator` is 0.
    pub const fn ratio(numerator: u64, denominator: u64) -> Self {
        assert!(denominator != 0, "a fraction needs a denominator");
        Self(Repr::Small(Small::new(numerator, denominator, 0)))
    }

    /// That many nanoseconds, in seconds.
    pub const fn from_nanos(nanos: u64) -> Self {
        Self(Repr::Small(Small::new(nanos, 1, -9)))
    }

    /// The shortest decimal of a double, even where the double [means](Self::from) a fraction such as 1/3.
    pub fn decimal(double: NonNegative) -> Self {
        Self(Repr::Small(shortest_decimal(double.get())))
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        match &self.0 {
            Repr::Small(small) => small.numerator == 0,
            Repr::Big(big) => big.is_zero(),
        }
    }

    /// `self - other`, or zero if that would be negative.
    #[inline(always)]
    pub fn saturating_sub(&self, other: &Self) -> Self {
        self.combine(other, Small::saturating_sub, |left, right| (left - right).max(RBig::ZERO))
    }

    /// Numerator and denominator in lowest terms, if both fit.
    pub fn to_fraction(&self) -> Option<(u64, u64)> {
        let (numerator, denominator) = self.to_big().into_parts();
        Some((numerator.try_into().ok()?, denominator.try_into().ok()?))
    }

    /// The number of nanoseconds in this many seconds, if it is whole and fits.
    pub fn to_nanos(&self) -> Option<u64> {
        if let Repr::Small(Small { numerator, denominator: 1, exponent: exponent @ -9..=0 }) = self.0 {
            return u64::try_from(numerator).ok()?.checked_mul(10u64.pow((exponent + 9) as u32));
        }
        let (nanos, denominator) = (self / &Self::from_nanos(1)).to_fraction()?;
        (denominator == 1).then_some(nanos)
    }

    /// The largest double that means at most this.
    pub fn down(&self) -> f64 {
        self.round_down().0
    }

    /// The smallest double that means at least this, or the largest finite one.
    pub fn up(&self) -> f64 {
        self.round_up().0
    }

    /// [`down`](Self::down), with its meaning.
    #[inline(always)]
    pub(super) fn round_down(&self) -> (f64, Self) {
        self.round(Ordering::Less)
    }

    /// [`up`](Self::up), with its meaning.
    #[inline(always)]
    pub(super) fn round_up(&self) -> (f64, Self) {
        self.round(Ordering::Greater)
    }

    /// The closest double whose meaning equals this or lies on `side` of it. Meanings rise with doubles, so a short
    /// walk from a good guess finds it.
    #[inline(always)]
    fn round(&self, side: Ordering) -> (f64, Self) {
        let guess = match &self.0 {
            Repr::Small(small) => small.approximate(),
            Repr::Big(_) => None,
        };
        let guess = guess.unwrap_or_else(|| self.to_big().to_f64().value().min(f64::MAX));
        if matches!(self.0, Repr::Small(small) if small.is_short_decimal()) {
            return (guess, self.clone());
        }
        let meaning = Self::meaning(guess);
        match meaning.cmp(self) {
            Ordering::Equal => (guess, meaning),
            started => self.walk((guess, meaning), started, side),
        }
    }

    /// Steps from `here`, which is on the `started` side of this, until the meanings reach or cross it.
    fn walk(&self, mut here: (f64, Self), started: Ordering, side: Ordering) -> (f64, Self) {
        loop {
            let double = if started == Ordering::Less { here.0.next_up() } else { here.0.next_down() };
            if double.is_infinite() {
                return here;
            }
            let next = (double, Self::meaning(double));
            match next.1.cmp(self) {
                now if now == started => here = next,
                now if now == Ordering::Equal || now == side => return next,
                _ => return here,
            }
        }
    }

    #[inline(always)]
    fn meaning(double: f64) -> Self {
        Self(Repr::Small(meaning(double)))
    }

    #[inline(always)]
    fn combine(
        &self,
        other: &Self,
        fast: impl Fn(Small, Small) -> Option<Small>,
        slow: fn(RBig, RBig) -> RBig,
    ) -> Self {
        if let (Repr::Small(left), Repr::Small(right)) = (&self.0, &other.0)
            && let Some(small) = fast(*left, *right)
        {
            return Self(Repr::Small(small));
        }
        self.combine_slowly(other, slow)
    }

    #[cold]
    #[inline(never)]
    fn combine_slowly(&self, other: &Self, slow: fn(RBig, RBig) -> RBig) -> Self {
        Self::from_big(slow(self.to_big(), other.to_big()))
    }

    #[cold]
    fn to_big(&self) -> RBig {
        match &self.0 {
            Repr::Big(big) => (**big).clone(),
            Repr::Small(small) => {
                let power = |exponent: i32| UBig::from(10u8).pow(exponent.max(0) as usize);
                RBig::from_parts(
                    IBig::from(small.numerator) * power(small.exponent),
                    UBig::from(small.denominator) * power(-small.exponent),
                )
            }
        }
    }

    #[cold]
    fn from_big(big: RBig) -> Self {
        match (big.numerator().try_into(), big.denominator().try_into()) {
            (Ok(numerator), Ok(denominator)) => Self(Repr::Small(Small { numerator, denominator, exponent: 0 })),
            _ => Self(Repr::Big(Box::new(big))),
        }
    }
}

/// The meaning of a double: the one fraction p/q with p * q <= 10^12 whose nearest double it is, or else its shortest
/// decimal.
impl<T: Into<NonNegative>> From<T> for Exact {
    #[inline(always)]
    fn from(double: T) -> Self {
        Self::meaning(double.into().get())
    }
}

impl Add for &Exact {
    type Output = Exact;
    #[inline(always)]
    fn add(self, other: Self) -> Exact {
        self.combine(other, Small::add, Add::add)
    }
}

impl Mul for &Exact {
    type Output = Exact;
    #[inline(always)]
    fn mul(self, other: Self) -> Exact {
        self.combine(other, Small::mul, Mul::mul)
    }
}

/// Panics on a divisor of zero.
impl Div for &Exact {
    type Output = Exact;
    #[inline(always)]
    fn div(self, other: Self) -> Exact {
        self.combine(other, Small::div, Div::div)
    }
}

impl Ord for Exact {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Repr::Small(left), Repr::Small(right)) = (&self.0, &other.0)
            && let Some(order) = left.compare(*right)
        {
            return order;
        }
        self.to_big().cmp(&other.to_big())
    }
}

impl PartialOrd for Exact {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Exact {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other) == Ordering::Equal
    }
}

impl Eq for Exact {}

/// For people: a decimal where that is exact, else a short fraction, else `~` and the double below.
impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let below = self.down();
        if Self(Repr::Small(shortest_decimal(below))) == *self {
            return super::Number(below).fmt(f);
        }
        match self.to_fraction().filter(|&(p, q)| p.max(q) < 10_000_000) {
            Some((p, q)) => f.pad(&format!("{p}/{q}")),
            None => f.pad(&format!("~{}", super::Number(below))),
        }
    }
}

#[cfg(test)]
mod tests;
