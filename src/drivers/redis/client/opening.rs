//! Callers that a client lets through one at a time, by a lock of its own or a pool of one connection.
//!
//! Callers in other processes would not wait like that. So each of them gets, for its opening reads, the replies that
//! the first got. That is an order which Redis could have served: all those reads, and then the rest.

use super::command::{Command, Reads};
use super::link::Replies;

#[derive(Default)]
pub struct Opening {
    /// What the first caller read before it did anything else, a round trip at a time.
    reads: Vec<(Vec<Command>, Replies)>,
    is_complete: bool,
    /// How often the first of those has come.
    starts: usize,
    /// Whether it has come from a caller that may have sent it before, so that callers can no longer be counted.
    is_uncertain: bool,
    /// Which of them is next for the one caller that is under way.
    next: Option<usize>,
}

impl Opening {
    fn is_start(&self, commands: &[Command]) -> bool {
        !self.is_uncertain && self.reads.first().is_some_and(|(first, _)| first == commands)
    }

    /// Whether these commands would be a new caller's, were one more caller known to be `done`.
    pub fn awaits_done(&self, commands: &[Command], done: usize) -> bool {
        self.is_start(commands) && self.starts == done + 1
    }

    /// The first caller's replies, if these commands are surely among a later caller's opening reads.
    pub fn repeat(&mut self, commands: &[Command], done: usize) -> Option<&Replies> {
        if self.is_start(commands) {
            // Each caller that started has ended, so this is nobody's second try.
            self.is_uncertain = self.starts != done;
            self.next = (!self.is_uncertain).then_some(0);
            self.starts += 1;
            self.is_complete = true;
        }
        let index = self.next.take()?;
        let (_, replies) = self.reads.get(index).filter(|(read, _)| read == commands)?;
        self.next = Some(index + 1);
        Some(replies)
    }

    /// Follows commands that the server ran for this many callers.
    pub fn follow(&mut self, commands: &[Command], callers: usize, replies: Replies, reads: &Reads) {
        self.is_complete |= callers > 1 || !reads.cover(commands);
        if !self.is_complete {
            self.starts = 1;
            self.reads.push((commands.to_vec(), replies));
        }
    }
}
