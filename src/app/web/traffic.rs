//! Traffic through a quota: what each bucket admits, and the capacity that would admit it all.

use serde::Deserialize;
use serde::de::value::{Error as NoSuchChoice, StrDeserializer};
use serde_json::{Value, json};

use super::form::Form;
use super::plot::short;
use super::traffic_plot::{balance_plot, sizing_plot, totals_plots};
use crate::core::{Number, Positive, Rate};
use crate::traffic::{
    self, Log, LogOptions, Options, Pattern, Shape, Simulation, Sizing, Tally, TimeUnit, Traffic, rates_around,
    simulate, size,
};

/// Enough for a day at one a second, and few enough to answer as you type. The commands take far more.
const MAX_REQUESTS: u64 = 100_000;
const CURVE_POINTS: usize = 13;

/// Traffic that can be played more than once.
enum Source<'a> {
    Pattern(Pattern),
    Log(&'a str, LogOptions),
}

impl Source<'_> {
    fn traffic(&self) -> Result<Traffic<'_>, traffic::Error> {
        match self {
            Self::Pattern(pattern) => Ok(Traffic::Pattern(pattern.clone())),
            Self::Log(text, options) => Log::new(text.as_bytes(), options).map(Traffic::Log),
        }
    }
}

pub(super) fn try_quota(form: &mut Form<'_>) -> Option<Value> {
    let (capacity, rate) = (form.number::<Positive>("capacity"), form.read("refill_rate", str::parse::<Rate>));
    let source = if form.text("shape") == Some("log") { read_log(form) } else { read_pattern(form) };
    let (capacity, rate, source) = (capacity?, rate?, source?);
    let options = Options { max_requests: MAX_REQUESTS, series: true };
    match source.traffic().and_then(|traffic| simulate(traffic, capacity, &rate, options)) {
        Ok(simulation) => {
            let sizing = source
                .traffic()
                .and_then(|traffic| size(traffic, &rate, &rates_around(&rate, CURVE_POINTS), MAX_REQUESTS));
            Some(describe(&simulation, sizing))
        }
        Err(error) if matches!(source, Source::Log(..)) => Some(unread(error)),
        Err(error) => form.refuse("shape", error),
    }
}

/// Puts the problem at the picker that would settle it, if one would.
fn unread(traffic::Error { problem, doubt, columns }: traffic::Error) -> Value {
    let (verdict, errors) = match doubt {
        Some(doubt) => {
            ("Choose how to read it", json!({ json!(doubt.choice).as_str().unwrap_or_default(): "Choose here." }))
        }
        None => ("Not read", json!({ "log": problem })),
    };
    json!({
        "errors": errors,
        "banner": { "tone": "", "verdict": verdict, "summary": problem },
        "reading": { "note": "", "columns": columns, "chosen": {} },
    })
}

/// Reads only the fields that the shape uses, since the others are hidden.
fn read_pattern(form: &mut Form<'_>) -> Option<Source<'static>> {
    let shape = form.read("shape", |text| Shape::deserialize(StrDeserializer::<NoSuchChoice>::new(text)))?;
    let (duration, cost) = (form.read("duration", str::parse), form.number("cost"));
    let mut pattern = Pattern { shape, ..Pattern::default() };
    match shape {
        Shape::Bursts => {
            let burst = form.read("burst", |text| text.parse().map_err(|_| "burst must be a whole number of requests"));
            pattern.every = form.read("every", str::parse)?;
            pattern.burst = burst?;
        }
        Shape::Steady | Shape::Flood => pattern.arrivals = form.optional("arrivals", str::parse)?,
        Shape::Obedient => {}
    }
    Some(Source::Pattern(Pattern { duration: duration?, cost: cost?, ..pattern }))
}

fn read_log<'a>(form: &mut Form<'a>) -> Option<Source<'a>> {
    let time_unit =
        form.optional("time_unit", |text| TimeUnit::deserialize(StrDeserializer::<NoSuchChoice>::new(text)))?;
    let [time_column, cost_column, key_column] =
        ["time_column", "cost_column", "key_column"].map(|name| form.text(name).map(str::to_owned));
    let decimal_comma = form.text("decimal_comma").is_some();
    Some(Source::Log(
        form.untrimmed("log"),
        LogOptions { time_column, cost_column, key_column, time_unit, decimal_comma },
    ))
}

