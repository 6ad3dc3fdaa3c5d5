//! The balance over a trace.

use std::collections::BTreeMap;

use super::plot::{FEW_MOMENTS, Plot, Role, Scale, Tick, seconds, spread};
use crate::core::{Action, Exact};
use crate::corpus::{Played, Trace};

/// The busiest keys get a line each. More would only hide them.
const MOST_LINES: usize = 8;
/// Keys that are alike differ at their ends, so a legend shows this much of a long key's end.
const KEY_ENDING: usize = 20;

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
    let mut balances = Vec::from_iter(balances);
    // A line's second point is its key's first step.
    balances.sort_by(|(_, one), (_, other)| other.len().cmp(&one.len()).then(one[1][0].total_cmp(&other[1][0])));
    let others = match balances.len() - 1 {
        1 => "the other key".to_owned(),
        others if others < MOST_LINES => format!("{others} other keys"),
        others => format!("{} of the {others} other keys", MOST_LINES - 1),
    };
    for (index, (key, line)) in balances.iter().take(MOST_LINES).enumerate() {
        match index {
            0 => plot.line(Role::Balance, key.map_or("balance".to_owned(), key_label), line),
            _ => plot.line(Role::Other, &others, line),
        }
    }
    plot.dots(Role::Denied, "denied", denied);
    plot.dots(Role::Allowed, "allowed", allowed);
    plot
}

fn key_label(key: &str) -> String {
    match key.char_indices().nth_back(KEY_ENDING) {
        Some((start, _)) => format!("the key that ends in {:?}", &key[start..]),
        None => format!("key {key:?}"),
    }
}

/// How far into the time before this step the bucket became full, if it did.
pub(super) fn share_spent_filling(step: &Played<'_>) -> Option<f32> {
    let earned = &Exact::from_nanos(step.elapsed.0) * &step.quota.refill_rate.exact();
    let kept = step.balance.saturating_sub(&step.before);
    (kept < earned).then(|| (&kept / &earned).down() as f32)
}

/// The place of each step, the ticks, and the axis's name. A clock that steps back stands still, as it does for the bucket.
fn time_axis(steps: &[Played<'_>]) -> (Vec<f32>, Vec<Tick>, &'static str) {
    let latest = steps.iter().scan(0, |latest, step| {
        *latest = step.step.at_ns.max(*latest);
        Some(*latest)
    });
    let latest: Vec<u64> = latest.collect();
    if steps.len() <= FEW_MOMENTS {
        let xs = spread(&latest);
        let ticks = steps.iter().zip(&xs).map(|(step, &x)| Tick::of_time(x, step.step.at_ns)).collect();
        return (xs, ticks, "time of each step, not to scale");
    }
    let (values, name): (Vec<_>, _) = match latest.last() {
        Some(0) => ((1..=steps.len()).map(|number| number as f64).collect(), "step"),
        _ => (latest.into_iter().map(seconds).collect(), "seconds"),
    };
    let x = Scale::up_to(values[values.len() - 1]);
    (values.into_iter().map(|value| x.at(value)).collect(), x.ticks(), name)
}
