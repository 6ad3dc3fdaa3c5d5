//! A progress bar for long runs.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run shorter than this gets no bar.
const LONG_RUN: Duration = Duration::from_secs(1);

/// Runs `work`, with a bar on stderr once it has taken a while, if that is a terminal. `work` gets a function to
/// call with the number of cases just done.
pub fn with_progress<T>(total: Option<u64>, work: impl FnOnce(&(dyn Fn(usize) + Sync)) -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work(&|_| ());
    }
    let template = if total.is_some() { "{wide_bar} {pos}/{len} cases, {elapsed}" } else { "{pos} cases, {elapsed}" };
    let style = ProgressStyle::with_template(template).expect("a fixed template");
    let bar = &ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden()).with_style(style);
    std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            if finished.recv_timeout(LONG_RUN) == Err(RecvTimeoutError::Timeout) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(Duration::from_millis(200));
                let _ = finished.recv();
                bar.finish_and_clear();
            }
        });
        work(&|done| bar.inc(done as u64))
    })
}
