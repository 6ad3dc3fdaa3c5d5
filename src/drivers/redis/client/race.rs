//! The order in which simultaneous callers are served.
//!
//! They go in rounds. A round starts once every caller has sent a command or is done, and serves the reads first. So
//! all callers read before any writes, and of those that try optimistically only one wins each time.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use super::command::{Command, Reads, Signature};
use super::link::Link;
use super::opening::Opening;
use super::relay::Relay;

/// Callers that send nothing for this long are taken to be waiting inside the client, as for a pool's connection.
const FIRST_PATIENCE: Duration = Duration::from_secs(1);
const LATER_PATIENCE: Duration = Duration::from_millis(300);
/// The wait for more callers than the client has ever had under way.
const SETTLING: Duration = Duration::from_millis(10);
/// A silence of this length, from all but a round's winner, is callers sleeping before they try again.
const BACKOFF: Duration = Duration::from_millis(25);
/// Once a case's races have slept or lasted this long, callers that try again are served one at a time.
const MOST_BACKOFF: Duration = Duration::from_secs(1);
const MOST_CONTENTION: Duration = Duration::from_secs(5);
/// A busy machine makes any race last, so that alone cuts no case short of this many rounds.
const LEAST_ROUNDS: usize = 80;

pub type Links = BTreeMap<u64, Link>;

/// What races have shown of the client, and cost.
#[derive(Default)]
pub struct History {
    /// The most callers that it has under way at once, if that is limited.
    width: Option<usize>,
    backoff: Duration,
    contention: Duration,
    rounds: usize,
}

impl History {
    pub fn start_case(&mut self) {
        *self = Self { width: self.width, ..Self::default() };
    }

    fn is_spent(&self) -> bool {
        self.backoff > MOST_BACKOFF || (self.contention > MOST_CONTENTION && self.rounds > LEAST_ROUNDS)
    }
}

pub struct Race {
    callers: usize,
    done: usize,
    round: usize,
    /// As in [`History`], but lowered while callers stay away.
    width: usize,
    last_heard: Instant,
    heard_since_round: usize,
    served: HashMap<Signature, usize>,
    /// Links in the order of their first command.
    order: Vec<u64>,
    /// The links that several callers use at once.
    shared: BTreeSet<u64>,
    opening: Opening,
}

/// How many callers sent these commands, if each began alike.
fn copies(commands: &[Command]) -> usize {
    commands.iter().filter(|command| **command == commands[0]).count()
}

impl Race {
    pub fn new(callers: usize, history: &History) -> Self {
        Self {
            callers,
            done: 0,
            round: 0,
            width: history.width.unwrap_or(callers),
            last_heard: Instant::now(),
            heard_since_round: 0,
            served: HashMap::new(),
            order: Vec::new(),
            shared: BTreeSet::new(),
            opening: Opening::default(),
        }
    }

    pub fn is_over(&self) -> bool {
        self.done >= self.callers
    }

    /// The winner of a round is done at once, whether or not the others sleep.
    pub fn hear_done(&mut self) {
        self.done += 1;
        self.last_heard = Instant::now();
    }

    /// Notes that a caller has sent something.
    pub fn hear(&mut self, history: &mut History) {
        let silence = std::mem::replace(&mut self.last_heard, Instant::now()).elapsed();
        if self.round > 0 {
            history.contention += silence;
        }
        self.heard_since_round += 1;
        if self.round > 0 && self.heard_since_round <= 2 && silence >= BACKOFF {
            history.backoff += silence;
        }
    }

    /// Serves a round, if it is time for one.
    pub fn advance(&mut self, links: &mut Links, relay: &mut Relay, reads: &Reads, history: &mut History) {
        let mut turns: Vec<_> = links.iter_mut().filter(|(_, link)| !link.held.is_empty()).collect();
        if turns.is_empty() || !self.is_ready(&turns, history) {
            return;
        }
        self.hear(history);
        turns.sort_by_cached_key(|(id, link)| (!reads.cover(&link.held), link.held[0].name.clone(), self.place(**id)));
        let retrying = self.served.values().any(|&times| times > self.callers);
        if retrying && history.is_spent() {
            // What has been served least is furthest on, as the holder of a lock is beside those who want it.
            turns.sort_by_key(|(_, link)| self.served.get(&link.held[0].signature()).copied());
            turns.truncate(1);
        }
        for (id, link) in turns {
            self.serve(*id, link, relay, reads);
        }
        history.contention += self.last_heard.elapsed();
        (self.last_heard, self.heard_since_round) = (Instant::now(), 0);
        self.round += 1;
        history.rounds += 1;
    }

    fn is_ready(&mut self, turns: &[(&u64, &mut Link)], history: &mut History) -> bool {
        let callers = |(id, link): &(&u64, &mut Link)| match self.shared.contains(id) {
            true => link.held.len(),
            false => copies(&link.held),
        };
        let (waiting, left) = (turns.iter().map(callers).sum::<usize>(), self.callers - self.done);
        let patience = match self.round {
            _ if turns.len() == 1 && self.opening.awaits_done(&turns[0].1.held, self.done) => LATER_PATIENCE,
            _ if waiting >= left => Duration::ZERO,
            0 if waiting >= self.width => SETTLING,
            0 => FIRST_PATIENCE,
            _ if waiting >= self.width => Duration::ZERO,
            _ => LATER_PATIENCE,
        };
        if self.last_heard.elapsed() < patience {
            return false;
        }
        if waiting < left && (self.round == 0 || self.shared.is_empty() || !patience.is_zero()) {
            self.width = waiting;
        }
        if self.round == 0 && (waiting < left || history.width.is_some_and(|width| waiting > width)) {
            history.width = Some(waiting);
        }
        true
    }

    fn place(&self, id: u64) -> usize {
        self.order.iter().position(|known| *known == id).unwrap_or(self.order.len())
    }

    fn serve(&mut self, id: u64, link: &mut Link, relay: &mut Relay, reads: &Reads) {
        let (commands, place) = (std::mem::take(&mut link.held), self.place(id));
        let (callers, logged) = (copies(&commands), relay.log.as_ref().map_or(0, Vec::len));
        if place == self.order.len() {
            self.order.push(id);
        }
        if callers > 1 {
            self.shared.insert(id);
        }
        *self.served.entry(commands[0].signature()).or_default() += callers;
        if let Some(replies) = self.opening.repeat(&commands, self.done) {
            link.answer(&replies.bytes);
            commands
                .iter()
                .zip(&replies.values)
                .for_each(|(command, reply)| relay.note(command, reply, Vec::new(), true));
        } else {
            let replies = relay.serve(link, &commands);
            self.opening.follow(&commands, callers, replies, reads);
        }
        // Callers are told apart by connection; on a shared one by their order; and by turns if they take turns.
        let mut earlier: HashMap<Signature, usize> = HashMap::new();
        for served in relay.log.iter_mut().flat_map(|log| &mut log[logged..]) {
            let caller = match earlier.entry(served.command.signature()).or_default() {
                count if self.shared.contains(&id) => std::mem::replace(count, *count + 1),
                _ if self.order.len() == 1 && self.width == 1 => self.done,
                _ => place,
            };
            served.turn = Some((self.round, caller));
        }
    }
}
