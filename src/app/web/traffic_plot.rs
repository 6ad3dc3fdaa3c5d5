//! The plots of a simulation and of a sizing.

use super::plot::{Plot, Role, Scale, Tick, short};
use crate::traffic::{Need, Point, Sizing, Tally};

fn time_scale<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> Scale {
    let ends = tallies.into_iter().filter_map(|tally| tally.series.last());
    // The margin keeps the last request off the edge.
    Scale::up_to(ends.map(|point| point.at_s).fold(0.0, f64::max) * 1.04)
}

fn over_time(description: String, x: Scale, y: Scale, y_label: &str) -> Plot {
    let (x_label, y_label) = ("seconds".to_owned(), y_label.to_owned());
    Plot { description, x_label, y_label, x_ticks: x.ticks(), y_ticks: y.ticks(), ..Plot::default() }
}

/// The running totals of each bucket, on the same scales.
pub(super) fn totals_plots(tallies: [&Tally; 2]) -> [Plot; 2] {
    let (x, y) = (time_scale(tallies), Scale::up_to(tallies[0].requests.max(tallies[1].requests) as f64));
    tallies.map(|tally| {
        let description =
            format!("Running totals, which end at {} sent and {} admitted.", tally.requests, tally.admitted);
        let mut plot = over_time(description, x, y, "requests so far");
        let total = |count: fn(&Point) -> u64| -> Vec<_> {
            tally.series.iter().map(|point| [x.at(point.at_s), y.at(count(point) as f64)]).collect()
        };
        plot.line(Role::Request, "sent", &total(|point| point.admitted + point.denied));
        plot.line(Role::Balance, "admitted", &total(|point| point.admitted));
        plot
    })
}

pub(super) fn balance_plot(tally: &Tally, capacity: f64, is_keyed: bool) -> Plot {
    let (x, y) = (time_scale([tally]), Scale::up_to(capacity));
    let first_denial = tally.first_denied.map(|moment| format!(" The first denial is at {moment}."));
    let whose = if is_keyed { "The balance of each request's own bucket" } else { "The token bucket's balance" };
    let description = format!("{whose}.{}", first_denial.unwrap_or_default());
    let mut plot = over_time(description, x, y, "tokens");
    let place = |point: &Point| [x.at(point.at_s), y.at(point.balance)];
    plot.line(Role::Capacity, format!("capacity {}", short(capacity)), &[[0.0, 1.0], [1.0, 1.0]]);
    plot.line(
        Role::Balance,
        if is_keyed { "balance of each request's key" } else { "balance" },
        &tally.series.iter().map(place).collect::<Vec<_>>(),
    );
    plot.dots(Role::Denied, "denied", tally.denials.iter().map(place));
    plot
}

/// The least capacity by rate. The rates are in equal ratios, so they stand at equal steps.
pub(super) fn sizing_plot(Sizing { least, curve, .. }: &Sizing, capacity: f64) -> Plot {
    let y = Scale::up_to(curve.iter().map(|need| need.capacity).fold(capacity, f64::max));
    let (slowest, fastest) = (curve[0].refill_rate.ln(), curve[curve.len() - 1].refill_rate.ln());
    let x = |need: &Need| {
        let share = (need.refill_rate.ln() - slowest) / (fastest - slowest);
        if share.is_finite() { share as f32 } else { 0.5 }
    };
    let ticked = [least].into_iter().chain(curve.iter().step_by(3));
    let mut plot = Plot {
        description: "The least capacity that admits all the traffic, by refill rate.".to_owned(),
        x_label: "refill rate".to_owned(),
        y_label: "capacity".to_owned(),
        x_ticks: ticked.map(|need| Tick { at: x(need), label: need.rate.clone() }).collect(),
        y_ticks: y.ticks(),
        ..Plot::default()
    };
    let points: Vec<_> = curve.iter().map(|need| [x(need), y.at(need.capacity)]).collect();
    plot.line(Role::Other, "least that admits all", &points);
    let role = if capacity >= least.capacity { Role::Allowed } else { Role::Denied };
    plot.dots(role, "your quota", [[x(least), y.at(capacity)]]);
    plot
}