fn describe(simulation: &Simulation, sizing: Result<Sizing, traffic::Error>) -> Value {
    let Simulation { token_bucket: token, leaky_bucket: leaky, traffic, .. } = simulation;
    let (tone, verdict) = match (token.admitted, token.denied) {
        (_, 0) => ("pass", "All admitted".to_owned()),
        (0, _) => ("fail", "All denied".to_owned()),
        (_, denied) => ("skip", format!("{denied} denied")),
    };
    let never = match token.unsatisfiable {
        0 => String::new(),
        count if simulation.refill_rate == 0.0 => format!(" {count} can never pass, as the bucket does not refill."),
        count => format!(" {count} can never pass, for a cost above the capacity."),
    };
    let summary = format!(
        "The token bucket admits {} of {}.{never} A leaky bucket at the same rate admits {}.",
        token.admitted, token.requests, leaky.admitted
    );
    let [token_plot, leaky_plot] = totals_plots([token, leaky]);
    let capacity = simulation.capacity.get();
    let text = |tokens| Number(tokens).to_string();
    let curve = sizing.iter().flat_map(|sizing| &sizing.curve).map(|need| [need.rate.clone(), text(need.capacity)]);
    let keys = simulation.keys.as_ref().map(|keys| {
        let rows = keys.neediest.iter().map(|need| {
            [need.key.clone(), need.requests.to_string(), need.denied.unwrap_or(0).to_string(), text(need.capacity)]
        });
        rows.collect::<Vec<_>>()
    });
    let reading = traffic.columns.as_ref().map(|read| {
        let chosen = json!({ "time_column": read.time, "cost_column": read.cost, "key_column": read.key });
        json!({ "note": traffic.description, "columns": read.all, "chosen": chosen })
    });
    json!({
        "banner": { "tone": tone, "verdict": verdict, "summary": summary },
        "reading": reading,
        "results": {
            "played": traffic.description,
            "needed": needed(&sizing, capacity),
            "token": { "figures": figures(token), "plot": token_plot },
            "leaky": { "figures": figures(leaky), "plot": leaky_plot },
            "balance": balance_plot(token, capacity, keys.is_some()),
            "sizing": sizing.as_ref().ok().map(|sizing| sizing_plot(sizing, capacity)),
            "curve": curve.collect::<Vec<_>>(),
            "keys": keys,
        },
    })
}

/// The least capacity that admits it all, with its text for the form if the form holds another.
fn needed(sizing: &Result<Sizing, traffic::Error>, capacity: f64) -> Value {
    let Sizing { least, keys, .. } = match sizing {
        Ok(sizing) => sizing,
        Err(error) => return json!({ "headline": "No capacity to suggest:", "detail": format!("{}.", error.problem) }),
    };
    let for_keys = least.key.as_ref().zip(keys.as_ref()).map(|(key, keys)| {
        let for_most = format!(", and {} would serve 99% of them", Number(keys.capacity_p99));
        let for_most = if keys.capacity_p99 < least.capacity { &for_most } else { "" };
        format!(" The key {key:?} needs the most of the {} in the log{for_most}.", keys.count)
    });
    json!({
        "headline": format!("Needs a capacity of {}", Number(least.capacity)),
        "detail": format!("At {}, that is the least that admits all of it.{}", least.rate, for_keys.unwrap_or_default()),
        "capacity": (least.capacity != capacity).then(|| Number(least.capacity).to_string()),
    })
}

fn figures(tally: &Tally) -> Vec<(&'static str, String)> {
    let wait = |seconds| match tally.denied {
        0 => "none".to_owned(),
        denied if denied == tally.unsatisfiable => "for ever".to_owned(),
        _ => format!("{} s", short(seconds)),
    };
    let mut figures = vec![("admitted", tally.admitted.to_string()), ("denied", tally.denied.to_string())];
    if (1..tally.denied).contains(&tally.unsatisfiable) {
        figures.push(("can never pass", tally.unsatisfiable.to_string()));
        figures.push(("mean wait of the rest", wait(tally.mean_wait_s)));
        figures.push(("longest wait of the rest", wait(tally.longest_wait_s)));
    } else {
        figures.extend([("mean wait", wait(tally.mean_wait_s)), ("longest wait", wait(tally.longest_wait_s))]);
    }
    figures
}
