//! What the user knows of the limiter and its log.

use crate::core::{Nanos, Period};

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct AuditOptions {
    /// The column with the decision: true or false, allow or deny, or an HTTP status
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub decision_column: Option<String>,
    /// The statuses with which the limiter denies [default: 429]
    #[cfg_attr(feature = "cli", arg(long, value_name = "STATUS", value_delimiter = ','))]
    #[cfg_attr(feature = "cli", arg(value_parser = clap::value_parser!(u16).range(100..600)))]
    pub denial_status: Vec<u16>,
    /// What became of requests with any other error status [default: unknown, and stop if it matters]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FATE", ignore_case = true))]
    pub other_statuses: Option<OtherStatuses>,
    /// How far a logged time may be from the decision, either way, besides rounding
    #[cfg_attr(feature = "cli", arg(long, value_name = "TIME", value_parser = length))]
    pub jitter: Option<Nanos>,
    /// What times are rounded to [default: the coarsest step that they show]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TIME", value_parser = length))]
    pub resolution: Option<Nanos>,
    /// The limiter is nginx, which loses parts of a thousandth of a request [default: for an access log]
    #[cfg_attr(feature = "cli", arg(long))]
    pub nginx: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum OtherStatuses {
    /// They passed the limiter, and spent tokens
    Admitted,
    /// They never reached it
    Skipped,
    /// Each may have done either
    Unknown,
}

fn length(text: &str) -> Result<Nanos, String> {
    const YEAR_S: f64 = 3.2e7;
    let is_zero = text.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0);
    let seconds = if is_zero { 0.0 } else { text.parse::<Period>()?.seconds() };
    (seconds <= YEAR_S)
        .then(|| Nanos((seconds * 1e9).round() as u64))
        .ok_or_else(|| "must be at most a year".to_owned())
}
