//! The times that follow from a balance: a wait that is reported, the time to fill, and when a caller is served.

use super::bounds::Bounds;
use super::envelope::Envelope;
use super::slack::{LONGEST_WAIT, token_noise};
use super::span::Span;
use crate::core::{Nanos, Seconds, Tokens};

impl Envelope<'_> {
    /// The wait that a denial may report.
    pub(super) fn wait(&self, needed: Tokens, available: Span<Tokens>) -> Span<Seconds> {
        let wait = self.reported_time_until(needed, available);
        let Some(exact) = self.indisputable_wait(needed, available) else { return wait };
        let error = self.clock_error();
        let rounding = (self.resolution() - error).max(error + self.reported_noise() / self.pace.rate);
        Span { high: exact + rounding + self.behind, ..wait }
    }

    pub(super) fn time_to_fill(&self) -> Span<Seconds> {
        self.reported_time_until(self.capacity, self.balance_for(self.capacity))
    }

    /// When a caller that begins to wait now may be served. Carries on from when it was, if it was.
    pub(super) fn acquire(&mut self, cost: Tokens, granted_ns: Option<f64>) -> Bounds {
        let (began, needed, balance) = (self.latest.high, self.needed_for(cost), self.balance_for(cost));
        let lacking = needed - self.plain.high - self.slack();
        let noise = self.clock_noise;
        let at_once = Seconds::ZERO - noise;
        let shortest = if balance.high >= needed { at_once } else { lacking / self.pace.fastest - self.early_tick() };
        let longest = if balance.low >= needed {
            self.resolution() + noise
        } else {
            let deficit = needed - self.cut_for_report(balance).low;
            let by_batches = self.pace.longest_for_batches(deficit).map(|batches| batches + noise + self.resolution());
            by_batches.into_iter().fold(self.longest_wait(deficit + token_noise(self.capacity)), Seconds::min)
        };
        let wait = Span { low: shortest.max(at_once), high: longest };
        let bounds = Bounds { granted: wait.map(|wait| began.since(Nanos(0)) + wait), ..Bounds::ANY };
        if let Some(granted_ns) = granted_ns {
            // A limiter that reserves counts from when the tokens were due, and one that polls from when it woke.
            let woke = Nanos(granted_ns.round() as u64).max(began);
            let due = Nanos(woke.0.saturating_sub(self.terms.traits.wait_resolution_ns.unwrap_or(0))).max(began);
            self.advance_to(Span { low: due, high: woke });
            self.spend(cost, 1, granted_ns / 1e9 >= bounds.granted.low.0);
        }
        bounds
    }

    fn reported_time_until(&self, needed: Tokens, balance: Span<Tokens>) -> Span<Seconds> {
        let deficit = self.cut_for_report(balance).widened(self.reported_noise()).short_of(needed);
        let shortest = deficit.low / self.pace.fastest - self.clock_error() - self.early_tick();
        // After the clock steps back, a limiter may count the wait from either time.
        Span { low: shortest.max(Seconds::ZERO).min(LONGEST_WAIT), high: self.longest_wait(deficit.high) + self.behind }
    }

    fn longest_wait(&self, deficit: Tokens) -> Seconds {
        let earning = deficit / self.pace.slowest;
        (if self.on_grid { self.pace.next_tick(earning) } else { earning }) + self.clock_error() + self.resolution()
    }

    fn resolution(&self) -> Seconds {
        Nanos(self.terms.traits.wait_resolution_ns.unwrap_or(0)).since(Nanos(0))
    }

    /// Ticks counted from 1970 come early for a bucket that was made between two of them.
    fn early_tick(&self) -> Seconds {
        let is_between_ticks = self.on_grid && !self.pace.is_on_grid(self.terms.epoch.0 * 1e9);
        if is_between_ticks { self.pace.tick } else { Seconds::ZERO }
    }

    /// A wait that every number system gets exactly, and that needs no rounding up: one more unit is then a fault.
    fn indisputable_wait(&self, needed: Tokens, available: Span<Tokens>) -> Option<Seconds> {
        let is_power_of_two = |value: f64| value > 0.0 && value.to_bits() << 12 == 0;
        let (deficit, rate) = (needed - available.only()?, self.pace.rate);
        let (wait, resolution_ns) = (deficit / rate, self.terms.traits.wait_resolution_ns?);
        // Above 512 a second, a token no longer takes whole nanoseconds.
        // A limiter may also go by the share of the capacity that is missing, times the time to fill.
        let exact =
            self.on_grid && [deficit.0, rate.0, self.capacity.0].into_iter().all(is_power_of_two) && rate.0 <= 512.0;
        (exact && (wait.0 * 1e9) % resolution_ns as f64 == 0.0 && self.pace.next_tick(wait) == wait).then_some(wait)
    }
}
