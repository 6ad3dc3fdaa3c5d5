//! One life of an adapter process: lines in, lines out, and never a blocking call.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::drivers::DriverError;
use crate::drivers::child::{Child, check_interrupt, lock};
use crate::text::printable;

/// Room for every output on each of the most steps that a case may have.
pub(super) const MAX_LINE_BYTES: usize = 32 << 20;
const KEPT_STDERR_BYTES: usize = 2048;
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NoLine {
    Ended,
    Silent,
    TooLong,
}

#[derive(Default)]
struct Stderr {
    tail: Vec<u8>,
    total_bytes: usize,
}

pub(super) struct Session {
    child: Child,
    stdin: Option<Sender<Vec<u8>>>,
    stdout: Receiver<Vec<u8>>,
    stderr: Arc<Mutex<Stderr>>,
    stderr_reader: JoinHandle<()>,
    buffer: Vec<u8>,
    /// Where the next line starts in `buffer`.
    start: usize,
}

impl Session {
    /// The threads are never joined: a process that escaped the kill could hold a pipe open.
    pub fn start(mut command: Command) -> std::io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = Child::spawn(command)?;
        let (Some(mut stdin_pipe), Some(stdout_pipe), Some(stderr_pipe)) = child.pipes() else {
            unreachable!("all are piped")
        };
        let (stdin, requests) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || requests.iter().try_for_each(|bytes| stdin_pipe.write_all(&bytes)));
        let (chunks, stdout) = mpsc::sync_channel(256);
        thread::spawn(move || read_chunks(stdout_pipe, |chunk| chunks.send(chunk.to_vec()).is_ok()));
        let stderr = Arc::new(Mutex::new(Stderr::default()));
        let log = Arc::clone(&stderr);
        let stderr_reader = thread::spawn(move || {
            read_chunks(stderr_pipe, |chunk| {
                let mut log = lock(&log);
                log.total_bytes += chunk.len();
                log.tail.extend_from_slice(chunk);
                let excess = log.tail.len().saturating_sub(KEPT_STDERR_BYTES);
                log.tail.drain(..excess);
                true
            });
        });
        Ok(Self { child, stdin: Some(stdin), stdout, stderr, stderr_reader, buffer: Vec::new(), start: 0 })
    }

    /// A dead process shows up when its reply does not.
    pub fn send(&self, bytes: Vec<u8>) {
        let _ = self.stdin.as_ref().map(|stdin| stdin.send(bytes));
    }

    pub fn end_input(&mut self) {
        self.stdin = None;
    }

    /// The next line that is not blank.
    pub fn next_line(&mut self, timeout: Duration) -> Result<Result<&[u8], NoLine>, DriverError> {
        let began = Instant::now();
        let (mut searched, mut exited) = (self.start, false);
        loop {
            while let Some(offset) = memchr::memchr(b'\n', &self.buffer[searched..]) {
                let line = self.start..searched + offset;
                (self.start, searched) = (line.end + 1, line.end + 1);
                if !self.buffer[line.clone()].trim_ascii().is_empty() {
                    return Ok(Ok(&self.buffer[line]));
                }
            }
            self.buffer.drain(..std::mem::take(&mut self.start));
            searched = self.buffer.len();
            if searched > MAX_LINE_BYTES {
                return Ok(Err(NoLine::TooLong));
            }
            let received = self.stdout.recv_timeout(POLL);
            check_interrupt()?;
            match received {
                Ok(chunk) => self.buffer.extend_from_slice(&chunk),
                Err(RecvTimeoutError::Disconnected) => return Ok(Err(NoLine::Ended)),
                // A child of its own may keep the pipe open. One more poll lets its last words arrive.
                Err(RecvTimeoutError::Timeout) if exited => return Ok(Err(NoLine::Ended)),
                Err(RecvTimeoutError::Timeout) => exited = self.child.exit_status().is_some(),
            }
            if began.elapsed() >= timeout && memchr::memchr(b'\n', &self.buffer[searched..]).is_none() {
                return Ok(Err(NoLine::Silent));
            }
        }
    }

    /// What it wrote after its last line end.
    pub fn unfinished_line(&self) -> String {
        String::from_utf8_lossy(self.buffer[self.start..].trim_ascii()).into_owned()
    }

    /// How it ended, in words. Waits a moment for that and for the last of its stderr.
    pub fn ending(&self) -> String {
        let began = Instant::now();
        while (self.child.exit_status().is_none() || !self.stderr_reader.is_finished()) && began.elapsed() < 4 * POLL {
            thread::sleep(Duration::from_millis(1));
        }
        self.child.exit_status().map_or("closed its stdout".to_owned(), |status| format!("ended ({status})"))
    }

    pub fn stderr_bytes(&self) -> usize {
        lock(&self.stderr).total_bytes
    }

    pub fn stderr(&self) -> String {
        let log = lock(&self.stderr);
        // The first word may have been cut, and half a secret would not be recognised.
        let cut = log.tail.iter().position(u8::is_ascii_whitespace).filter(|_| log.total_bytes > log.tail.len());
        printable(String::from_utf8_lossy(&log.tail[cut.unwrap_or(0)..]).trim())
    }
}

fn read_chunks(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut chunk = vec![0; 1 << 16];
    while let Ok(length @ 1..) = pipe.read(&mut chunk)
        && take(&chunk[..length])
    {}
}
