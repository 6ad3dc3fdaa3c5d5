//! Child processes that do not outlive the run.

use std::io;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::driver::DriverError;

type Shared = Mutex<Box<dyn ChildWrapper>>;

static LIVING: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C and SIGTERM kill every [`Child`] and make [`check_interrupt`] fail, so that the run unwinds and
/// cleans up. A second signal exits at once.
pub fn catch_interrupts() {
    // The only error is a handler that is already set.
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::SeqCst) {
            std::process::exit(130);
        }
        for child in lock(&LIVING).iter().filter_map(Weak::upgrade) {
            let _ = lock(&child).start_kill();
        }
    });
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
