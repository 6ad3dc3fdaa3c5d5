//! Child processes that do not outlive the run.

use std::io;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::driver::DriverError;

type Shared = Mutex<Box<dyn ChildWrapper>>;

const POLL: Duration = Duration::from_millis(20);

static LIVING: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C, SIGTERM and SIGHUP kill every [`Child`] and make [`check_interrupt`] fail, so that the run
/// unwinds and cleans up. A second signal exits at once.
pub fn catch_interrupts() {
    static CAUGHT: Once = Once::new();
    CAUGHT.call_once(|| {
        for signal in stop_signals() {
            // Only a signal that cannot be caught gives an error.
            let _ = flag::register_conditional_shutdown(signal, 130, &INTERRUPTED);
            let _ = flag::register(signal, &INTERRUPTED);
        }
        std::thread::spawn(|| {
            while check_interrupt().is_ok() {
                std::thread::sleep(POLL);
            }
            for child in lock(&LIVING).iter().filter_map(Weak::upgrade) {
                let _ = lock(&child).start_kill();
            }
        });
    });
}

/// The signals that ask us to stop. To catch SIGHUP would undo `nohup`, so it is one only if Linux says that it is not
/// being ignored.
pub fn stop_signals() -> Vec<i32> {
    const SIGHUP: i32 = 1;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let hangup = ignored.filter(|mask| mask >> (SIGHUP - 1) & 1 == 0).map(|_| SIGHUP);
    [SIGINT, SIGTERM].into_iter().chain(hangup).collect()
}

/// Fails once the user has asked to stop.
pub fn check_interrupt() -> Result<(), DriverError> {
    if INTERRUPTED.load(Ordering::SeqCst) { Err(DriverError::Interrupted) } else { Ok(()) }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A process and all that it starts, killed on drop.
#[derive(Debug)]
pub struct Child(Arc<Shared>);

impl Child {
    /// Starts `command`. On Linux it also dies with the calling thread, so that not even SIGKILL leaves it behind:
    /// keep it on that thread.
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        #[cfg(target_os = "linux")]
        command.wrap(process_wrap::std::PropagateThreadDeath::new(9)?);
        let mut living = lock(&LIVING);
        let child = Arc::new(Mutex::new(command.spawn()?));
        living.retain(|child| child.strong_count() > 0);
        living.push(Arc::downgrade(&child));
        Ok(Self(child))
    }

    pub fn pipes(&self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        let mut child = lock(&self.0);
        (child.stdin().take(), child.stdout().take(), child.stderr().take())
    }

    /// How the process itself ended, if it has.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        lock(&self.0).inner_mut().try_wait().ok().flatten()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let mut child = lock(&self.0);
        let _ = child.start_kill();
        // It may have left its group.
        let _ = child.inner_mut().kill();
    }
}
