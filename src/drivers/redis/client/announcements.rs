//! The file in which an adapter says where it is in a case. `docs/protocol.md` has its lines.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::text::excerpt;

/// Times are in nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Announcement {
    Case { now_ns: u64 },
    Step { index: usize, now_ns: u64 },
    Race { callers: usize },
    Done,
}

impl Announcement {
    fn parse(line: &str) -> Option<Self> {
        Some(match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["case", _id, now] => Self::Case { now_ns: now.parse().ok()? },
            ["step", index, now] => Self::Step { index: index.parse().ok()?, now_ns: now.parse().ok()? },
            ["race", callers] => Self::Race { callers: callers.parse().ok()? },
            ["done"] => Self::Done,
            _ => return None,
        })
    }
}

pub struct Announcements {
    file: File,
    unfinished: Vec<u8>,
}

impl Announcements {
    pub fn create(path: &Path) -> io::Result<Self> {
        File::create_new(path).map(|file| Self { file, unfinished: Vec::new() })
    }

    /// The lines that are new.
    pub fn read(&mut self) -> Result<Vec<Announcement>, String> {
        // This runs before every command, and `read_to_end` would make four system calls of it.
        let mut chunk = [0; 512];
        loop {
            let length =
                self.file.read(&mut chunk).map_err(|error| format!("cannot read the adapter's events: {error}"))?;
            self.unfinished.extend_from_slice(&chunk[..length]);
            if length < chunk.len() {
                break;
            }
        }
        let end = memchr::memrchr(b'\n', &self.unfinished).map_or(0, |index| index + 1);
        let lines: Vec<_> = self.unfinished.drain(..end).collect();
        let wrong = |line: &str| {
            format!("the adapter wrote a line that is no event to BUCKETPROOF_REDIS_EVENTS: {}", excerpt(line))
        };
        String::from_utf8_lossy(&lines)
            .lines()
            .map(|line| Announcement::parse(line).ok_or_else(|| wrong(line)))
            .collect()
    }
}
