//! How long to wait for a reply. A long case takes a slow adapter longer, and that is no hang.

use std::time::Duration;

use super::launch::GRACE;
use crate::corpus::Case;

/// Until this many steps have been timed, each is allowed the timeout over [`STEPS_PER_TIMEOUT`].
const STEPS_TO_TELL: u32 = 20;
const STEPS_PER_TIMEOUT: u32 = 500;
/// How many times slower than so far an adapter may become.
const MARGIN: u32 = 5;

#[derive(Default)]
pub(super) struct Pace {
    steps: u32,
    spent: Duration,
    slowest_reply: Duration,
    pub hangs: u32,
}

impl Pace {
    pub fn record(&mut self, case: &Case, took: Duration) {
        (self.steps, self.spent) = (self.steps.saturating_add(calls(case)), self.spent + took);
        self.slowest_reply = self.slowest_reply.max(took);
    }

    /// The longest wait for the reply to `case`.
    pub fn limit(&self, case: &Case, timeout: Duration) -> Duration {
        // Once it is known to hang, there is no need to wait the whole timeout each time.
        let shortened = (timeout / 10).max(GRACE).max(self.slowest_reply * MARGIN);
        let base = if self.hangs == 0 { timeout } else { timeout.min(shortened) };
        let for_steps = self.expected(case).map_or(base / STEPS_PER_TIMEOUT * calls(case), |time| time * MARGIN);
        base.max(Duration::from_secs(for_steps.as_secs()))
    }

    /// Whether its pace so far would use a good part of the timeout on `case`.
    pub fn is_slow(&self, case: &Case, timeout: Duration) -> bool {
        self.expected(case).is_some_and(|time| time * MARGIN > timeout)
    }

    fn expected(&self, case: &Case) -> Option<Duration> {
        (self.steps >= STEPS_TO_TELL).then(|| self.spent / self.steps * calls(case))
    }
}

/// Other cases may be served by other code, so only traces set the pace.
fn calls(case: &Case) -> u32 {
    case.trace().map_or(0, |trace| trace.step_count() as u32)
}
