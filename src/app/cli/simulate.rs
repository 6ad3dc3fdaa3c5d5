//! `bucketproof simulate`, and the flags that it shares with `size` and `audit`.

use std::path::PathBuf;

use super::cases::positive;
use super::output::TextOrJson;
use crate::core::{Number, Period, Positive, Rate};
use crate::text::{align_columns, excerpt};
use crate::traffic::{
    KeyNeed, KeyNeeds, Log, LogOptions, Options, Pattern, Shape, Simulation, Tally, Totals, Traffic, simulate,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  bucketproof simulate --capacity 20 --rate 100/min requests.csv
  bucketproof simulate --capacity 20 --rate 100/min --pattern bursts --burst 30 --every 15s")]
pub struct Args {
    #[command(flatten)]
    quota: QuotaArgs,
    /// With --format json, add points for a plot of each bucket
    #[arg(long)]
    series: bool,
    #[command(flatten)]
    traffic: TrafficArgs,
}

#[derive(clap::Args)]
pub(super) struct QuotaArgs {
    /// The most tokens that the bucket holds
    #[arg(long, value_name = "TOKENS", value_parser = positive, allow_negative_numbers = true)]
    pub capacity: Positive,
    /// How fast it refills: 100/min, 10/5s, or tokens a second
    #[arg(long, visible_alias = "refill-rate", allow_hyphen_values = true)]
    pub rate: Rate,
    /// How to write the result
    #[arg(long, default_value = "text", ignore_case = true)]
    pub format: TextOrJson,
}

#[derive(clap::Args)]
pub(super) struct TrafficArgs {
    /// A CSV, JSON or access log of times and costs; by default or with `-`, stdin
    #[arg(conflicts_with = "PatternArgs")]
    log: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Reading a log")]
    options: LogOptions,
    #[command(flatten, next_help_heading = "A pattern, in place of a log")]
    pattern: PatternArgs,
}

#[derive(clap::Args)]
#[group(requires = "pattern", conflicts_with = "LogOptions")]
struct PatternArgs {
    /// The kind of traffic
    #[arg(long, ignore_case = true)]
    pattern: Option<Shape>,
    /// How long it lasts [default: 60s]
    #[arg(long, value_name = "TIME")]
    duration: Option<Period>,
    /// What each request costs [default: 1]
    #[arg(long, value_name = "TOKENS", value_parser = positive, allow_negative_numbers = true)]
    cost: Option<Positive>,
    /// How fast the requests of steady traffic or a flood arrive
    #[arg(long, value_name = "RATE")]
    arrivals: Option<Rate>,
    /// The requests in a burst [default: 20]
    #[arg(long, value_name = "COUNT")]
    burst: Option<u64>,
    /// The time from one burst to the next [default: 10s]
    #[arg(long, value_name = "TIME")]
    every: Option<Period>,
}

impl TrafficArgs {
    pub fn open(self) -> anyhow::Result<Traffic<'static>> {
        let PatternArgs { pattern, duration, cost, arrivals, burst, every } = self.pattern;
        let Some(shape) = pattern else {
            return Ok(Traffic::Log(Log::new(super::eval::open(self.log)?, &self.options)?));
        };
        let (even, bursts) = (matches!(shape, Shape::Steady | Shape::Flood), shape == Shape::Bursts);
        anyhow::ensure!(even || arrivals.is_none(), "--arrivals is for the steady and flood patterns");
        anyhow::ensure!(
            bursts || (burst.is_none() && every.is_none()),
            "--burst and --every are for the bursts pattern"
        );
        let usual = Pattern::default();
        Ok(Traffic::Pattern(Pattern {
            shape,
            duration: duration.unwrap_or(usual.duration),
            cost: cost.unwrap_or(usual.cost),
            arrivals,
            burst: burst.unwrap_or(usual.burst),
            every: every.unwrap_or(usual.every),
        }))
    }
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    let QuotaArgs { capacity, rate, format } = args.quota;
    anyhow::ensure!(!args.series || format == TextOrJson::Json, "--series needs --format json");
    let options = Options { max_requests: u64::MAX, series: args.series };
    let simulation = simulate(args.traffic.open()?, capacity, &rate, options)?;
    format.print(&simulation, || describe(&simulation, &rate))
}

