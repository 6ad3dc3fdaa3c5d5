//! The time that a client's commands run at.

use redis::Cmd;

use crate::corpus::Trace;

/// How much the clock should tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Refusals,
    Expiry,
    /// Also each command that a script runs.
    Commands,
}

#[derive(Clone, Copy)]
pub struct Moment {
    /// Since 1970.
    now_ns: u64,
    latest_ns: u64,
    /// Whether the client goes by the server's clock. If not, it is the client's clock that steps back, and keys go on
    /// expiring by the latest time.
    pub is_servers: bool,
}

impl Moment {
    /// For what a client sends before any case.
    pub const FIRST: Self = Self::at(Trace::EPOCHS[0] * 1_000_000_000);

    const fn at(now_ns: u64) -> Self {
        Self { now_ns, latest_ns: now_ns, is_servers: false }
    }

    pub fn start_case(&mut self, now_ns: u64) {
        *self = Self { is_servers: self.is_servers, ..Self::at(now_ns) };
    }

    pub fn move_to(&mut self, now_ns: u64) {
        (self.now_ns, self.latest_ns) = (now_ns, self.latest_ns.max(now_ns));
    }

    pub fn expiry_ms(&self) -> u64 {
        (if self.is_servers { self.now_ns } else { self.latest_ns }) / 1_000_000
    }

    /// Appends the arguments that `enter.lua` takes.
    pub fn arguments(&self, database: usize, detail: Detail, command: &mut Cmd) {
        let micros = self.now_ns / 1000;
        command.arg(self.expiry_ms()).arg(micros / 1000).arg(micros / 1_000_000).arg(micros % 1_000_000).arg(database);
        command.arg(["none", "expiry", "commands"][detail as usize]);
    }
}
