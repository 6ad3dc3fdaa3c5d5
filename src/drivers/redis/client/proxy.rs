//! All that stands between the client and the server. One lock guards it, so commands have one order.

use super::announcements::{Announcement, Announcements};
use super::command::{Command, Reads};
use super::link::Link;
use super::race::{History, Links, Race};
use super::relay::Relay;

pub struct Proxy {
    pub relay: Relay,
    announcements: Announcements,
    reads: Reads,
    links: Links,
    race: Option<Race>,
    history: History,
    pub is_closed: bool,
}

impl Proxy {
    pub fn new(relay: Relay, announcements: Announcements, reads: Reads) -> Self {
        let (links, history) = (Links::new(), History::default());
        Self { relay, announcements, reads, links, race: None, history, is_closed: false }
    }

    pub fn is_racing(&self) -> bool {
        self.race.is_some()
    }

    pub fn connect(&mut self, id: u64, link: Link) {
        self.relay.seen.connected = true;
        self.links.insert(id, link);
    }

    pub fn disconnect(&mut self, id: u64) {
        if let Some(mut link) = self.links.remove(&id) {
            let held = std::mem::take(&mut link.held);
            self.relay.serve(&mut link, &held);
            link.hang_up();
        }
    }

    pub fn close(&mut self) {
        self.is_closed = true;
        std::mem::take(&mut self.links).values().for_each(Link::hang_up);
    }

    pub fn receive(&mut self, id: u64, mut commands: Vec<Command>) {
        self.catch_up();
        let Some(link) = self.links.get_mut(&id) else { return };
        if let Some(race) = &mut self.race {
            race.hear(&mut self.history);
            // A caller that must connect first is not to fall behind for it.
            let ahead = commands.iter().take_while(|command| link.held.is_empty() && command.is_setup()).count();
            link.held.extend(commands.drain(ahead..));
        }
        self.relay.serve(link, &commands);
        self.advance();
    }

    /// Serves a round of a race, if one is due.
    pub fn advance(&mut self) {
        if let Some(race) = &mut self.race {
            race.advance(&mut self.links, &mut self.relay, &self.reads, &mut self.history);
        }
    }

    /// Follows the adapter to where it is now.
    pub fn catch_up(&mut self) {
        for announcement in self.announcements.read().map_err(|problem| self.relay.stop(problem)).unwrap_or_default() {
            match announcement {
                Announcement::Case { now_ns } => {
                    self.end_case();
                    self.relay.moment.start_case(now_ns);
                }
                Announcement::Step { index, now_ns } => {
                    if Some(index) != self.relay.step {
                        self.end_race();
                    }
                    self.relay.moment.move_to(now_ns);
                    self.relay.step = Some(index);
                }
                Announcement::Race { callers } => self.race = Some(Race::new(callers, &self.history)),
                Announcement::Done => {
                    let Some(race) = &mut self.race else { continue };
                    race.hear_done();
                    if race.is_over() {
                        self.end_race();
                    }
                }
            }
        }
    }

    pub fn end_case(&mut self) {
        self.end_race();
        self.history.start_case();
        self.relay.step = None;
        self.relay.clear();
    }

    fn end_race(&mut self) {
        if self.race.take().is_some() {
            for link in self.links.values_mut() {
                let held = std::mem::take(&mut link.held);
                self.relay.serve(link, &held);
            }
        }
    }
}
