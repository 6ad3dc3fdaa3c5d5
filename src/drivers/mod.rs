//! Ways to get an implementation's replies.

#[cfg(feature = "cli")]
pub mod child;
#[cfg(feature = "cli")]
pub mod http;
mod in_process;
#[cfg(feature = "cli")]
pub mod process;
#[cfg(feature = "cli")]
pub mod redis;
mod reference;

pub use in_process::{InProcess, Limiter, Setup};
pub use reference::Reference;

use crate::corpus::Case;
use crate::protocol::{Hello, Reply};

/// Why a run could not be made. A case that goes wrong is a [`Reply`], not this.
#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    /// The implementation could not be started, or is set up wrongly. The text names the cause.
    #[error("{0}")]
    Setup(String),
    /// Ctrl-C, or a signal to stop.
    #[error("interrupted")]
    Interrupted,
}

/// One implementation, ready for cases.
pub trait Driver {
    /// What it says about itself.
    fn hello(&self) -> &Hello;

    /// A reply for each case, in order. Calls `answered` with the number of cases just done. May be called again.
    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError>;

    /// What the implementation did at a failing step (from 0), if the driver can see that.
    fn explain(&mut self, _case: &Case, _step: usize) -> Option<String> {
        None
    }

    /// The end of what it has logged so far.
    fn stderr(&mut self) -> String {
        String::new()
    }
}

/// [`Driver::run`] for a driver that takes a case at a time and cannot fail.
pub(crate) fn reply_to_each(
    cases: &[&Case],
    answered: &dyn Fn(usize),
    reply: impl Fn(&Case) -> Reply,
) -> Result<Vec<Reply>, DriverError> {
    Ok(cases.iter().map(|case| reply(case)).inspect(|_| answered(1)).collect())
}
