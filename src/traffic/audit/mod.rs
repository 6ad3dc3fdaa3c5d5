//! Whether the decisions in a log kept to a quota.

mod books;
mod fit;
mod ledger;
mod options;
mod pipeline;
mod proof;
mod rounding;
mod rules;

use std::cmp::Reverse;
use std::io::Read;

use serde::Serialize;

use self::books::{Books, Entry};
use self::ledger::{Fate, Logged};
use self::pipeline::grade_all;
use self::rules::{Leeway, Rules};
use super::error::{Choice, Error};
use super::log::{Log, LogOptions, Recorded, Row};
use super::source::Totals;
use crate::core::{Nanos, Positive, Rate, number};

pub use books::KeyViolations;
pub use fit::FittingQuota;
pub use options::{AuditOptions, OtherStatuses};
pub use proof::{Proof, Violation};

/// About 290 years, which leaves room to add a window.
const LONGEST_LOG_NS: u64 = u64::MAX / 2;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Audit {
    /// Whether the log proves no violation.
    pub passed: bool,
    pub capacity: Positive,
    #[serde(serialize_with = "number")]
    pub refill_rate: f64,
    pub traffic: Totals,
    #[serde(flatten)]
    pub decisions: Decisions,
    /// What the times were taken to be rounded to.
    pub resolution_s: Nanos,
    pub jitter_s: Nanos,
    /// Whether nginx's rounding was allowed for.
    pub nginx: bool,
    pub over_admissions: u64,
    pub wrong_denials: u64,
    /// The most frequent first.
    pub findings: Vec<KeyViolations>,
    /// Quotas under which there is no violation.
    pub fits: Vec<FittingQuota>,
    /// How many requests those were tried on: in a long log, the ones around the first violation.
    pub fit_requests: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Decisions {
    pub admitted: u64,
    pub denied: u64,
    /// Error statuses that may or may not have reached the limiter.
    pub unknown: u64,
    pub skipped: u64,
    #[serde(skip)]
    first_503: Option<u64>,
}

impl Decisions {
    /// Counts the row, and gives its fate unless it never reached the limiter.
    #[inline]
    fn add(&mut self, row: &Row, options: &AuditOptions) -> Option<Fate> {
        let denials = if options.denial_status.is_empty() { &[429][..] } else { &options.denial_status };
        let fate = match (row.recorded?, options.other_statuses) {
            (Recorded::Status(status), _) if denials.contains(&status) => Some(Fate::Denied),
            (Recorded::Allowed(false), _) => Some(Fate::Denied),
            (Recorded::Allowed(true) | Recorded::Status(100..400), _) | (_, Some(OtherStatuses::Admitted)) => {
                Some(Fate::Admitted)
            }
            (_, Some(OtherStatuses::Skipped)) => None,
            (_, Some(OtherStatuses::Unknown) | None) => Some(Fate::Unknown),
        };
        if row.recorded == Some(Recorded::Status(503)) {
            self.first_503.get_or_insert(row.line);
        }
        *match fate {
            Some(Fate::Admitted) => &mut self.admitted,
            Some(Fate::Denied) => &mut self.denied,
            Some(Fate::Unknown) => &mut self.unknown,
            None => &mut self.skipped,
        } += 1;
        fate
    }
}

pub fn audit(
    input: impl Read,
    capacity: Positive,
    rate: &Rate,
    reading: &LogOptions,
    options: &AuditOptions,
) -> Result<Audit, Error> {
    if !rate.per_second().is_finite() {
        return Err(Error::new("the rate is too large for a double"));
    }
    let mut log = Log::open(input, reading, Some(options.decision_column.clone()))?;
    let first = log.next_row()?.expect("a log has a request");
    let resolution = options.resolution.unwrap_or_else(|| match log.omits_seconds() {
        true => Nanos(rounding::MINUTE),
        false => rounding::resolution(log.times_ahead().chain([first.time])),
    });
    let jitter = options.jitter.unwrap_or_default();
    // Rounding puts no two times a whole step apart, so rows of different steps keep their order.
    let window_ns = resolution.0.saturating_sub(1) + 2 * jitter.0;
    let leeway = Leeway { window_ns, is_nginx: options.nginx || log.is_access_log() };
    let rules = Rules::new(capacity, rate.per_second(), leeway);

    let books = Books::new(&rules, Logged { at: 0, line: first.line, cost: first.cost, fate: Fate::Unknown });
    let (mut decisions, mut tokens, mut at) = (Decisions::default(), 0.0, 0);
    let (origin, mut first) = (first.time, Some(first));
    let (found, sample) = grade_all(books, || {
        while let Some(row) = if first.is_some() { first.take() } else { log.next_row()? } {
            let too_late =
                || Error::new("the log spans over 290 years; is the unit of its times right?").on_line(row.line);
            at = row.time.nanos_since(origin).filter(|&at| at < LONGEST_LOG_NS).ok_or_else(too_late)?;
            tokens += row.cost.get();
            if let Some(fate) = decisions.add(&row, options) {
                let (id, seen) =
                    (row.key.as_ref().map_or(0, |key| key.id), Logged { at, line: row.line, cost: row.cost, fate });
                return Ok(Some(Entry { key: row.key, id, seen }));
            }
        }
        Ok(None)
    })?;
    let passed = found.counts == [0, 0];
    if passed {
        check_for_doubt(&decisions, found.doubtful_line, leeway, options)?;
    }
    let requests = decisions.admitted + decisions.denied + decisions.unknown + decisions.skipped;
    let mut findings: Vec<_> = found.by_key.into_values().collect();
    findings.sort_by_key(|finding| (Reverse(finding.count), finding.proof.line));
    let (fits, fit_requests) = match passed {
        true => (vec![FittingQuota::new(capacity, *rate)], requests - decisions.skipped),
        false if !sample.shows_violation(capacity, *rate, leeway) => (Vec::new(), 0),
        false => (sample.fits(capacity, *rate, leeway), sample.rows.len() as u64),
    };
    let duration_s = Nanos(at).since(Nanos(0)).0;
    Ok(Audit {
        passed,
        capacity,
        refill_rate: rate.exact().down(),
        traffic: Totals { description: log.describe(), requests, tokens, duration_s, columns: Some(log.columns()) },
        decisions,
        resolution_s: resolution,
        jitter_s: jitter,
        nginx: leeway.is_nginx,
        over_admissions: found.counts[Violation::OverAdmission as usize],
        wrong_denials: found.counts[Violation::WrongDenial as usize],
        findings,
        fits,
        fit_requests,
    })
}

/// A pass must not rest on a reading that the user has not chosen.
fn check_for_doubt(
    decisions: &Decisions,
    doubtful_line: Option<u64>,
    leeway: Leeway,
    options: &AuditOptions,
) -> Result<(), Error> {
    let has_no_known_denial = decisions.denied == 0 && options.denial_status.is_empty();
    if let Some(line) = decisions.first_503.filter(|_| has_no_known_denial && leeway.is_nginx) {
        let error = Error::new("the log has a 503 and no 429, and nginx denies with 503 unless told otherwise");
        return Err(error.on_line(line).settled_by(Choice::DenialStatus, ["503", "429"]));
    }
    if let Some(line) = doubtful_line.filter(|_| options.other_statuses.is_none()) {
        let error = Error::new("this is over the quota only if requests with error statuses got past the limiter");
        return Err(error.on_line(line).settled_by(Choice::OtherStatuses, ["admitted", "skipped", "unknown"]));
    }
    if decisions.admitted + decisions.denied == 0 {
        let error = Error::new("every request has an error status, so the log shows no decision of the limiter");
        return Err(error.settled_by(Choice::OtherStatuses, ["admitted"]));
    }
    Ok(())
}
