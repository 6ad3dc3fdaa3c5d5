use super::super::meaning::searched_meaning;
use super::*;

fn random_double(rng: &mut fastrand::Rng) -> f64 {
    match rng.u8(..5) {
        0 => rng.u64(..10_000_000_000_000) as f64 / 10f64.powi(rng.i32(0..8)),
        1 => rng.u32(1..2000) as f64 / rng.u32(1..90_000) as f64,
        2 => rng.u64(..1 << 53) as f64 / (1u64 << rng.u32(30..64)) as f64,
        3 => rng.u32(..100).into(),
        _ => f64::from_bits(rng.u64(..f64::MAX.to_bits())),
    }
}

fn on_slow_path(exact: &Exact) -> Exact {
    Exact(Repr::Big(Box::new(exact.to_big())))
}

#[test]
fn shortcuts_give_the_meaning_that_the_search_gives() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..50_000 {
        let double = random_double(&mut rng);
        assert_eq!(Exact::meaning(double), Exact(Repr::Small(searched_meaning(double))), "{double:e}");
    }
}

#[test]
fn fast_and_slow_paths_agree() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..3000 {
        let [a, b, c] = [(); 3].map(|()| Exact::meaning(random_double(&mut rng)));
        let (slow_a, slow_b) = (on_slow_path(&a), on_slow_path(&b));
        assert_eq!(a.cmp(&b), slow_a.cmp(&slow_b));
        let mut pairs = vec![
            (&(&a * &b) + &c, &on_slow_path(&(&slow_a * &slow_b)) + &c),
            (a.saturating_sub(&b), slow_a.saturating_sub(&slow_b)),
        ];
        if !b.is_zero() {
            pairs.push((&a / &b, &slow_a / &slow_b));
        }
        for (fast, slow) in pairs {
            let slow = on_slow_path(&slow);
            assert_eq!(fast, slow);
            assert_eq!((fast.down(), fast.up()), (slow.down(), slow.up()), "{fast:?}");
        }
    }
}

#[test]
fn rounding_brackets_the_value_and_saturates() {
    let third = Exact::ratio(1, 3);
    assert_eq!((third.down(), third.up()), (1.0 / 3.0, 1.0 / 3.0));
    let nearly = Exact::ratio(9_999_999_999_999_999, 1);
    assert_eq!((nearly.down(), nearly.up()), (9_999_999_999_999_998.0, 1e16));
    let (huge, tiny) = (Exact::meaning(1e308), Exact::meaning(1e-308));
    assert_eq!(((&huge * &huge).down(), (&huge * &huge).up()), (f64::MAX, f64::MAX));
    assert_eq!(((&tiny * &tiny).down(), (&tiny * &tiny).up()), (0.0, 5e-324));
}

#[test]
fn a_fraction_is_simple_up_to_the_limit() {
    assert_eq!(Exact::meaning(999_999.0 / 1_000_001.0), Exact::ratio(999_999, 1_000_001));
    assert_ne!(Exact::meaning(1_000_000.0 / 1_000_001.0), Exact::ratio(1_000_000, 1_000_001));
    assert_eq!(Exact::meaning(1.0 / 999_999_999_999.0), Exact::ratio(1, 999_999_999_999));
}

#[test]
fn reads_well() {
    assert_eq!(Exact::ratio(3, 2).to_string(), "1.5");
    assert_eq!(Exact::ratio(14, 30).to_string(), "7/15");
    assert_eq!(Exact::ratio(100_000_000, 300_000_001).to_string(), "~0.3333333322222222");
    assert_eq!(Exact::ratio(3, 2).to_nanos(), Some(1_500_000_000));
    assert_eq!(Exact::ratio(1, 3).to_nanos(), None);
}

/// The slow path gives the same answers, so no other test would notice the fast one going.
#[test]
fn typed_numbers_stay_on_the_fast_path() {
    let (a, b) = (meaning(0.57), meaning(7.0 / 60.0));
    assert_eq!((a.numerator, a.denominator, a.exponent), (570_000, 1, -6));
    assert!(a.is_short_decimal() && !b.is_short_decimal());
    assert!([a.add(b), a.saturating_sub(b), a.mul(b), a.div(b)].iter().all(Option::is_some));
    assert_eq!((a.compare(b), a.approximate()), (Some(Ordering::Greater), Some(0.57)));
}

#[test]
fn a_long_sum_keeps_its_denominator() {
    let sum = (0..100).try_fold(meaning(7.0 / 60.0), |sum, _| sum.add(meaning(1.0 / 3.0)));
    assert_eq!(sum.map(|sum| (sum.numerator, sum.denominator)), Some((2007, 60)));
}
