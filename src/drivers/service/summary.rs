//! What a whole run showed, and what it did not.

use std::collections::BTreeSet;

use super::attempt::CaseAttempt;
use super::causes::Evidence;
use super::measure::{is_decisive, measure};
use super::options::ServiceOptions;
use super::plan::{LeftOut, Plan, planned_seconds, seconds_needed};
use super::script::is_for_real_clock;
use crate::core::Quota;
use crate::corpus::{Case, Exchange, MAX_STEPS, Reply, Subject, Suite, base_id};
use crate::drivers::{Measured, QuotaRange};

const TOO_LITTLE_LEFT: &str =
    "the cases that did not fail are too few to show this quota.\nMend the limiter, or the quota.";

pub(super) struct Run<'a> {
    pub options: &'a ServiceOptions,
    pub quota: Quota,
    pub cases: &'a [&'a Case],
    pub plan: &'a Plan,
    pub attempts: &'a [CaseAttempt],
    /// One for each case.
    pub replies: &'a [Reply],
    pub seconds: f64,
}

impl Run<'_> {
    pub fn measured(&self) -> Measured {
        let (quota, seconds) = (self.quota, self.seconds);
        let recordings: Vec<_> = self.attempts.iter().map(|attempt| &attempt.recording).collect();
        let fits = measure(&recordings, quota).filter(|_| self.exchanges().next().is_some());
        let mut right = recordings.clone();
        right.retain(|recording| recording.wrong_verdict(quota, |_| true).is_none());
        let undecided = if right.len() == recordings.len() {
            self.doubt(fits).map(|doubt| format!("{doubt}\n{}", self.advice()))
        } else {
            self.doubt(measure(&right, quota)).map(|_| TOO_LITTLE_LEFT.to_owned())
        };
        let ids = self.attempts.iter().map(|attempt| self.cases[attempt.index].id.as_str());
        let causes = Evidence { cases: ids.zip(recordings).collect(), quota, fits, seconds }.causes();
        Measured { requests: self.exchanges().count(), fits, undecided, causes, unchecked: self.unchecked() }
    }

    /// The headers that were graded.
    pub fn note(&self) -> Option<String> {
        let headers: BTreeSet<_> = self.exchanges().flat_map(|each| &each.claims).map(|claim| claim.header).collect();
        (!headers.is_empty()).then(|| format!("Headers graded: {}.", Vec::from_iter(headers).join(", ")))
    }

    /// The right quota does not show the cap, or separate keys. A race is left out: it may never be quick enough to tell.
    fn doubt(&self, fits: Option<QuotaRange>) -> Option<String> {
        if !fits.is_some_and(|fits| is_decisive(&fits, self.quota)) {
            let measured = fits.map(|fits| format!(" Its answers fit {fits}.")).unwrap_or_default();
            return Some(format!("the run could not tell this quota from one that is a token or 10% off.{measured}"));
        }
        let repeated = self.plan.lanes.iter().filter(|lane| lane.repeats > 0).map(|lane| lane.index);
        let undecided = repeated.filter(|&index| matches!(self.replies[index], Reply::Unsupported(_)));
        let case = undecided.map(|index| self.cases[index]).find(|case| case.suite != Suite::Race)?;
        Some(format!("{} stayed undecided.", case.id))
    }

    fn advice(&self) -> String {
        const SMALLER: &str = "check the same limiter with a smaller quota, such as 20 at 100/min";
        let (has_key, token_ms) = (self.options.has_key(), 1e3 / self.quota.refill_rate.per_second());
        let needed = seconds_needed(self.quota, has_key);
        let left_out =
            |why| self.plan.left_out.iter().any(|&(i, left)| left == why && is_for_real_clock(self.cases[i]));
        let mut took: Vec<_> = self.exchanges().map(|each| each.at.high.since(each.at.low).0 * 1e3).collect();
        took.sort_by(f64::total_cmp);
        let usual_ms = took.get(took.len() / 2).copied().unwrap_or_default();
        if self.quota.capacity.get() > (MAX_STEPS / 2) as f64 {
            format!("A bucket this large cannot be drained a request at a time; {SMALLER}.")
        } else if left_out(LeftOut::TooManyRequests) {
            format!("Draining a bucket this large takes more requests: raise --max-requests, or {SMALLER}.")
        } else if needed > self.options.time.as_secs_f64() && has_key {
            format!("Tokens come too slowly for the time: add --time {needed}.")
        } else if needed > self.options.time.as_secs_f64() {
            format!("With no key, the bucket must first be left to fill: add --time {needed}, or give --key-header.")
        } else if left_out(LeftOut::TooIdle) && self.plan.lanes.is_empty() {
            "Every case pauses for longer than --max-idle: raise it.".to_owned()
        } else if usual_ms * self.quota.capacity.get() > planned_seconds(self.options) * 1e3
            && usual_ms * 3.0 < token_ms
        {
            format!("A response takes {usual_ms:.1} ms, so a drain is slow: raise --time.")
        } else {
            format!(
                "A token comes every {token_ms:.1} ms. A response takes {usual_ms:.1} ms, and a service's clock may be \
                 5 ms off. Run this nearer to the service, on a URL that answers sooner, or {SMALLER}."
            )
        }
    }

    fn unchecked(&self) -> Vec<String> {
        let skipped = || {
            let cases = self.cases.iter().zip(self.replies);
            cases.filter(|(_, reply)| matches!(reply, Reply::Unsupported(_))).map(|(case, _)| case)
        };
        let main = skipped().filter(|case| is_for_real_clock(case));
        let main: Vec<_> = main.map(|case| base_id(&case.id)).collect();
        let mut denials = self.exchanges().filter(|exchange| !exchange.allowed);
        let gives_waits = denials.any(|denial| denial.claims.iter().any(|claim| claim.subject == Subject::Wait));
        let lines = [
            (!main.is_empty()).then(|| format!("what these skipped cases ask: {}", main.join(", "))),
            (!self.options.has_key()).then(|| "separate keys. To check them, give --key-header".to_owned()),
            (!gives_waits).then(|| "waits. To check them, send Retry-After with each denial".to_owned()),
            Some("long rests, costs other than 1, and errors under a token. Those need an adapter".to_owned()),
        ];
        lines.into_iter().flatten().collect()
    }

    fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.attempts.iter().flat_map(|attempt| &attempt.recording.exchanges)
    }
}
