//! One implementation, ready for cases.

use super::measured::Measured;
use super::protocol::Hello;
use crate::core::Nanos;
use crate::corpus::{Broken, Case, Reply};
use crate::text::Secrets;

/// Why a run could not be made. A case that goes wrong is a [`Reply`], not this.
#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    /// The implementation could not be started, or is set up wrongly. The text names the cause.
    #[error("{0}")]
    Setup(String),
    #[error("interrupted")]
    Interrupted,
}

/// Takes secrets out of all that an implementation says in its own words.
pub(super) fn hide_in(reply: &mut Reply, secrets: &Secrets) {
    match reply {
        Reply::Broken(Broken { problem, stderr, .. }) => {
            [problem, stderr].into_iter().for_each(|text| secrets.hide(text))
        }
        Reply::Unsupported(text) | Reply::Invalid(Some(text)) => secrets.hide(text),
        Reply::Answers(_) | Reply::Recorded(_) | Reply::Invalid(None) => {}
    }
}

pub trait Driver {
    fn hello(&self) -> &Hello;

    /// A reply for each case, in order. Calls `answered` with the number of cases just done. May be called again.
    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError>;

    /// What the implementation did at a failing step (from 0), if the driver can see that.
    fn explain(&mut self, _case: &Case, _step: usize) -> Option<String> {
        None
    }

    /// The lifetime of a key that expired, before its bucket was full, on the way to a failing step.
    fn early_expiry(&mut self, _case: &Case, _step: usize) -> Option<Nanos> {
        None
    }

    /// After a run on the real clock, what it showed. Such a driver is not experimented on: a case takes real time, and
    /// never plays alike twice.
    fn measured(&mut self) -> Option<Measured> {
        None
    }

    /// What a user should know of the cases so far, though it fails none. Each is a sentence or two.
    fn notes(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// The end of what it has logged so far.
    fn stderr(&mut self) -> String {
        String::new()
    }
}
