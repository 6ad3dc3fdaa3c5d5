//! The likely cause of a service's failures, from the shape of its answers.

use std::collections::BTreeMap;

use super::bursts::{Burst, bursts};
use crate::core::Quota;
use crate::corpus::{Exchange, Recording, Subject};
use crate::drivers::{MeasuredCause, QuotaRange};
use crate::grade::Start;

/// Rates that fit over a wider ratio than this come from too few tokens to show that it is a bucket at all.
const WIDEST_FIT: f64 = 1.5;

/// A run's recordings, each with its case's id.
pub(super) struct Evidence<'a> {
    pub cases: Vec<(&'a str, &'a Recording)>,
    pub quota: Quota,
    pub fits: Option<QuotaRange>,
    /// How long the whole run took.
    pub seconds: f64,
}

impl Evidence<'_> {
    /// A wrong verdict makes headers wrong too, so they are blamed only where every verdict is right.
    pub fn causes(&self) -> Vec<MeasuredCause> {
        if self.cases.iter().all(|(_, recording)| self.wrong_step(recording).is_none()) {
            return self.wrong_headers();
        }
        let of_all = [Self::shared, Self::gross, Self::other_quota, Self::window].iter().find_map(|cause| cause(self));
        let causes = of_all.map_or_else(|| vec![self.forgotten(), self.uncapped(), self.race()], |cause| vec![cause]);
        causes.into_iter().filter(|cause| !cause.cases.is_empty()).collect()
    }

    fn shared(&self) -> Option<MeasuredCause> {
        let firsts = self.first_verdicts();
        let one_bucket = self.quota.capacity.get() + self.seconds * self.quota.refill_rate.per_second() + 1.0;
        let admitted = self.exchanges().filter(|exchange| exchange.allowed).count();
        let fits_one_bucket = firsts.len() > 1 && admitted > 0 && admitted as f64 <= one_bucket;
        // Where a fixed window never ends within the run, every key gets the same.
        let sizes: Vec<_> = self.bursts().filter(|burst| burst.pause.is_none()).map(|burst| burst.admitted).collect();
        let is_uneven =
            firsts.contains(&false) || sizes.iter().max() > sizes.iter().min().map(|size| size + 2).as_ref();
        let is_shared = (firsts.contains(&false) && firsts.contains(&true)) || (fits_one_bucket && is_uneven);
        (is_shared && self.fits.is_none()).then(|| {
            self.of_all(
                "shared-bucket",
                "the keys share one bucket: a new key is denied because others have used up the tokens".to_owned(),
                "check that the service limits by the key that is sent. If it limits by address, or all clients \
                 together, give no key",
            )
        })
    }

    fn gross(&self) -> Option<MeasuredCause> {
        let firsts = self.first_verdicts();
        let (id, cause, fix) = if self.exchanges().all(|exchange| exchange.allowed) {
            (
                "allows-everything",
                "no request was denied: there is no limit on this URL, or a far higher one",
                "check that the limiter covers this URL and method, and that no cache answers before it",
            )
        } else if self.exchanges().all(|exchange| !exchange.allowed) {
            ("denies-everything", "every request was denied", "check --denial-status, and that new keys are accepted")
        } else if !firsts.is_empty() && !firsts.contains(&true) {
            ("starts-empty", "a new key's first request is denied", "make each new bucket full")
        } else {
            return None;
        };
        Some(self.of_all(id, cause.to_owned(), fix))
    }

    fn other_quota(&self) -> Option<MeasuredCause> {
        let fits = self.fits.filter(|fits| fits.refill_rate[1] < fits.refill_rate[0] * WIDEST_FIT)?;
        let fix = "correct its settings, or the quota given here. In nginx, `burst=N nodelay` is a capacity of N + 1";
        Some(self.of_all("other-quota", format!("it is a token bucket with another quota: {fits}"), fix))
    }

    /// In a window, tokens come back all at once or not at all.
    fn window(&self) -> Option<MeasuredCause> {
        let (firsts, later): (Vec<_>, Vec<_>) = self.bursts().partition(|burst| burst.pause.is_none());
        let stopped = firsts.iter().filter(|burst| burst.was_stopped).map(|burst| burst.admitted);
        let limit = if self.has_fresh_keys() { stopped.min() } else { stopped.max() }?;
        self.cases.iter().find_map(|(_, recording)| recording.wrong_verdict(self.quota, |allowed| !allowed))?;
        let fix = "earn tokens all the time, in proportion to the time since the last request";
        if later.is_empty() {
            let cause = format!(
                "after {limit} requests, none came back in {:.0} s: it is a fixed window that is longer than that, or it \
                 hardly refills",
                self.seconds
            );
            return Some(self.of_all("fixed-window", cause, fix));
        }
        let cause = format!("it is a fixed window, not a token bucket: nothing comes back, and then {limit} at once");
        (limit > 1 && later.iter().all(|burst| burst.admitted >= limit || !burst.was_stopped))
            .then(|| self.of_all("fixed-window", cause, fix))
    }

    fn forgotten(&self) -> MeasuredCause {
        let (capacity, rate) = (self.quota.capacity.get(), self.quota.refill_rate.per_second());
        let pause_before_refill = |recording: &Recording| {
            let burst = self.wrong_burst(recording).filter(|burst| burst.admitted as f64 >= capacity.floor())?;
            burst.pause.filter(|pause| pause * rate < capacity)
        };
        let shortest = self.cases.iter().filter_map(|(_, case)| pause_before_refill(case)).fold(f64::MAX, f64::min);
        MeasuredCause {
            id: "bucket-forgotten".to_owned(),
            cause: format!(
                "it forgets a bucket that is not in use: {shortest:.1} s after a denial, one was full again"
            ),
            fix: format!(
                "keep each bucket for the {:.1} s that it takes to fill. Traefik has no setting for that; to check \
                 all else, add --max-idle 1",
                capacity / rate
            ),
            cases: self.failing(|recording| pause_before_refill(recording).is_some()),
        }
    }

    fn uncapped(&self) -> MeasuredCause {
        let (capacity, rate) = (self.quota.capacity.get(), self.quota.refill_rate.per_second());
        let after_a_rest = |recording: &Recording| {
            let (burst, wrong) = self.wrong_burst(recording).zip(self.wrong_step(recording))?;
            let rested = |&step: &usize| {
                let [before, at] = [step - 1, step].map(|step| recording.exchanges[step].at);
                at.low.since(before.high).0 * rate > 1.0
            };
            (burst.steps.start.max(1)..=wrong).rfind(rested).filter(|began| (wrong - began + 1) as f64 > capacity)
        };
        MeasuredCause {
            id: "over-capacity".to_owned(),
            cause: "after a rest, a bucket holds more than its capacity".to_owned(),
            fix: "cap the balance after adding the refill, and move the timestamp on at every call".to_owned(),
            cases: self.failing(|recording| after_a_rest(recording).is_some()),
        }
    }

    fn race(&self) -> MeasuredCause {
        let is_race = |recording: &Recording| {
            let wrong = self.wrong_step(recording).map(|step| &recording.exchanges[step]);
            wrong.is_some_and(|exchange| exchange.allowed && exchange.simultaneous)
        };
        let is_alone = self.cases.iter().all(|(_, case)| is_race(case) || self.wrong_step(case).is_none());
        MeasuredCause {
            id: "race".to_owned(),
            cause: "simultaneous requests spend the same token".to_owned(),
            fix: "read and write a bucket in one step: under a lock, or in one script".to_owned(),
            cases: self.failing(|recording| is_alone && is_race(recording)),
        }
    }

    fn wrong_headers(&self) -> Vec<MeasuredCause> {
        let mut by_header = BTreeMap::new();
        for (id, recording) in &self.cases {
            let Some((_, Some(claim))) = recording.first_wrong(self.quota) else { continue };
            let meaning = match claim.subject {
                Subject::Wait => "the seconds until the next token, rounded up",
                Subject::Remaining => "the tokens that are left after this request, rounded down",
                Subject::Reset => "the time until the bucket is full, or until its next token",
                Subject::Limit { .. } => "the capacity, or the rate",
            };
            let (id, header) = ((*id).to_owned(), claim.header);
            let new = || MeasuredCause {
                id: "wrong-header".to_owned(),
                cause: format!("it decides rightly, but its {header} header is wrong"),
                fix: format!("send {meaning}. If the header is another limiter's, add --ignore-header {header}"),
                cases: Vec::new(),
            };
            by_header.entry(header).or_insert_with(new).cases.push(id);
        }
        by_header.into_values().collect()
    }

    fn of_all(&self, id: &str, cause: String, fix: &str) -> MeasuredCause {
        MeasuredCause { id: id.to_owned(), cause, fix: fix.to_owned(), cases: self.failing(|_| true) }
    }

    fn failing(&self, is_explained: impl Fn(&Recording) -> bool) -> Vec<String> {
        let cases = self.cases.iter().filter(|(_, case)| case.first_wrong(self.quota).is_some() && is_explained(case));
        cases.map(|(id, _)| (*id).to_owned()).collect()
    }

    fn wrong_step(&self, recording: &Recording) -> Option<usize> {
        recording.wrong_verdict(self.quota, |_| true).map(|mismatch| mismatch.step)
    }

    /// The burst with the first wrong verdict, if that is an admission.
    fn wrong_burst(&self, recording: &Recording) -> Option<Burst> {
        let step = self.wrong_step(recording)?;
        bursts(recording).into_iter().find(|burst| burst.steps.contains(&step))
    }

    fn has_fresh_keys(&self) -> bool {
        self.cases.iter().all(|(_, recording)| recording.start == Start::Full)
    }

    /// Whether each fresh key's first request was admitted.
    fn first_verdicts(&self) -> Vec<bool> {
        let firsts = self.cases.iter().filter(|_| self.has_fresh_keys()).flat_map(|(_, recording)| {
            (0..).map_while(|key| recording.exchanges.iter().find(|exchange| exchange.key == key))
        });
        firsts.map(|exchange| exchange.allowed).collect()
    }

    fn bursts(&self) -> impl Iterator<Item = Burst> {
        self.cases.iter().flat_map(|(_, recording)| bursts(recording))
    }

    fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.cases.iter().flat_map(|(_, recording)| &recording.exchanges)
    }
}
