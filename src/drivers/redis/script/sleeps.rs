//! When the steps of an `acquire` case begin, which depends on how long the script has each caller sleep.

use std::borrow::Cow;

use super::Redis;
use super::calls::plan;
use super::player::{Job, Mode};
use crate::corpus::{Case, Content, StepRun, Suite, Trace};
use crate::drivers::DriverError;
use crate::drivers::redis::binding::call::Call;

impl Redis {
    /// The case with each step put off until the one before it was granted. It can then be played in one go.
    pub(super) fn with_sleeps<'a>(&mut self, case: &'a Case) -> Result<Cow<'a, Case>, DriverError> {
        let Some(trace) = case.trace().filter(|_| case.suite == Suite::Acquire && !self.has_looped) else {
            return Ok(Cow::Borrowed(case));
        };
        let (calls, latest_ns) = (plan(trace, &self.binding), i64::MAX as u64 - trace.epoch_s * 1_000_000_000);
        let (mut runs, mut awake_ns, mut is_going) = (Vec::new(), 0, true);
        for (step, calls) in trace.steps().zip(calls.chunk_by(|a, b| a.step == b.step)) {
            let at_ns = step.at_ns.max(awake_ns);
            runs.push(StepRun::once(at_ns, step.action));
            // What goes wrong here goes wrong again when the whole case is played, and is reported then.
            let granted_ns = if is_going { self.granted_ns(calls, at_ns)? } else { None };
            (awake_ns, is_going) = (granted_ns.unwrap_or(at_ns).min(latest_ns), granted_ns.is_some());
        }
        if let Ok(nothing) = Job::of(&[], &self.binding) {
            // This deletes the keys.
            let _ = self.play(&nothing, Mode::Watch)?;
        }
        Ok(Cow::Owned(Case { content: Content::Trace(Trace { runs, ..trace.clone() }), ..case.clone() }))
    }

    /// Makes one step's calls at `at_ns`.
    fn granted_ns(&mut self, calls: &[Call<'_>], at_ns: u64) -> Result<Option<u64>, DriverError> {
        let put_off = |call: &Call<'_>| call.now_ns - call.at_ns + at_ns;
        let calls: Vec<_> = calls
            .iter()
            .map(|call| Call { at_ns, now_ns: put_off(call), expiry_ms: put_off(call) / 1_000_000, ..*call })
            .collect();
        let Ok(job) = Job::of(&calls, &self.binding) else { return Ok(None) };
        let Ok(played) = self.play(&job, Mode::Pause)? else { return Ok(None) };
        let last = calls.iter().zip(&played.replies).nth(calls.len() - 1);
        Ok(last.and_then(|(call, reply)| self.binding.reply.read(reply, call).ok()?.granted_ns).map(|ns| ns as u64))
    }
}
