//! The balance around one decision. Every height and time in it is another answer from the core.

use super::plot::{Band, Plot, Role, Scale, Tick, short, stretch};
use crate::core::{Decision, Input, Outcome, decide};

/// The core's answer for a bucket like that of `input`.
fn ask(input: Input, tokens: f64, elapsed: f64, cost: f64) -> Outcome {
    let asked = Input::new(input.capacity.get(), input.refill_rate.get(), tokens, elapsed, cost);
    decide(asked.expect("the core's answers are valid inputs")).outcome
}

pub(super) fn step_plot(Decision { input, outcome }: Decision) -> Plot {
    let [capacity, _, tokens, elapsed, cost] = input.values();
    let Outcome { tokens_available: available, tokens_remaining: remaining, wait_seconds: wait, .. } = outcome;
    let balance_after = |tokens, elapsed| ask(input, tokens, elapsed, capacity).tokens_available;
    let at_retry = balance_after(remaining, wait);

    // A capacity or a cost that dwarfs the rest would flatten the line, so it is left off the scale.
    let highest = available.max(cost).max(at_retry);
    let ceiling = if capacity / 50.0 > highest { highest * 1.5 } else { capacity };
    let top = if cost / 4.0 > ceiling { ceiling } else { ceiling.max(cost) };
    let y = Scale::up_to(top);

    let start = balance_after(tokens, 0.0);
    let filling = if available == capacity { ask(input, start, 0.0, capacity).wait_seconds.min(elapsed) } else { 0.0 };
    let to_ceiling = ask(input, at_retry, 0.0, ceiling).wait_seconds;
    let tail = [elapsed.max(wait) * 0.6, to_ceiling, 1.0].into_iter().find(|&span| span > 0.0).unwrap_or_default();
    let rising = to_ceiling.min(tail);
    // Only capacity makes a rising line level off. At a lower ceiling the plot ends.
    let level = if ceiling < capacity && rising > 0.0 { 0.0 } else { tail - rising };
    let (ends, stretched) = stretch(&[filling, elapsed - filling, wait, rising, level]);
    let [full, now, retry, risen] = [ends[0], ends[1], ends[2], ends[3]];

    let mut plot = Plot {
        description: format!(
            "The balance goes from {} to {} by the time of the request.",
            short(start),
            short(available)
        ),
        x_label: format!("time{}", if stretched { ", not to scale" } else { "" }),
        y_label: "tokens".to_owned(),
        y_ticks: y.ticks(),
        ..Plot::default()
    };
    let mut tick = |at, label| plot.x_ticks.push(Tick { at, label });
    tick(now, "now".to_owned());
    if wait > 0.0 {
        tick(retry, format!("in {} s", short(wait)));
    }
    if elapsed > 0.0 {
        tick(0.0, format!("{} s ago", short(elapsed)));
    }

    for (role, name, level) in [(Role::Capacity, "capacity", capacity), (Role::Request, "request", cost)] {
        let (note, points) =
            if level > top { (", off the scale", vec![]) } else { ("", vec![[0.0, y.at(level)], [1.0, y.at(level)]]) };
        plot.line(role, format!("{name} {}{note}", short(level)), &points);
    }
    let knee = [full, y.at(if filling > 0.0 { available } else { start })];
    plot.line(Role::Balance, "balance", &[[0.0, y.at(start)], knee, [now, y.at(available)], [now, y.at(remaining)]]);
    let end = y.at(balance_after(at_retry, rising));
    plot.line(
        Role::Forecast,
        "from now on",
        &[[now, y.at(remaining)], [retry, y.at(at_retry)], [risen, end], [1.0, end]],
    );
    let (role, verdict) = if outcome.allowed { (Role::Allowed, "allowed") } else { (Role::Denied, "denied") };
    plot.dots(role, verdict, [[now, y.at(available)]]);
    if wait > 0.0 {
        plot.band = Some(Band { from: now, to: retry, label: format!("wait {} s", short(wait)) });
        if at_retry >= cost {
            plot.dots(Role::Allowed, "retry allowed", [[retry, y.at(at_retry)]]);
        }
    }
    plot
}
