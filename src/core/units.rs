//! Amounts in doubles that carry their unit, for bounds. The decision itself is made in exact numbers.

use std::ops::{Add, Div, Mul, Sub};

macro_rules! unit {
    ($name:ident) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
        pub struct $name(pub f64);

        impl $name {
            pub const ZERO: Self = Self(0.0);

            // Plain comparisons are one instruction each. `other` must not be NaN.
            pub fn min(self, other: Self) -> Self {
                if self < other { self } else { other }
            }

            pub fn max(self, other: Self) -> Self {
                if self > other { self } else { other }
            }
        }

        impl From<$name> for f64 {
            fn from(amount: $name) -> Self {
                amount.0
            }
        }

        operator!($name, Add::add, $name, $name);
        operator!($name, Sub::sub, $name, $name);
        operator!($name, Mul::mul, f64, $name);
    };
}

macro_rules! operator {
    ($left:ident, $operator:ident::$method:ident, $right:ident, $result:ident) => {
        impl $operator<$right> for $left {
            type Output = $result;
            fn $method(self, other: $right) -> $result {
                $result(self.0.$method(f64::from(other)))
            }
        }
    };
}

unit!(Tokens);
unit!(Seconds);
unit!(TokensPerSecond);
operator!(Seconds, Mul::mul, TokensPerSecond, Tokens);
operator!(Tokens, Div::div, TokensPerSecond, Seconds);
