//! One key's decisions, graded in the light that is kindest to each.
//!
//! A decision lies in a window after its row's time, and rows whose windows overlap may have come in any order. So an
//! admission is wrong only if it fails with all earlier ones as early as they can be, and itself as late. A denial is
//! wrong only if it fails all through its window, with each admission as late as it can be and still come before it.
//! One grader follows each of these two readings. A row waits in a queue until its window has closed.

use std::collections::VecDeque;

use super::proof::{Proof, ProofStart, ProofStarts, Violation};
use super::rules::Rules;
use crate::core::{Nanos, Number, Positive, Tokens};
use crate::grade::{Grader, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Admitted,
    Denied,
    /// It may have spent its tokens, or never have reached the limiter.
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Logged {
    /// Nanoseconds since the log's first row.
    pub at: u64,
    pub line: u64,
    pub cost: Positive,
    pub fate: Fate,
}

impl Logged {
    fn surely_spent(&self) -> f64 {
        if self.fate == Fate::Admitted { self.cost.get() } else { 0.0 }
    }

    fn perhaps_spent(&self) -> f64 {
        if self.fate == Fate::Denied { 0.0 } else { self.cost.get() }
    }
}

/// What was found for one key, by [`Violation`].
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    pub counts: [u64; 2],
    pub first: [Option<Proof>; 2],
    /// The first line that is an over-admission if the requests of unknown fate spent their tokens.
    pub doubtful_line: Option<u64>,
}

pub(super) struct Ledger<'a> {
    rules: &'a Rules,
    early: Grader<'a>,
    /// Its clock is one window behind the log's.
    late: Grader<'a>,
    /// As `early`, had every request of unknown fate been admitted.
    early_with_unknown: Option<Box<Grader<'a>>>,
    queue: VecDeque<Logged>,
    /// The rows that have left the queue.
    settled: u64,
    /// The costs in the queue that were surely spent, and perhaps spent; and the same of those that have left it.
    queued: [f64; 2],
    spent: [f64; 2],
    /// The denials that nothing excuses yet: each one's place among the key's rows, and its cost.
    open: VecDeque<(u64, f64)>,
    dearest_open: f64,
    starts: [ProofStarts; 2],
    pub latest: u64,
    pub found: Found,
}

const OVER: usize = Violation::OverAdmission as usize;
const DENIAL: usize = Violation::WrongDenial as usize;

impl<'a> Ledger<'a> {
    /// The key is known to have had no row since `quiet_since`.
    pub fn new(rules: &'a Rules, quiet_since: &Logged) -> Self {
        let mut starts = <[ProofStarts; 2]>::default();
        let Logged { at, line, .. } = *quiet_since;
        starts[DENIAL].push(ProofStart { level: rules.mean.refill(at), at, line, ..ProofStart::default() });
        let (early, late) = (rules.generous.grader(), rules.mean.grader());
        let (early_with_unknown, queue, settled, queued, spent, open, dearest_open, latest, found) = Default::default();
        Self {
            rules,
            early,
            late,
            early_with_unknown,
            queue,
            settled,
            queued,
            spent,
            open,
            dearest_open,
            starts,
            latest,
            found,
        }
    }

    /// Rows come in order of time.
    #[inline]
    pub fn push(&mut self, seen: Logged) {
        if seen.at > self.latest {
            self.settle_before(seen.at);
            self.latest = seen.at;
        }
        if seen.fate == Fate::Denied {
            self.open.push_back((self.settled + self.queue.len() as u64, seen.cost.get()));
            self.dearest_open = self.dearest_open.max(seen.cost.get());
        }
        self.queued = [self.queued[0] + seen.surely_spent(), self.queued[1] + seen.perhaps_spent()];
        self.queue.push_back(seen);
    }

    /// Grades the rows whose windows close before `now`. No row before that time is still to come.
    #[inline]
    pub fn settle_before(&mut self, now: u64) {
        if !self.open.is_empty() {
            self.excuse_denials();
        }
        while let Some(&seen) = self.queue.front().filter(|seen| seen.at + self.rules.window_ns < now) {
            self.queue.pop_front();
            let rest = [self.queued[0] - seen.surely_spent(), self.queued[1] - seen.perhaps_spent()];
            self.queued = if self.queue.is_empty() { [0.0; 2] } else { rest };
            match seen.fate {
                Fate::Denied => self.settle_denial(seen),
                _ => self.settle_spending(seen),
            }
            self.settled += 1;
        }
    }

    /// The balance is least just after an instant's admissions, so only those instants can excuse a denial.
    fn excuse_denials(&mut self) {
        let at = Span::point(Nanos(self.latest.saturating_sub(self.rules.window_ns)));
        let mut is_excused = |cost: f64| {
            Positive::new(cost + self.queued[1]).is_none_or(|needed| !self.late.observe_verdict(at, needed, false).low)
        };
        let dearest = self.dearest_open;
        if is_excused(dearest) {
            self.open.retain(|&(_, cost)| cost < dearest && !is_excused(cost));
            self.dearest_open = self.open.iter().map(|&(_, cost)| cost).fold(0.0, f64::max);
        }
    }

