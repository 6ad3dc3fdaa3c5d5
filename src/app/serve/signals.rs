//! The signals that ask the server to stop.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};

/// SIGINT and SIGTERM. SIGHUP is left as it was inherited, so that `nohup` works.
#[cfg(unix)]
pub(super) struct StopSignals(Signal, Signal);
#[cfg(windows)]
pub(super) struct StopSignals(CtrlC, CtrlBreak);

impl StopSignals {
    pub fn catch() -> io::Result<Self> {
        #[cfg(unix)]
        return Ok(Self(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?));
        #[cfg(windows)]
        return Ok(Self(ctrl_c()?, ctrl_break()?));
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}
