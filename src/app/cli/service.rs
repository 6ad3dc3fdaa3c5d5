//! The flags of `check` that describe a running service.

use std::time::Duration;

use anyhow::Context;

use crate::app::gate::Source;
use crate::core::Quota;
use crate::drivers::process::Launch;
use crate::drivers::service::{KEY, ServiceOptions};
use crate::text::without_secrets;

#[derive(clap::Args)]
#[command(next_help_heading = "A running service")]
pub struct ServiceFlags {
    /// A URL behind a rate limiter, to check on the real clock at --capacity and --rate. {key} in it is a fresh key
    #[arg(long, value_name = "URL", group = "source", requires_all = ["capacity", "rate"])]
    #[arg(conflicts_with_all = ["with_redis", "redis_server", "exact"])]
    service: Option<String>,
    /// The header that tells one client from another. Each case sends a fresh key in it
    #[arg(long, value_name = "NAME", requires = "service")]
    key_header: Option<String>,
    /// The query parameter that does so
    #[arg(long, value_name = "NAME", requires = "service")]
    key_query: Option<String>,
    /// Also send this header; may be repeated. Its value stays out of reports
    #[arg(long, short = 'H', value_name = "NAME: VALUE", requires = "service")]
    header: Vec<String>,
    /// The method [default: GET, or POST with --body]
    #[arg(long, requires = "service")]
    method: Option<String>,
    /// The body of each request
    #[arg(long, value_name = "TEXT", requires = "service")]
    body: Option<String>,
    /// The statuses with which the limiter denies [default: 429]
    #[arg(long, value_name = "STATUS", requires = "service", value_delimiter = ',', value_parser = status)]
    denial_status: Vec<u16>,
    /// Statuses, besides 200 to 299, of a request that got past the limiter
    #[arg(long, value_name = "STATUS", requires = "service", value_delimiter = ',', value_parser = status)]
    admission_status: Vec<u16>,
    /// Do not grade this response header; may be repeated
    #[arg(long, value_name = "NAME", requires = "service")]
    ignore_header: Vec<String>,
    /// The longest that the check may take, such as 90 or 5min [default: 30s]
    #[arg(long, requires = "service", value_parser = ServiceOptions::length)]
    time: Option<Duration>,
    /// Skip the cases that pause for longer than this
    #[arg(long, value_name = "TIME", requires = "service", value_parser = ServiceOptions::length)]
    max_idle: Option<Duration>,
    /// The most requests to send [default: 25000]
    #[arg(long, value_name = "N", requires = "service")]
    max_requests: Option<usize>,
}

impl ServiceFlags {
    /// The service, if the flags name one.
    pub fn source(&self, quota: Option<Quota>) -> anyhow::Result<Option<Source>> {
        let Some((url, quota)) = self.service.as_ref().zip(quota) else { return Ok(None) };
        let header = |text: &String| {
            let (name, value) = text.split_once(':').context("write each --header as 'NAME: VALUE'")?;
            Ok((name.trim().to_owned(), value.trim().to_owned()))
        };
        let defaults = ServiceOptions::new(url, Launch::DEFAULT_TIMEOUT);
        let options = ServiceOptions {
            key_header: self.key_header.clone(),
            key_query: self.key_query.clone(),
            method: self.method.clone(),
            headers: self.header.iter().map(header).collect::<anyhow::Result<_>>()?,
            body: self.body.clone(),
            denial_status: self.denial_status.clone(),
            admission_status: self.admission_status.clone(),
            ignore_headers: self.ignore_header.clone(),
            time: self.time.unwrap_or(defaults.time),
            max_idle: self.max_idle,
            max_requests: self.max_requests.unwrap_or(defaults.max_requests),
            ..defaults
        };
        Ok(Some(Source::Service { options: Box::new(options), quota }))
    }

    /// The flags again, for a rerun command, with what may be secret left for the reader to fill in.
    pub fn words(&self) -> Vec<String> {
        let seconds = |time: Option<Duration>| time.iter().map(|time| time.as_secs_f64().to_string()).collect();
        let header = |text: &String| text.split_once(':').map(|(name, value)| format!("{name}: {}", hidden(value)));
        let flags: [(_, Vec<String>); 12] = [
            ("--service", self.service.iter().map(|url| url_without_secrets(url)).collect()),
            ("--key-header", self.key_header.iter().cloned().collect()),
            ("--key-query", self.key_query.iter().cloned().collect()),
            ("--header", self.header.iter().filter_map(header).collect()),
            ("--method", self.method.iter().cloned().collect()),
            ("--body", self.body.iter().map(|body| hidden(body)).collect()),
            ("--denial-status", self.denial_status.iter().map(u16::to_string).collect()),
            ("--admission-status", self.admission_status.iter().map(u16::to_string).collect()),
            ("--ignore-header", self.ignore_header.clone()),
            ("--time", seconds(self.time)),
            ("--max-idle", seconds(self.max_idle)),
            ("--max-requests", self.max_requests.iter().map(usize::to_string).collect()),
        ];
        let pairs =
            flags.into_iter().flat_map(|(flag, values)| values.into_iter().map(|value| [flag.to_owned(), value]));
        pairs.flatten().collect()
    }
}

fn status(text: &str) -> Result<u16, &'static str> {
    ServiceOptions::status(text.trim().parse().unwrap_or(0))
}

/// Only where the key goes is kept.
fn hidden(value: &str) -> String {
    let part = |part| if matches!(part, "" | "Bearer ") { part } else { "HIDDEN" };
    value.trim().split(KEY).map(part).collect::<Vec<_>>().join(KEY)
}

fn url_without_secrets(url: &str) -> String {
    let (shown, queries) = (without_secrets(url), url.split(['?', '&']).skip(1));
    let keyed = queries.filter_map(|pair| pair.strip_suffix(KEY)?.strip_suffix('='));
    keyed.fold(shown, |shown, name| {
        ['?', '&']
            .iter()
            .fold(shown, |shown, mark| shown.replace(&format!("{mark}{name}=HIDDEN"), &format!("{mark}{name}={KEY}")))
    })
}
