//! The bounds on the answer to one step, from the range that the balance lies in.

use super::bounds::{Bounds, as_reported};
use super::envelope::{Envelope, is_whole};
use super::slack::token_noise;
use super::span::Span;
use crate::core::{Action, Answer, Seconds, Tokens};

impl Envelope<'_> {
    /// The bounds on the answer to one step. Carries on from the verdict in `answer`.
    pub fn act(&mut self, action: Action, answer: &Answer) -> Bounds {
        match action {
            Action::Take(cost) => {
                let bounds = self.take(Tokens(cost.get()), answer.allowed == Some(true));
                let has_reset = answer.reset_seconds.is_some() && self.is_trace && self.pace.rate.0 > 0.0;
                if has_reset { Bounds { reset_seconds: self.time_to_fill(), ..bounds } } else { bounds }
            }
            Action::Race { cost, callers } => self.race(Tokens(cost.get()), callers, answer.admitted.unwrap_or(0)),
            Action::Acquire { cost, .. } => self.acquire(Tokens(cost.get()), answer.granted_ns),
            Action::Retune(quota) => {
                self.retune(quota);
                Bounds::ANY
            }
        }
    }

    /// The verdicts that are acceptable. Carries on from `allowed`, the limiter's own.
    #[inline]
    pub fn weigh(&mut self, cost: Tokens, allowed: bool) -> Span<bool> {
        let acceptable = self.balance_for(cost).map(|balance| balance >= self.needed_for(cost));
        if allowed {
            self.spend(cost, 1, acceptable.high);
        }
        acceptable
    }

    fn take(&mut self, cost: Tokens, allowed: bool) -> Bounds {
        let (balance, needed) = (self.balance_for(cost), self.needed_for(cost));
        let noise = self.reported_noise();
        let mut bounds = Bounds { allowed: self.weigh(cost, allowed), ..Bounds::ANY };
        let reported = |balance| as_reported(self.cut_for_report(balance), noise, self.terms.traits);
        if allowed {
            let available = Span { low: balance.low.max(needed), ..balance };
            bounds.tokens_available = reported(available);
            bounds.tokens_remaining = reported(available.less(cost));
            bounds.tokens_consumed = Span::point(cost).widened(noise);
            bounds.deficit = Span::point(Tokens::ZERO).widened(noise);
            bounds.can_satisfy = Span::point(true);
            bounds.wait_seconds = Span::point(Seconds::ZERO);
            return bounds;
        }
        let available = balance.capped(needed);
        bounds.tokens_available = reported(available);
        bounds.tokens_remaining = bounds.tokens_available;
        bounds.tokens_consumed = Span::point(Tokens::ZERO);
        bounds.deficit = bounds.tokens_available.short_of(needed);
        let margin =
            if needed == self.capacity || is_whole(needed) { Tokens::ZERO } else { token_noise(self.capacity) };
        bounds.can_satisfy =
            Span::point(self.capacity).widened(margin).map(|most| self.pace.rate.0 > 0.0 && needed <= most);
        bounds.wait_seconds = match bounds.can_satisfy.only() {
            Some(false) => Span::point(Seconds::ZERO),
            Some(true) => self.wait(needed, available),
            None => Span { low: Seconds::ZERO, ..self.wait(needed, available) },
        };
        bounds
    }

    fn race(&mut self, cost: Tokens, callers: u32, admitted: u32) -> Bounds {
        let lent = cost - self.needed_for(cost);
        let covered = self.balance_for(cost).map(|balance| (((balance + lent).0 / cost.0) as u32).min(callers));
        if admitted > 0 {
            self.spend(cost, admitted, admitted <= covered.high);
        }
        Bounds { admitted: covered, ..Bounds::ANY }
    }
}