fn describe(simulation: &Simulation, rate: &Rate) -> String {
    let Simulation { capacity, traffic, token_bucket: token, leaky_bucket: leaky, .. } = simulation;
    let row = |name: &str, cell: &dyn Fn(&Tally) -> String| vec![name.to_owned(), cell(token), cell(leaky)];
    let share = |count: u64, tally: &Tally| format!("{count} ({:.1}%)", 100.0 * count as f64 / tally.requests as f64);
    let wait = |wait_s: f64| if wait_s > 0.0 { format!("{} s", brief(wait_s)) } else { "-".to_owned() };
    let mut rows = vec![
        vec![String::new(), "token bucket".to_owned(), "leaky bucket".to_owned()],
        row("admitted", &|tally| share(tally.admitted, tally)),
        row("denied", &|tally| share(tally.denied, tally)),
        row("tokens admitted", &|tally| brief(tally.tokens_admitted).to_string()),
        row("first denial", &|tally| tally.first_denied.map_or("-".to_owned(), |moment| format!("at {moment}"))),
        row("mean wait", &|tally| wait(tally.mean_wait_s)),
        row("longest wait", &|tally| wait(tally.longest_wait_s)),
    ];
    if token.unsatisfiable + leaky.unsatisfiable > 0 {
        rows.push(row("no wait would do", &|tally| tally.unsatisfiable.to_string()));
    }
    let gain = match token.admitted.checked_sub(leaky.admitted) {
        Some(0) => "just as many as".to_owned(),
        Some(more) => format!("{more} more than"),
        None => format!("{} fewer than", leaky.admitted - token.admitted),
    };
    format!(
        "{}Quota:   capacity {capacity}, refilled at {rate}\n\n{}\n\
         The token bucket admits {gain} a leaky bucket, which has the same rate and allows no burst.\n{}",
        describe_traffic(traffic),
        align_columns(&rows),
        describe_keys(simulation.keys.as_ref())
    )
}

pub(super) fn describe_traffic(traffic: &Totals) -> String {
    let Totals { description, requests, tokens, duration_s, .. } = traffic;
    let (requests, tokens) = (count(*requests as f64, "request"), count(*tokens, "token"));
    format!("Traffic: {description}\n         {requests} for {tokens} in {} s\n", brief(*duration_s))
}

pub(super) fn describe_keys(keys: Option<&KeyNeeds>) -> String {
    let Some(KeyNeeds { count: total, capacity_p99, denied, neediest }) = keys else { return String::new() };
    let header =
        ["key", "requests"].into_iter().chain(denied.map(|_| "denied")).chain(["least capacity", "busiest stretch"]);
    let row = |need: &KeyNeed| {
        let counts = [need.requests].into_iter().chain(need.denied).map(|count| count.to_string());
        let needs = [Number(need.capacity).to_string(), format!("{} to {}", need.busiest_from, need.busiest_to)];
        [excerpt(&need.key)].into_iter().chain(counts).chain(needs).collect()
    };
    let rows: Vec<_> = [header.map(str::to_owned).collect()].into_iter().chain(neediest.iter().map(row)).collect();
    let denied = denied.map(|denied| format!(", {denied} of them with a denial")).unwrap_or_default();
    format!(
        "\nThe log has {}{denied}. A capacity of {} would serve 99% of the keys. These need most:\n\n{}",
        count(*total as f64, "key"),
        Number(*capacity_p99),
        align_columns(&rows)
    )
}

pub(super) fn count(count: f64, noun: &str) -> String {
    format!("{} {noun}{}", brief(count), if count == 1.0 { "" } else { "s" })
}

/// To three decimal places, or three digits if it is below 1.
pub(super) fn brief(value: f64) -> Number {
    let text = if value < 1.0 { format!("{value:.2e}") } else { format!("{value:.3}") };
    Number(text.parse().unwrap_or(value))
}
