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
    let (source, to_blame) = match form.text("shape") {
        Some("log") => (read_log(form), "log"),
        _ => (read_pattern(form), "shape"),
    };
    let (capacity, rate, source) = (capacity?, rate?, source?);
    let options = Options { max_requests: MAX_REQUESTS, series: true };
    match source.traffic().and_then(|traffic| simulate(traffic, capacity, &rate, options)) {
        Ok(simulation) => {
            let sizing = source
                .traffic()
                .and_then(|traffic| size(traffic, &rate, &rates_around(&rate, CURVE_POINTS), MAX_REQUESTS));
            Some(describe(&simulation, sizing))
        }
        Err(error) => form.refuse(to_blame, error),
    }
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
    let time_unit = form.optional("time_unit", |text| match text {
        "s" => Ok(TimeUnit::S),
        "ms" => Ok(TimeUnit::Ms),
        "us" => Ok(TimeUnit::Us),
        "ns" => Ok(TimeUnit::Ns),
        _ => Err("time_unit must be s, ms, us or ns"),
    })?;
    let [time_column, cost_column] = ["time_column", "cost_column"].map(|name| form.text(name).map(str::to_owned));
    let decimal_comma = form.text("decimal_comma").is_some();
    Some(Source::Log(form.untrimmed("log"), LogOptions { time_column, cost_column, time_unit, decimal_comma }))
}

fn describe(simulation: &Simulation, sizing: Result<Sizing, traffic::Error>) -> Value {
    let Simulation { token_bucket: token, leaky_bucket: leaky, traffic, .. } = simulation;
    let (tone, verdict) = match (token.admitted, token.denied) {
        (_, 0) => ("pass", "All admitted".to_owned()),
        (0, _) => ("fail", "All denied".to_owned()),
        (_, denied) => ("skip", format!("{denied} denied")),
    };
    let summary = format!(
        "The token bucket admits {} of {}. A leaky bucket at the same rate admits {}.",
        token.admitted, token.requests, leaky.admitted
    );
    let [token_plot, leaky_plot] = totals_plots([token, leaky]);
    let (sizing_plot, sizing_note, curve) = match sizing {
        Ok(sizing) => {
            let (rate, least) = (&sizing.least.rate, Number(sizing.least.capacity));
            let curve = sizing.curve.iter().map(|need| (need.rate.clone(), Number(need.capacity).to_string()));
            let note = format!("At {rate}, a capacity of {least} is the least that admits all of it.");
            (Some(sizing_plot(&sizing, simulation.capacity.get())), note, curve.collect())
        }
        Err(error) => (None, format!("No curve: {error}."), Vec::new()),
    };
    json!({
        "tone": tone,
        "verdict": verdict,
        "summary": summary,
        "traffic": format!("Played: {}.", traffic.description),
        "token": { "figures": figures(token), "plot": token_plot },
        "leaky": { "figures": figures(leaky), "plot": leaky_plot },
        "balance": balance_plot(token, simulation.capacity.get()),
        "sizing": { "note": sizing_note, "plot": sizing_plot, "curve": curve },
    })
}

fn figures(tally: &Tally) -> [(&'static str, String); 4] {
    let wait = |seconds| match tally.denied {
        0 => "none".to_owned(),
        denied if denied == tally.unsatisfiable => "for ever".to_owned(),
        _ => format!("{} s", short(seconds)),
    };
    [
        ("admitted", tally.admitted.to_string()),
        ("denied", tally.denied.to_string()),
        ("mean wait", wait(tally.mean_wait_s)),
        ("longest wait", wait(tally.longest_wait_s)),
    ]
}
