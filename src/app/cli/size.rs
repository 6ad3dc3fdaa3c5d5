//! `bucketproof size`.

use super::output::TextOrJson;
use super::simulate::{TrafficArgs, describe_keys, describe_traffic};
use crate::core::{Number, Rate};
use crate::text::{align_columns, excerpt};
use crate::traffic::{Need, Sizing, rates_around, rates_between, size};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  bucketproof size --rate 100/min requests.csv
  bucketproof size --rate 100/min --range 1/s..20/s --steps 9 requests.csv")]
pub struct Args {
    /// How fast the bucket refills: 100/min, 10/5s, or tokens a second
    #[arg(long, visible_alias = "refill-rate", allow_hyphen_values = true)]
    rate: Rate,
    /// The rates to compare it with [default: from a quarter of it to four times it]
    #[arg(long, value_name = "LOW..HIGH", value_parser = range)]
    range: Option<(Rate, Rate)>,
    /// How many rates to take from that range
    #[arg(long, value_name = "COUNT", default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..=100))]
    steps: u8,
    /// How to write the result
    #[arg(long, default_value = "text", ignore_case = true)]
    format: TextOrJson,
    #[command(flatten)]
    traffic: TrafficArgs,
}

fn range(text: &str) -> Result<(Rate, Rate), String> {
    let (low, high) = text.split_once("..").ok_or("must be two rates, such as 1/s..600/min")?;
    Ok((low.parse()?, high.parse()?))
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    let curve = match &args.range {
        Some((low, high)) => rates_between(low, high, args.steps.into()),
        None => rates_around(&args.rate, args.steps.into()),
    };
    let sizing = size(args.traffic.open()?, &args.rate, &curve, u64::MAX)?;
    args.format.print(&sizing, || describe(&sizing))
}

fn describe(Sizing { least, traffic, keys, curve }: &Sizing) -> String {
    let stretch = |need: &Need| {
        let key = need.key.as_deref().map(|key| format!(" of {}", excerpt(key))).unwrap_or_default();
        format!("{} to {}{key}", need.busiest_from, need.busiest_to)
    };
    let header = ["rate", "least capacity", "busiest stretch"].map(str::to_owned).to_vec();
    let row = |need: &Need| vec![need.rate.clone(), Number(need.capacity).to_string(), stretch(need)];
    let rows: Vec<_> = [header].into_iter().chain(curve.iter().map(row)).collect();
    let whole = if least.capacity.fract() == 0.0 {
        String::new()
    } else {
        format!(" ({} in whole tokens)", least.capacity.ceil())
    };
    format!(
        "{}\nAt {}, the least capacity that admits it all is {}{whole}.\n\n{}{}",
        describe_traffic(traffic),
        least.rate,
        Number(least.capacity),
        align_columns(&rows),
        describe_keys(keys.as_ref())
    )
}
