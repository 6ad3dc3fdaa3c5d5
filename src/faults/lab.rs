//! New questions for a limiter that is still running.

use std::borrow::Cow;

use super::evidence::Exhibit;
use crate::core::{Quota, Traits};
use crate::corpus::{Breakage, Case, Failure, Generator, Suite};
use crate::drivers::{Driver, Hello};
use crate::grade::Strictness;

/// How many generated cases are searched for ones that tell two theories apart.
const POOL: usize = 300;
const LONGEST_QUESTION: usize = 60;

pub(super) struct Lab<'a> {
    /// `None` if no more may be asked.
    driver: Option<&'a mut dyn Driver>,
    pub hello: &'a Hello,
    /// The user's quotas, where it was checked at no others.
    pub only_quotas: Vec<Quota>,
    /// Every experiment so far.
    pub exhibits: Vec<Exhibit<'static>>,
}

impl<'a> Lab<'a> {
    pub fn new(driver: Option<&'a mut dyn Driver>, hello: &'a Hello, seen: &[Exhibit<'_>]) -> Self {
        let mut only_quotas = Vec::new();
        // With the built-in corpus left out, what is not a scenario is the user's own case, or one generated for them.
        if seen.iter().any(|exhibit| exhibit.case.is_scenario())
            && !seen.iter().any(|exhibit| exhibit.case.is_derived())
        {
            for trace in
                seen.iter().filter(|exhibit| exhibit.case.is_scenario()).filter_map(|exhibit| exhibit.case.trace())
            {
                only_quotas.extend((!only_quotas.contains(&trace.quota)).then_some(trace.quota));
            }
        }
        Self { driver: driver.filter(|_| !seen.iter().any(is_costly)), hello, only_quotas, exhibits: Vec::new() }
    }

    pub fn traits(&self) -> &'a Traits {
        &self.hello.traits
    }

    pub fn driver(&mut self) -> Option<&mut (dyn Driver + 'a)> {
        self.driver.as_deref_mut()
    }

    /// Plays those of the cases that lie within its traits, and gives those that it answered.
    pub fn ask(&mut self, mut cases: Vec<Case>) -> &[Exhibit<'static>] {
        cases.retain(|case| self.hello.skip_reason(case, Strictness::Tolerant).is_none());
        let asked: Vec<_> = cases.iter().collect();
        // The verdict is in, so a driver that fails now only ends the experiments.
        let replies = self.driver().filter(|_| !asked.is_empty()).and_then(|driver| driver.run(&asked, &|_| ()).ok());
        let (before, traits) = (self.exhibits.len(), self.traits());
        for (case, reply) in cases.into_iter().zip(replies.unwrap_or_default()) {
            let Some(exhibit) = Exhibit::new(Cow::Owned(case), Cow::Owned(reply), traits) else { continue };
            if is_costly(&exhibit) {
                self.driver = None;
            } else if !exhibit.reply.answers().is_empty() {
                self.exhibits.push(exhibit);
            }
        }
        &self.exhibits[before..]
    }

    /// Short cases that it could be asked. They are the same on every run.
    pub fn questions(&self, suites: &[Suite]) -> Vec<Case> {
        let generated = Generator::new(0, suites, *self.traits()).at_quotas(&self.only_quotas).take(POOL);
        generated.filter(|case| case.trace().is_none_or(|trace| trace.step_count() <= LONGEST_QUESTION)).collect()
    }
}

/// Whether it cost a restart or a timeout.
fn is_costly(exhibit: &Exhibit<'_>) -> bool {
    matches!(exhibit.failure, Some(Failure::Broken(kind, _)) if kind != Breakage::Error)
}
