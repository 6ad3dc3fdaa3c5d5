//! Cases one move simpler than a given one, and what simpler means.

use super::case::Content;
use super::trace::{StepRun, Trace};
use crate::core::{Action, Input, Nanos, Number, Positive, Quota, Rate};

/// Smaller is simpler: the fewest steps, then the fewest digits, then the smallest numbers.
pub fn complexity(content: &Content) -> (usize, usize, u64) {
    let (steps, numbers) = match content {
        Content::Step(input, _) => (1, input.values().to_vec()),
        Content::Validation(..) => (1, Vec::new()),
        Content::Trace(trace) => {
            let quota = |quota: Quota| {
                [quota.capacity.get(), quota.refill_rate.tokens() as f64, quota.refill_rate.period_s() as f64]
            };
            let run = |run: &StepRun| {
                let other = match run.action {
                    Action::Race { callers, .. } => callers.into(),
                    Action::Acquire { cancel_at: Some(at), .. } => Number::from(at).0,
                    _ => 0.0,
                };
                [Number::from(run.at).0, Number::from(run.every).0, run.action.cost().map_or(0.0, Positive::get), other]
            };
            let unusual_epoch = f64::from(trace.epoch_s != Trace::EPOCHS[0]);
            (
                trace.step_count(),
                trace.quotas().flat_map(quota).chain(trace.runs.iter().flat_map(run)).chain([unusual_epoch]).collect(),
            )
        }
    };
    // A digit that is not zero counts double, so that 1000 is simpler than 997.
    let digits =
        |number: &f64| Number(*number).to_string().bytes().map(|digit| 1 + usize::from(digit > b'0')).sum::<usize>();
    (steps, numbers.iter().map(digits).sum(), numbers.iter().sum::<f64>().to_bits())
}

/// Scenarios near this one. Not all are valid, or simpler.
pub fn neighbours(content: &Content) -> Vec<Content> {
    match content {
        Content::Step(input, _) => {
            let changed = |(index, value)| {
                let mut values = input.values();
                values[index] = value;
                let [capacity, rate, tokens, elapsed, cost] = values;
                Input::new(capacity, rate, tokens, elapsed, cost).ok().map(|input| Content::Step(input, None))
            };
            let choices = |(index, value)| rounder(value).into_iter().map(move |value| (index, value));
            input.values().into_iter().enumerate().flat_map(choices).filter_map(changed).collect()
        }
        Content::Validation(..) => Vec::new(),
        Content::Trace(trace) => {
            let usual_epoch = Trace { epoch_s: Trace::EPOCHS[0], ..trace.clone() };
            [vec![usual_epoch], fewer_steps(trace), rounder_steps(trace), rounder_quota(trace)]
                .into_iter()
                .flatten()
                .map(Content::Trace)
                .collect()
        }
    }
}

/// Small whole numbers, and `value` cut or raised to fewer digits.
fn rounder(value: f64) -> Vec<f64> {
    let mut rounder = vec![0.0, 1.0, 2.0, 3.0, 0.5, 0.1, 10.0, value.floor(), value.ceil(), value - 1.0];
    for value in [value, value / 2.0, value / 10.0].into_iter().filter(|&value| value > 0.0) {
        for digits in [0, 1, 3] {
            let exponent = value.log10().floor() as i32 - digits;
            let leading = (value / 10f64.powi(exponent)).floor();
            let written = [leading, leading + 1.0].map(|leading| format!("{leading}e{exponent}"));
            rounder.extend(written.iter().filter_map(|text| text.parse::<f64>().ok()));
        }
    }
    rounder.retain(|&other| other >= 0.0 && other != value);
    rounder.sort_by(f64::total_cmp);
    rounder.dedup();
    rounder
}

fn micros(seconds: f64) -> Nanos {
    Nanos(((seconds * 1e6).round() as u64).saturating_mul(1000))
}

fn edited(trace: &Trace, edit: impl FnOnce(&mut Vec<StepRun>)) -> Trace {
    let mut trace = trace.clone();
    edit(&mut trace.runs);
    trace
}

/// Moves `runs` so that the first is at `to`.
fn shift(runs: &mut [StepRun], to: Nanos) {
    let from = runs.first().map_or(0, |run| run.at.0);
    runs.iter_mut().for_each(|run| run.at.0 = run.at.0.saturating_add(to.0).saturating_sub(from));
}

fn set_cost(run: &mut StepRun, tokens: f64) {
    if let (Action::Take(cost) | Action::Race { cost, .. } | Action::Acquire { cost, .. }, Some(tokens)) =
        (&mut run.action, Positive::new((tokens * 1e6).round() / 1e6))
    {
        *cost = tokens;
    }
}

