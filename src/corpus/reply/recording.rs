//! What a running service did with a case, on the real clock.

use super::claim::Claim;
use crate::core::{Action, Answer, Nanos, Output, Positive, Quota, Tokens, Traits, Verdict};
use crate::grade::{Bounds, Grader, Mismatch, Observation, Span, Start, Strictness, Terms};
use crate::text::align_columns;

/// nginx cuts its rate, and each refill, to this part of a request.
const THOUSANDTH: f64 = 1e-3;
/// A failure shows this many requests from the start, and twice as many up to the wrong one.
const CONTEXT: usize = 3;

/// The requests that were really sent, which are not the case's steps: a drain goes on until it is denied.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// What each bucket held at time 0.
    pub start: Start,
    /// The most that a bucket may lose in all, by keeping thousandths of a token.
    pub most_lost: Tokens,
    /// In the order sent. Those sent together share their time, and the admitted ones come first.
    pub exchanges: Vec<Exchange>,
}

/// One request for one token, and its response.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    /// Which of the case's keys, from 0.
    pub key: usize,
    /// From sending to receiving.
    pub at: Span<Nanos>,
    pub allowed: bool,
    /// Whether others were in flight with it.
    pub simultaneous: bool,
    pub claims: Vec<Claim>,
}

impl Recording {
    /// What every service is taken to be. Its clock may tick every 4 ms, and then be cut to milliseconds.
    pub fn traits() -> Traits {
        let (clock_resolution_ns, wait_resolution_ns) = (Some(5_000_000), Some(1_000_000_000));
        Traits { unit_cost: true, clock_resolution_ns, wait_resolution_ns, ..Traits::default() }
    }

    /// The first wrong verdict or, if there is none, the first wrong header.
    pub fn first_wrong(&self, quota: Quota) -> Option<(Mismatch, Option<&Claim>)> {
        let wrong_header = |step: usize, exchange: &Exchange, bounds: Bounds| {
            let mut claims = self.exchanges[step].claims.iter();
            claims.find_map(|claim| Some((claim.judge(step, exchange.allowed, &bounds, quota)?, Some(claim))))
        };
        let wrong_verdict = self.wrong_verdict(quota, |_| true).map(|mismatch| (mismatch, None));
        wrong_verdict.or_else(|| self.find(quota, wrong_header))
    }

    /// The first wrong verdict at this quota, among those whose `allowed` is of interest.
    pub fn wrong_verdict(&self, quota: Quota, is_of_interest: impl Fn(bool) -> bool) -> Option<Mismatch> {
        self.find(quota, |step, &Exchange { allowed, .. }, bounds| {
            let (output, got) = (Output::Allowed, f64::from(allowed));
            (is_of_interest(allowed) && !bounds.allowed.contains(allowed)).then(|| Mismatch {
                step,
                output,
                accepted: bounds.get(output),
                got,
            })
        })
    }

    /// Shows the grader each request in turn, until `look` finds something in what was acceptable.
    fn find<T>(&self, quota: Quota, mut look: impl FnMut(usize, &Exchange, Bounds) -> Option<T>) -> Option<T> {
        struct Followed<'a> {
            grader: Grader<'a>,
            lost: f64,
            admitted: f64,
            is_unknown: bool,
        }
        let (traits, action) = (Self::traits(), Action::Take(Positive::new(1.0)?));
        let terms = Terms { start: self.start, ..Terms::new(&traits, Strictness::Tolerant) };
        let is_unknown = self.start == Start::Unknown;
        let new = || Followed { grader: Grader::new(quota, terms), lost: 0.0, admitted: 0.0, is_unknown };
        let mut buckets = Vec::new();
        self.exchanges.iter().enumerate().find_map(|(step, exchange)| {
            let &Exchange { key, at, allowed, simultaneous, .. } = exchange;
            buckets.resize_with(buckets.len().max(key + 1), new);
            let bucket = &mut buckets[key];
            let lost = (THOUSANDTH * (1.0 + bucket.admitted + at.high.since(Nanos(0)).0)).min(self.most_lost.0);
            if lost > bucket.lost {
                bucket.grader.may_have_kept(Tokens(lost - std::mem::replace(&mut bucket.lost, lost)));
            }
            let answer = Answer { reset_seconds: exchange.claims.first().map(|_| 0.0), ..allowed.into() };
            let bounds = bucket.grader.observe(Observation { at, action, answer: &answer });
            bucket.admitted += f64::from(allowed);
            if !allowed && std::mem::take(&mut bucket.is_unknown) {
                bucket.grader.held_at_most(Tokens(1.0 + THOUSANDTH));
            }
            // A limiter that reserves a token and then cancels cannot give it back once another waits behind it.
            if !allowed && simultaneous {
                bucket.grader.may_have_kept(Tokens(1.0));
            }
            look(step, exchange, bounds)
        })
    }

    /// The requests up to the first wrong one, as a table, and what is wrong with that one.
    pub fn describe(&self, quota: Quota) -> String {
        let Some((mismatch, claim)) = self.first_wrong(quota) else { return String::new() };
        let mut rows = vec![["request", "sent", "answered", "key", "expected", "got"].map(str::to_owned).to_vec()];
        let hidden = CONTEXT..(mismatch.step + 1).saturating_sub(2 * CONTEXT);
        let seconds = |at: Nanos| format!("{:.3} s", at.since(Nanos(0)).0);
        let verdict = |allowed| if allowed { Verdict::Allow } else { Verdict::Deny }.to_string();
        self.find(quota, |step, &Exchange { key, at, allowed, .. }, bounds| {
            if !hidden.contains(&step) {
                let expected = bounds.allowed.only().map_or("either".to_owned(), verdict);
                let [number, key] = [step, key].map(|index| (index + 1).to_string());
                rows.push(vec![number, seconds(at.low), seconds(at.high), key, expected, verdict(allowed)]);
            } else if step == hidden.start {
                let admitted = self.exchanges[hidden.clone()].iter().filter(|exchange| exchange.allowed).count();
                rows.push(vec![format!("... {} more, {admitted} of them allowed", hidden.len())]);
            }
            (step == mismatch.step).then_some(())
        });
        let complaint = match (claim, self.exchanges[mismatch.step].allowed) {
            (Some(claim), _) => claim.complaint(mismatch),
            (None, true) => "it was allowed, but no token was there even by the time that it was answered.".to_owned(),
            (None, false) => "it was denied, but a token was there already when it was sent.".to_owned(),
        };
        format!("{}\n  At request {}, {complaint}\n", align_columns(&rows), mismatch.step + 1)
    }
}
