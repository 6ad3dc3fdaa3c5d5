//! Round numbers: to try, and to show.

use crate::core::Number;

/// Below this, the scale on which numbers are halved is linear, so that it passes through 0.
const LEAST: f64 = 1e-10;

pub(super) fn to_digits(value: f64, digits: i32) -> f64 {
    if value == 0.0 || !value.is_finite() {
        return value;
    }
    let places = digits - 1 - value.abs().log10().floor() as i32;
    let scale = 10f64.powi(places.abs());
    if places >= 0 { (value * scale).round() / scale } else { (value / scale).round() * scale }
}

/// A round number near the middle of a range that may span many powers of ten. `None` once the range is too narrow.
pub(super) fn round_between(low: f64, high: f64) -> Option<f64> {
    if low < 0.0 && high > 0.0 {
        return Some(0.0);
    }
    let (from, to) = ((low / LEAST).asinh(), (high / LEAST).asinh());
    let at = |share: f64| (from + (to - from) * share).sinh() * LEAST;
    let (middle, near) = (at(0.5), at(0.3)..at(0.7));
    (1..=9).map(|digits| to_digits(middle, digits)).find(|round| near.contains(round) && to - from > 1e-8)
}

pub(super) fn amount(value: f64) -> String {
    Number(if value.abs() < 1e3 { to_digits(value, 4) } else { value.round() }).to_string()
}

pub(super) fn tokens(count: f64) -> String {
    match amount(count) {
        one if one == "1" => "1 token".to_owned(),
        other => other + " tokens",
    }
}

pub(super) fn duration(seconds: f64) -> String {
    let (unit, size) = match to_digits(seconds.abs(), 4) {
        0.0 | 1.0..172_800.0 => ("s", 1.0),
        ..1e-6 => ("ns", 1e-9),
        ..1e-3 => ("µs", 1e-6),
        ..1.0 => ("ms", 1e-3),
        _ => ("days", 86_400.0),
    };
    format!("{} {unit}", amount(seconds / size))
}
