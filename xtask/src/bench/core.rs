//! One decision, in process.

use std::hint::black_box;
use std::num::NonZeroU32;
use std::time::Duration;

use bucketproof::{Input, decide};
use fastrand::Rng;
use governor::clock::FakeRelativeClock;
use governor::{Quota, RateLimiter};

use super::{Bench, Unit, race, row};

const INPUTS: usize = 100_000;

/// Numbers as people type them, with one rate in four so many a minute.
pub(super) fn typed(rng: &mut Rng) -> [f64; 5] {
    let capacity = f64::from(rng.u32(1..=1000));
    let rate = f64::from(rng.u32(1..=1000)) / [1.0, 10.0, 100.0, 60.0][rng.usize(..4)];
    let tokens = f64::from(rng.u32(..=capacity as u32 * 100)) / 100.0;
    [capacity, rate, tokens, f64::from(rng.u32(..5000)) / 1000.0, rng.u32(1..=capacity as u32).into()]
}

/// Numbers as a program writes them.
pub(super) fn seventeen_digits(rng: &mut Rng) -> [f64; 5] {
    [1000.0, 100.0, 500.0, 5.0, 500.0].map(|most| rng.u64(1..1 << 53) as f64 / (1u64 << 53) as f64 * most)
}

fn in_doubles([capacity, rate, tokens, elapsed, cost]: [f64; 5]) -> (f64, f64) {
    let available = capacity.min(tokens + elapsed * rate);
    if available >= cost { (available - cost, 0.0) } else { (available, (cost - available) / rate) }
}

pub(super) fn decisions(bench: &mut Bench) -> anyhow::Result<()> {
    let clock = FakeRelativeClock::default();
    let governor =
        RateLimiter::direct_with_clock(Quota::per_second(NonZeroU32::MIN.saturating_add(999)), clock.clone());
    for (kind, draw, target) in [
        ("typed numbers", typed as fn(&mut Rng) -> [f64; 5], "about 100 ns"),
        ("17-digit numbers", seventeen_digits, ""),
    ] {
        let inputs = (0..INPUTS).map(|_| draw(&mut bench.rng)).map(|[a, b, c, d, e]| Input::new(a, b, c, d, e));
        let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        let each = |decide: &dyn Fn(&Input)| {
            inputs.iter().for_each(decide);
            Ok(())
        };
        let with_governor = |input: &Input| {
            clock.advance(Duration::from_millis(input.elapsed.get() as u64 * 100));
            black_box(governor.check_n(NonZeroU32::MIN.saturating_add(input.request_count.get() as u32 / 2)).is_ok());
        };
        let [ours, doubles, governed] = race(
            15,
            [
                &mut || each(&|input| _ = black_box(decide(*input))),
                &mut || each(&|input| _ = black_box(in_doubles(input.values()))),
                &mut || each(&with_governor),
            ],
        )?
        .map(|seconds| seconds / INPUTS as f64);
        let what = format!("one decision, {kind}");
        row(&what, ours, "plain doubles, inexact", doubles, Unit::Time, target);
        if !target.is_empty() {
            row(&what, ours, "governor, whole tokens", governed, Unit::Time, target);
        }
    }
    Ok(())
}
