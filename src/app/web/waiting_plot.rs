//! Callers that wait: a bar for each wait, and the balance on the same time axis.

use std::collections::BTreeSet;

use super::plot::{FEW_MOMENTS, Plot, Role, Scale, Tick, seconds, spread};
use super::trace_plot::share_spent_filling;
use crate::core::Nanos;
use crate::corpus::coverage::Caller;
use crate::corpus::{Suite, Trace};

/// With more callers than this, only every so many has a bar.
const MOST_BARS: usize = 40;

/// The times at which something happens, and the place of each.
struct TimeAxis {
    times: Vec<u64>,
    places: Vec<f32>,
}

impl TimeAxis {
    fn new(callers: &[Caller<'_>]) -> Self {
        let times: BTreeSet<_> = callers.iter().flat_map(|caller| [caller.arrives.0, caller.leaves.0]).collect();
        let times = Vec::from_iter(times);
        let scale = Self::scale(&times);
        let places =
            scale.map_or_else(|| spread(&times), |scale| times.iter().map(|&time| scale.at(seconds(time))).collect());
        Self { times, places }
    }

    /// None for a few times, which get room of their own.
    fn scale(times: &[u64]) -> Option<Scale> {
        (times.len() > FEW_MOMENTS).then(|| Scale::up_to(seconds(times[times.len() - 1])))
    }

    fn at(&self, time: Nanos) -> f32 {
        self.places[self.times.partition_point(|&earlier| earlier < time.0)]
    }

    fn plot(&self, description: String, y_label: &str, y_ticks: Vec<Tick>) -> Plot {
        let each_time = self.places.iter().zip(&self.times).map(|(&at, &time)| Tick::of_time(at, time));
        let (x_label, x_ticks) = match Self::scale(&self.times) {
            Some(scale) => ("seconds", scale.ticks()),
            None => ("time, not to scale", each_time.collect()),
        };
        Plot { description, x_label: x_label.into(), y_label: y_label.into(), x_ticks, y_ticks, ..Plot::default() }
    }
}

pub(super) fn waiting_plots(trace: &Trace, suite: Suite) -> [Plot; 2] {
    let callers = Caller::all_of(trace);
    let x = TimeAxis::new(&callers);
    [waits_plot(&callers, &x, suite), balance_plot(&callers, &x, trace.quota.capacity.get())]
}

fn waits_plot(callers: &[Caller<'_>], x: &TimeAxis, suite: Suite) -> Plot {
    let y = Scale::up_to(callers.len() as f64);
    // One caller cannot wait for a step before the last one has been served.
    let begins = |caller: &Caller<'_>| if suite == Suite::Queue { caller.arrives } else { caller.turn };
    let waiting = callers.iter().filter(|caller| caller.leaves > begins(caller)).count();
    let description = format!("When each step is served. Of {} steps, {waiting} wait.", callers.len());
    let mut ticks = y.ticks();
    ticks.retain(|tick| tick.at > 0.0 && (tick.at * callers.len() as f32 + 0.01).fract() < 0.02);
    let mut plot = x.plot(description, "step", ticks);

    let numbered = || callers.iter().zip(1..).map(|(caller, step)| (caller, y.at(f64::from(step))));
    let every = callers.len().div_ceil(MOST_BARS);
    let label = if every == 1 { "waiting".to_owned() } else { format!("waiting, for one step in {every}") };
    for (caller, height) in numbered().step_by(every).filter(|(caller, _)| caller.leaves > begins(caller)) {
        plot.line(Role::Waiting, &label, &[[x.at(begins(caller)), height], [x.at(caller.leaves), height]]);
    }
    for (role, label, is_served) in [(Role::Allowed, "served", true), (Role::Denied, "cancelled", false)] {
        let leaving = numbered().filter(|(caller, _)| caller.is_served == is_served);
        plot.dots(role, label, leaving.map(|(caller, height)| [x.at(caller.leaves), height]));
    }
    plot
}

fn balance_plot(callers: &[Caller<'_>], x: &TimeAxis, capacity: f64) -> Plot {
    let y = Scale::up_to(capacity);
    let mut line = vec![[0.0, 1.0]];
    for Caller { played, cost, turn, leaves, is_served, .. } in callers.iter().filter(|each| each.turn <= each.leaves) {
        let (last_x, at_turn) = (line[line.len() - 1][0], [x.at(*turn), y.at(played.balance.down())]);
        line.extend(share_spent_filling(played).map(|share| [last_x + (at_turn[0] - last_x) * share, 1.0]));
        let unpaid = if *is_served { &played.left + cost } else { played.left.clone() };
        line.extend([at_turn, [x.at(*leaves), y.at(unpaid.down())], [x.at(*leaves), y.at(played.left.down())]]);
    }
    let mut plot = x.plot("The balance while the callers wait.".to_owned(), "tokens", y.ticks());
    plot.line(Role::Capacity, "capacity", &[[0.0, 1.0], [1.0, 1.0]]);
    plot.line(Role::Balance, "balance", &line);
    plot
}
