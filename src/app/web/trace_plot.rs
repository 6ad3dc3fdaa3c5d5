//! The balance over a trace.

use std::collections::BTreeMap;

use super::plot::{Plot, Role, Scale, Tick, short, stretch};
use crate::core::{Action, Exact};
use crate::corpus::{Played, Trace};
use crate::text::excerpt;

/// Up to this many steps, each gets room of its own.
const FEW_STEPS: usize = 24;

pub(super) fn trace_plot(trace: &Trace) -> Plot {
    let steps: Vec<_> = trace.play().collect();
    let (xs, x_ticks, x_label) = time_axis(&steps);
    let y = Scale::up_to(trace.quotas().map(|quota| quota.capacity.get()).fold(0.0, f64::max));

    let mut capacities = vec![[0.0, y.at(trace.quota.capacity.get())]];
    let mut balances: BTreeMap<_, Vec<[f32; 2]>> = BTreeMap::new();
    let (mut allowed, mut denied) = (Vec::new(), Vec::new());
    for (step, &x) in steps.iter().zip(&xs) {
        let before = [x, y.at(step.balance.down())];
        let line = balances.entry(step.step.key).or_insert_with(|| vec![[0.0, before[1]]]);
        if let (Some(share), Some(&[last_x, _])) = (share_spent_filling(step), line.last()) {
            line.push([last_x + (x - last_x) * share, before[1]]);
        }
        line.push(before);
        if let Action::Retune(quota) = step.step.action {
            let capacity = y.at(quota.capacity.get());
            capacities.extend([[x, y.at(step.quota.capacity.get())], [x, capacity]]);
            line.push([x, before[1].min(capacity)]);
            continue;
        }
        line.push([x, y.at(step.left.down())]);
        if step.left < step.balance { &mut allowed } else { &mut denied }.push(before);
    }
    capacities.push([1.0, capacities[capacities.len() - 1][1]]);

    let description =
        format!("The balance over the trace. Steps allowed: {}. Steps denied: {}.", allowed.len(), denied.len());
    let y_label = "tokens".to_owned();
    let mut plot =
        Plot { description, x_label: x_label.to_owned(), y_label, x_ticks, y_ticks: y.ticks(), ..Plot::default() };
    plot.line(Role::Capacity, "capacity", &capacities);
    for (index, (key, line)) in balances.iter().enumerate() {
        let (role, label) = match (index, key) {
            (_, None) => (Role::Balance, "balance".to_owned()),
            (0, Some(key)) => (Role::Balance, format!("key \"{}\"", excerpt(key))),
            _ => (Role::Other, "other keys".to_owned()),
        };
        plot.line(role, label, line);
    }
    plot.dots(Role::Denied, "denied", denied);
    plot.dots(Role::Allowed, "allowed", allowed);
    plot
}

/// How far into the time before this step the bucket became full, if it did.
fn share_spent_filling(step: &Played<'_>) -> Option<f32> {
    let earned = &Exact::from_nanos(step.elapsed.0) * &step.quota.refill_rate.exact();
    let kept = step.balance.saturating_sub(&step.before);
    (kept < earned).then(|| (&kept / &earned).down() as f32)
}

/// The place of each step, the ticks, and the axis's name. A clock that steps back stands still, as it does for the bucket.
fn time_axis(steps: &[Played<'_>]) -> (Vec<f32>, Vec<Tick>, &'static str) {
    let seconds = |nanos| Exact::from_nanos(nanos).down();
    let latest = steps.iter().scan(0, |latest, step| {
        *latest = step.step.at_ns.max(*latest);
        Some(*latest)
    });
    let latest: Vec<u64> = latest.collect();
    if steps.len() <= FEW_STEPS {
        let earlier = [&0].into_iter().chain(&latest);
        let gaps: Vec<_> = latest.iter().zip(earlier).map(|(at, earlier)| seconds(at - earlier)).collect();
        // Steps at one instant stand apart too, and the ends get a margin.
        let spans: Vec<_> = gaps.iter().chain([&0.0]).map(|gap| gap.max(f64::MIN_POSITIVE)).collect();
        let (xs, _) = stretch(&spans);
        let tick =
            |(step, &at): (&Played<'_>, &f32)| Tick { at, label: format!("{} s", short(seconds(step.step.at_ns))) };
        let ticks = steps.iter().zip(&xs).map(tick).collect();
        return (xs, ticks, "time of each step, not to scale");
    }
    let (values, name): (Vec<_>, _) = match latest.last() {
        Some(0) => ((1..=steps.len()).map(|number| number as f64).collect(), "step"),
        _ => (latest.into_iter().map(seconds).collect(), "seconds"),
    };
    let x = Scale::up_to(values[values.len() - 1]);
    (values.into_iter().map(|value| x.at(value)).collect(), x.ticks(), name)
}