fn fewer_steps(trace: &Trace) -> Vec<Trace> {
    let mut traces = Vec::new();
    for (index, run) in trace.runs.iter().enumerate() {
        let cost = run.action.cost().map_or(0.0, Positive::get);
        traces.push(edited(trace, |runs| runs.truncate(index + 1)));
        traces.push(edited(trace, |runs| drop(runs.drain(..index))));
        let without = edited(trace, |runs| drop(runs.remove(index)));
        traces.push(edited(&without, |runs| shift(&mut runs[index..], run.at)));
        // Its cost is paid by the step before, or that step drains the bucket.
        if let Some(before) = index.checked_sub(1).and_then(|before| trace.runs[before].action.cost()) {
            let merged = [before.get() + cost * f64::from(run.repeat), trace.quota.capacity.get()];
            traces.extend(merged.map(|tokens| edited(&without, |runs| set_cost(&mut runs[index - 1], tokens))));
        }
        traces.push(without);
        for repeat in [1, 2, run.repeat / 2, run.repeat - run.repeat / 8, run.repeat - 1]
            .into_iter()
            .filter(|repeat| (1..run.repeat).contains(repeat))
        {
            let every = if repeat == 1 { Nanos::default() } else { run.every };
            let fewer = edited(trace, |runs| (runs[index].repeat, runs[index].every) = (repeat, every));
            let dropped = u64::from(run.repeat - repeat) * run.every.0;
            traces.push(edited(&fewer, |runs| runs[index].at.0 += dropped));
            traces.push(edited(&fewer, |runs| {
                runs[index + 1..].iter_mut().for_each(|run| run.at.0 = run.at.0.saturating_sub(dropped))
            }));
            traces.push(edited(&fewer, |runs| {
                set_cost(&mut runs[index], cost * f64::from(run.repeat) / f64::from(repeat))
            }));
            traces.push(fewer);
        }
    }
    traces
}

fn rounder_steps(trace: &Trace) -> Vec<Trace> {
    let mut traces = Vec::new();
    for (index, run) in trace.runs.iter().enumerate() {
        let before = index.checked_sub(1).map_or(0.0, |before| Number::from(trace.runs[before].at).0);
        let at = Number::from(run.at).0;
        for to in rounder(at).into_iter().chain(rounder(at - before).into_iter().map(|gap| before + gap)).map(micros) {
            traces.push(edited(trace, |runs| runs[index].at = to));
            traces.push(edited(trace, |runs| shift(&mut runs[index..], to)));
        }
        if run.repeat > 1 {
            let gaps = rounder(Number::from(run.every).0).into_iter().map(micros);
            traces.extend(gaps.map(|every| edited(trace, |runs| runs[index].every = every)));
        }
        let costs = run.action.cost().into_iter().flat_map(|cost| rounder(cost.get()));
        traces.extend(costs.map(|cost| edited(trace, |runs| set_cost(&mut runs[index], cost))));
        let simpler_actions = match run.action {
            Action::Race { cost, callers } if callers > 2 => {
                vec![Action::Race { cost, callers: 2 }, Action::Race { cost, callers: callers - 1 }]
            }
            Action::Acquire { cost, cancel_at: Some(at) } => {
                let times = rounder(Number::from(at).0).into_iter().map(|at| Some(micros(at)));
                times.chain([None]).map(|cancel_at| Action::Acquire { cost, cancel_at }).collect()
            }
            Action::Retune(quota) => rounder_quotas(quota).map(Action::Retune).collect(),
            _ => Vec::new(),
        };
        traces.extend(simpler_actions.into_iter().map(|action| edited(trace, |runs| runs[index].action = action)));
    }
    traces
}

fn rounder_quotas(quota: Quota) -> impl Iterator<Item = Quota> {
    let (tokens, period_s) = (quota.refill_rate.tokens(), quota.refill_rate.period_s());
    let whole = |value: u64| rounder(value as f64).into_iter().map(|value| value as u64);
    let rates = whole(tokens)
        .map(move |tokens| (tokens, period_s))
        .chain(whole(period_s).map(move |period_s| (tokens, period_s)));
    let rates =
        rates.chain([(1, 1), (2, 1), (3, 1), (1, 2), (1, (period_s / tokens.max(1)).max(1)), (tokens / period_s, 1)]);
    let rates = rates
        .filter_map(|(tokens, period_s)| Rate::new(tokens, period_s))
        .map(move |refill_rate| Quota { refill_rate, ..quota });
    rounder(quota.capacity.get())
        .into_iter()
        .filter_map(Positive::new)
        .map(move |capacity| Quota { capacity, ..quota })
        .chain(rates)
}

/// A rounder quota alone, and with the costs and times that went with the old one moved to match.
fn rounder_quota(trace: &Trace) -> Vec<Trace> {
    let mut traces = Vec::new();
    for quota in rounder_quotas(trace.quota) {
        let (old, new) = (trace.quota.capacity.get(), quota.capacity.get());
        let slower = trace.quota.refill_rate.per_second() / quota.refill_rate.per_second();
        let rescaled = |cost_for: &dyn Fn(f64) -> f64, stretch: f64| {
            let mut trace = Trace { quota, ..trace.clone() };
            for run in &mut trace.runs {
                set_cost(run, run.action.cost().map_or(0.0, |cost| cost_for(cost.get())));
                [run.at, run.every] = [run.at, run.every].map(|time| micros(Number::from(time).0 * stretch));
            }
            trace
        };
        traces.push(Trace { quota, ..trace.clone() });
        traces.push(rescaled(&|cost| cost + new - old, slower));
        traces.push(rescaled(&|cost| cost * new / old, slower * new / old));
        traces.push(rescaled(&|cost| (cost * new / old).ceil(), slower * new / old));
    }
    traces
}
