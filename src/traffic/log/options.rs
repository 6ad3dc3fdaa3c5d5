//! What a log leaves open.

use serde::Deserialize;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct LogOptions {
    /// The column with the time: a name, or a number from 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub time_column: Option<String>,
    /// The column with the cost; `none` makes every request cost 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub cost_column: Option<String>,
    /// The column that names the client, for a bucket each; `none` is one bucket for all
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub key_column: Option<String>,
    /// The unit of times that are numbers; by default the one in the column's name, or else seconds
    #[cfg_attr(feature = "cli", arg(long, value_name = "UNIT", ignore_case = true))]
    pub time_unit: Option<TimeUnit>,
    /// Read 1,500 as one and a half
    #[cfg_attr(feature = "cli", arg(long))]
    pub decimal_comma: bool,
}

/// The unit of a time that is a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum TimeUnit {
    /// Seconds
    S,
    /// Milliseconds
    Ms,
    /// Microseconds
    Us,
    /// Nanoseconds
    Ns,
}
