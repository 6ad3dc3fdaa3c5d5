//! The ledgers of the keys that are live, and the findings of all.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::ledger::{Found, Ledger, Logged};
use super::proof::{Proof, Violation};
use super::rules::Rules;
use crate::traffic::log::{Key, SWEEP_FLOOR};

/// Past this many findings, violations are only counted.
const MAX_FINDINGS: usize = 10_000;

/// One key's violations of one kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KeyViolations {
    pub kind: Violation,
    pub key: Option<String>,
    pub count: u64,
    /// The shortest stretch that proves the first of them.
    #[serde(flatten)]
    pub proof: Proof,
}

#[derive(Default)]
pub(super) struct Findings {
    pub counts: [u64; 2],
    pub doubtful_line: Option<u64>,
    pub by_key: BTreeMap<(Option<String>, usize), KeyViolations>,
}

impl Findings {
    fn add(&mut self, key: Option<&Key>, found: Found) {
        self.doubtful_line = self.doubtful_line.into_iter().chain(found.doubtful_line).min();
        for kind in [Violation::OverAdmission, Violation::WrongDenial] {
            let (count, Some(proof)) = (found.counts[kind as usize], found.first[kind as usize]) else { continue };
            self.counts[kind as usize] += count;
            let place = (key.map(|key| key.name.clone()), kind as usize);
            if self.by_key.len() < MAX_FINDINGS || self.by_key.contains_key(&place) {
                let key = place.0.clone();
                self.by_key.entry(place).or_insert(KeyViolations { kind, key, count: 0, proof }).count += count;
            }
        }
    }
}

/// A decision, and whose it was.
#[derive(Clone)]
pub(super) struct Entry {
    pub key: Option<Arc<Key>>,
    /// A copy of the key's, so that the thread that grades need not touch memory that the reader is writing.
    pub id: usize,
    pub seen: Logged,
}

struct Account<'a> {
    key: Option<Arc<Key>>,
    ledger: Ledger<'a>,
}

pub(super) struct Books<'a> {
    rules: &'a Rules,
    live: HashMap<usize, Box<Account<'a>>>,
    next_sweep: usize,
    /// No key that is not live has had a row since this one.
    quiet_since: Logged,
    /// The next sweep forgets the keys that have had no row since this one.
    mark: Logged,
    findings: Findings,
}

impl<'a> Books<'a> {
    pub fn new(rules: &'a Rules, first: Logged) -> Self {
        let (live, findings) = Default::default();
        Self { rules, live, next_sweep: SWEEP_FLOOR, quiet_since: first, mark: first, findings }
    }

    /// Says whether a violation has come to light.
    #[inline]
    pub fn push(&mut self, &Entry { ref key, id, seen }: &Entry) -> bool {
        if self.live.len() >= self.next_sweep {
            self.sweep(seen);
        }
        let new = || Box::new(Account { key: key.clone(), ledger: Ledger::new(self.rules, &self.quiet_since) });
        let ledger = &mut self.live.entry(id).or_insert_with(new).ledger;
        ledger.push(seen);
        ledger.found.counts != [0, 0] || self.findings.counts != [0, 0]
    }

    /// A bucket that is surely full again is as good as new.
    fn sweep(&mut self, now: Logged) {
        if now.at - self.mark.at > self.rules.forget_after_ns() {
            self.close(self.mark.at, now.at);
            (self.quiet_since, self.mark) = (self.mark, now);
        }
        self.next_sweep = self.live.len() + self.live.len() / 2 + SWEEP_FLOOR;
    }

    fn close(&mut self, idle_since: u64, now: u64) {
        let mut idle: Vec<_> = self.live.extract_if(|_, account| account.ledger.latest < idle_since).collect();
        idle.sort_unstable_by_key(|(id, _)| *id);
        for (_, account) in &mut idle {
            account.ledger.settle_before(now);
            self.findings.add(account.key.as_deref(), account.ledger.found);
        }
    }

    /// Grades the rows whose windows close before `now`.
    pub fn finish(mut self, now: u64) -> Findings {
        self.close(u64::MAX, now);
        self.findings
    }
}
