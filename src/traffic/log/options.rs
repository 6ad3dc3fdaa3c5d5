//! What a log leaves open.

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct LogOptions {
    /// The column or key with the time: a name, or a number from 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub time_column: Option<String>,
    /// The column or key with the cost; `none` makes every request cost 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub cost_column: Option<String>,
    /// The unit of times that are numbers; by default the one in the column's name, or else seconds
    #[cfg_attr(feature = "cli", arg(long, value_name = "UNIT", ignore_case = true))]
    pub time_unit: Option<TimeUnit>,
    /// Read 1,500 as one and a half
    #[cfg_attr(feature = "cli", arg(long))]
    pub decimal_comma: bool,
}

impl LogOptions {
    pub(super) fn ignores_cost(&self) -> bool {
        self.cost_column.as_deref() == Some("none")
    }
}

/// The unit of a time that is a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