    fn window(&self, seen: &Logged) -> Span<Nanos> {
        Span { low: Nanos(seen.at), high: Nanos(seen.at + self.rules.window_ns) }
    }

    fn settle_denial(&mut self, seen: Logged) {
        if self.open.front().is_some_and(|&(place, _)| place == self.settled) {
            self.open.pop_front();
            self.found.counts[DENIAL] += 1;
            if self.found.first[DENIAL].is_none() {
                self.found.first[DENIAL] = Some(self.prove_denial(seen));
            }
            return;
        }
        // The bucket held less than this, since what is still in the queue may have come first.
        let held = seen.cost.get() + self.queued[0].max(0.0);
        if held < self.rules.capacity {
            self.early.observe_verdict(self.window(&seen), seen.cost, false);
            self.early.held_at_most(Tokens(held));
            self.may_start_excess(seen, held);
        }
    }

    #[inline]
    fn settle_spending(&mut self, seen: Logged) {
        let (rules, window) = (self.rules, self.window(&seen));
        if seen.fate == Fate::Unknown && self.early_with_unknown.is_none() {
            self.early_with_unknown = Some(Box::new(self.early.clone()));
        }
        if let Some(grader) = &mut self.early_with_unknown
            && !grader.observe_verdict(window, seen.cost, true).high
        {
            self.found.doubtful_line.get_or_insert(seen.line);
        }
        if seen.fate == Fate::Admitted {
            self.may_start_excess(seen, rules.capacity);
            self.spent[0] += seen.cost.get();
            if !self.early.observe_verdict(window, seen.cost, true).high {
                self.found.counts[OVER] += 1;
                if self.found.first[OVER].is_none() {
                    self.found.first[OVER] = Some(self.prove_excess(seen));
                }
            }
        }
        self.late.observe_verdict(Span::point(window.low), seen.cost, true);
        self.spent[1] += seen.cost.get();
        let level = rules.mean.refill(seen.at) - self.spent[1];
        self.starts[DENIAL].push(ProofStart {
            level,
            at: seen.at,
            line: seen.line,
            spent: self.spent[1],
            is_denial: false,
        });
        if self.starts[DENIAL].is_crowded() {
            // A bucket that was empty at such a start has since been full, so no earlier one can prove more.
            let margin = rules.mean.refill(rules.window_ns.saturating_add(rules.mean.tick_ns()));
            self.starts[DENIAL].forget_below(level - rules.capacity - margin);
        }
    }

    #[inline]
    fn may_start_excess(&mut self, Logged { at, line, fate, .. }: Logged, held: f64) {
        if self.found.first[OVER].is_none() {
            let level = held + self.spent[0] - self.rules.generous.refill(at);
            self.starts[OVER].push(ProofStart {
                level,
                at,
                line,
                spent: self.spent[0],
                is_denial: fate == Fate::Denied,
            });
        }
    }

    #[cold]
    fn prove_excess(&mut self, seen: Logged) -> Proof {
        let generous = &self.rules.generous;
        let level = self.spent[0] - generous.refill(seen.at + self.rules.window_ns + generous.tick_ns());
        let start = std::mem::take(&mut self.starts[OVER]).latest_below(level);
        let (proof, most) = if seen.cost.get() > self.rules.capacity {
            let alone = ProofStart { at: seen.at, line: seen.line, ..ProofStart::default() };
            (proof(alone, seen, seen, seen.cost.get()), self.rules.capacity)
        } else {
            (proof(start, seen, seen, self.spent[0]), self.spent[0] - start.spent - (level - start.level))
        };
        Proof { most_tokens: Some(Number(most)), ..proof }
    }

    /// Finds the latest row after which even an empty bucket would have held enough, all through the denial's window.
    #[cold]
    fn prove_denial(&mut self, seen: Logged) -> Proof {
        let (mean, mut spent, mut last) = (&self.rules.mean, self.spent[1], seen);
        let mut lowest = mean.refill(seen.at) - spent;
        for &later in self.queue.iter().filter(|later| later.fate != Fate::Denied) {
            (spent, last) = (spent + later.cost.get(), later);
            lowest = lowest.min(mean.refill(later.at) - spent);
        }
        let margin = mean.refill(self.rules.window_ns.saturating_add(mean.tick_ns()));
        proof(self.starts[DENIAL].latest_below(lowest - margin - seen.cost.get()), seen, last, spent)
    }
}

fn proof(start: ProofStart, wrong: Logged, last: Logged, spent: f64) -> Proof {
    Proof {
        line: wrong.line,
        from_line: start.line,
        to_line: last.line,
        seconds: Nanos(last.at).since(Nanos(start.at)).0,
        tokens: spent - start.spent,
        most_tokens: None,
        from_denial: start.is_denial,
    }
}
