//! The traits with which every case would pass.

use super::evidence::Exhibit;
use crate::core::{Positive, Refill, Remaining, Starts, Traits};
use crate::corpus::{Grade, grade, outside_traits};
use crate::grade::Strictness;

/// A trait that only loosens what is asked, with its values from the tightest to the loosest.
struct Ladder(&'static [f64], fn(&mut Traits, f64));

const DAY: f64 = 86_400.0;
const TICKS_NS: &[f64] = &[1e6, 1e7, 1e8, 1e9];

/// The traits that hide most come first, so that they are the first to be done without. No limit goes so low as to cut
/// off everyday quotas.
#[rustfmt::skip]
const LADDERS: &[Ladder] = &[
    Ladder(&[1.0], |traits, _| traits.unit_cost = true),
    Ladder(TICKS_NS, |traits, tick| traits.clock_resolution_ns = Some(tick as u64)),
    Ladder(&[1e-6, 1e-5, 1e-4, 1e-3, 1e-2], |traits, part| traits.rate_tolerance = part),
    Ladder(&[3650.0 * DAY, 365.0 * DAY, 24.0 * DAY, DAY], |traits, most| traits.max_idle_s = Positive::new(most)),
    Ladder(&[365.0 * DAY, 30.0 * DAY, DAY, 3600.0], |traits, most| traits.max_period_s = Positive::new(most)),
    Ladder(&[1e9, 1e6, 1e5, 1e4, 1e3], |traits, most| traits.max_rate = Positive::new(most)),
    Ladder(&[1e12, 4_294_967_295.0, 2_147_483_647.0, 1e9, 1e6, 65_535.0], |traits, most| traits.max_tokens = Positive::new(most)),
    Ladder(&[1e4, 1e3], |traits, most| traits.max_keys = Positive::new(most)),
    Ladder(&[1.0], |traits, _| traits.whole_tokens = true),
    Ladder(&[1e-6, 1e-3], |traits, least| traits.min_cost = Positive::new(least)),
    Ladder(&[1.0], |traits, _| traits.zero_rate = false),
    Ladder(&[1.0], |traits, _| traits.fair = false),
    Ladder(&[1.0], |traits, _| traits.float_timestamp = true),
    Ladder(TICKS_NS, |traits, unit| traits.wait_resolution_ns = Some(unit as u64)),
    Ladder(&[1.0], |traits, _| traits.remaining = Remaining::Floor),
    Ladder(&[1e-3, 1e-2], |traits, unit| traits.balance_resolution = Positive::new(unit)),
];

/// The least that must be added to `named`, which is `declared` with the designs that were found. `None` if no traits
/// will do.
pub(super) fn cure(seen: &[Exhibit<'_>], declared: &Traits, named: &Traits) -> Option<Traits> {
    let mut exhibits: Vec<_> = seen.iter().collect();
    exhibits.sort_by_cached_key(|exhibit| (exhibit.failure.is_none(), exhibit.steps()));
    // Once its timing is known, a looser one could only hide a bug.
    let keeps_timing = |traits: &Traits| {
        let (is_clock_named, is_refill_named) =
            (named.clock_resolution_ns != declared.clock_resolution_ns, named.refill != declared.refill);
        (!is_clock_named || traits.clock_resolution_ns == named.clock_resolution_ns)
            && (!(is_clock_named || is_refill_named) || traits.refill == named.refill)
    };
    let failures = &exhibits[..exhibits.partition_point(|exhibit| exhibit.failure.is_some())];
    let refills = [named.refill, Refill::Ticked, Refill::Interval];
    let designs = refills.into_iter().flat_map(|refill| {
        [(named.starts, named.lends), (Starts::Empty, named.lends), (named.starts, true), (Starts::Empty, true)]
            .map(|(starts, lends)| Traits { refill, starts, lends, ..*named })
    });
    let cures = designs.filter_map(|design| tightest(design, failures)).filter(keeps_timing);
    let cures =
        cures.filter(|traits| exhibits.iter().all(|exhibit| is_cured(exhibit, traits)) && keeps_quotas(seen, traits));
    // The trait that hides most is the last resort, also across designs.
    cures.min_by_key(|traits| {
        let coarse_clock = traits.clock_resolution_ns.filter(|&tick| tick as f64 > TICKS_NS[0]);
        (
            traits.unit_cost,
            coarse_clock,
            traits.refill != named.refill,
            traits.clock_resolution_ns,
            traits.declared().len(),
        )
    })
}

fn tightest(design: Traits, failures: &[&Exhibit<'_>]) -> Option<Traits> {
    let with = |values: &[Option<f64>]| {
        let mut traits = design;
        LADDERS
            .iter()
            .zip(values)
            .filter_map(|(ladder, value)| Some((ladder, (*value)?)))
            .for_each(|(ladder, value)| ladder.1(&mut traits, value));
        traits
    };
    let cures = |values: &[Option<f64>]| {
        let traits = with(values);
        failures.iter().all(|exhibit| is_cured(exhibit, &traits))
    };
    let mut values: Vec<_> = LADDERS.iter().map(|ladder| ladder.0.last().copied()).collect();
    if !cures(&values) {
        return None;
    }
    for (index, ladder) in LADDERS.iter().enumerate() {
        for value in [None].into_iter().chain(ladder.0.iter().copied().map(Some)) {
            values[index] = value;
            if cures(&values) {
                break;
            }
        }
    }
    Some(with(&values))
}

/// Whether it passes with these traits, or is not sent.
pub(super) fn is_cured(exhibit: &Exhibit<'_>, traits: &Traits) -> bool {
    outside_traits(&exhibit.case, traits).is_some()
        || grade(&exhibit.case, &exhibit.reply, traits, Strictness::Tolerant) == Grade::Pass
}

/// Whether something would still run, and at each of the user's quotas.
fn keeps_quotas(seen: &[Exhibit<'_>], traits: &Traits) -> bool {
    let own_quota =
        |exhibit: &Exhibit<'_>| exhibit.case.trace().filter(|_| exhibit.case.is_scenario()).map(|trace| trace.quota);
    let mut kept: Vec<_> =
        seen.iter().filter(|exhibit| outside_traits(&exhibit.case, traits).is_none()).map(own_quota).collect();
    kept.dedup();
    seen.iter().all(|exhibit| kept.contains(&own_quota(exhibit)))
}

/// All of the traits, ready to paste in place of those declared.
pub(super) fn advice(traits: &Traits) -> String {
    let all = traits.declared();
    let toml: Vec<_> = all.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    format!(
        "every case passes with \"traits\":{} in the hello (in a binding: traits = {{ {} }})",
        serde_json::Value::Object(all),
        toml.join(", ")
    )
}
