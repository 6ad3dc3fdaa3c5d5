//! What a double means: the one simple fraction that rounds to it, or else its shortest decimal.

use super::small::Small;

/// A fraction p/q is simple when p * q is at most this.
const SIMPLE: f64 = 1e12;

/// The meaning of a finite double that is not negative.
#[inline(always)]
pub(super) fn meaning(double: f64) -> Small {
    // Under 10^7, no other simple fraction comes within an ulp of a six-place decimal, so no search is needed.
    if double < 1e7 {
        let millionths = (double * 1e6 + 0.5) as i64;
        if millionths as f64 / 1e6 == double {
            return Small::new(millionths as u64, 1, -6);
        }
    }
    let whole = double as u32;
    if f64::from(whole) == double {
        return Small::new(whole.into(), 1, 0);
    }
    // Rebuilt field by field, which lets the paths above stay in registers.
    let Small { numerator, denominator, exponent } = searched_meaning(double);
    Small::new(numerator as u64, denominator, exponent)
}

/// The definition, with no shortcut.
pub(super) fn searched_meaning(double: f64) -> Small {
    simple_fraction(double).unwrap_or_else(|| shortest_decimal(double))
}

/// Such a fraction is always a convergent of the double's continued fraction.
fn simple_fraction(double: f64) -> Option<Small> {
    if !(1e-12..=1e12).contains(&double) {
        return None;
    }
    let bits = double.to_bits();
    let mantissa = bits & ((1 << 52) - 1) | (1 << 52);
    let scale = 1u128 << (1075 - (bits >> 52));
    // The first division may need 128 bits. What it leaves fits in 64. Doubles hold p and q exactly while they matter.
    let (mut previous, mut current, mut dividend, mut divisor) = if double < 1.0 {
        let term = scale / u128::from(mantissa);
        ((0.0, 1.0), (1.0, term as i64 as f64), mantissa, (scale - term * u128::from(mantissa)) as u64)
    } else {
        let scale = scale as u64;
        ((1.0, 0.0), ((mantissa / scale) as i64 as f64, 1.0), scale, mantissa % scale)
    };
    while current.0 * current.1 <= SIMPLE {
        let (p, q) = current;
        if p / q == double {
            return Some(Small::new(p as i64 as u64, q as i64 as u64, 0));
        }
        let term = dividend.checked_div(divisor)? as i64 as f64;
        (dividend, divisor) = (divisor, dividend % divisor);
        (previous, current) = (current, (term * p + previous.0, term * q + previous.1));
    }
    None
}

/// The digits that serde_json, Node and Python print. Rust's own formatting breaks ties the other way.
pub(super) fn shortest_decimal(double: f64) -> Small {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(double);
    let text = text.strip_suffix(".0").unwrap_or(text);
    let (mut digits, mut exponent, mut in_fraction) = (0, 0, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'.' => in_fraction = true,
            b'e' => {
                exponent += text[index + 1..].parse::<i32>().expect("zmij writes a decimal exponent");
                break;
            }
            digit => {
                digits = digits * 10 + u64::from(digit - b'0');
                exponent -= i32::from(in_fraction);
            }
        }
    }
    Small::new(digits, 1, exponent)
}
