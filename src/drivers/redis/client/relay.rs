//! Serving a client's commands at the case's time, and noting what they show.

use redis::{RedisError, RedisResult, Value};

use super::command::Command;
use super::control::Control;
use super::link::{Link, Replies};
use super::moment::{Detail, Moment};
use super::rewrite::{Rewriter, unchanged};
use crate::drivers::redis::clock::{Event, refusal};
use crate::text::excerpt;

/// A command that was served while the relay watched.
#[derive(Clone, Debug)]
pub struct Served {
    pub step: usize,
    /// In a race: the round, and who sent it, both from 0.
    pub turn: Option<(usize, usize)>,
    pub command: Command,
    pub reply: Value,
    /// Whether the reply is the one that an earlier caller got.
    pub is_repeated: bool,
    /// What the clock told meanwhile.
    pub events: Vec<Event>,
}

/// What the client has done so far.
#[derive(Clone, Default)]
pub struct ClientActivity {
    pub connected: bool,
    pub authenticated: bool,
    /// Whether it has used Redis during a step. An adapter may also do so to make a limiter that never does.
    pub worked: bool,
    /// CLUSTER or SENTINEL. Some clients only try them, and go on.
    pub topology_command: Option<String>,
    /// Why the run cannot go on.
    pub problem: Option<String>,
    pub stripped_flag: Option<&'static str>,
    /// A key with no TTL, and whether some case left only keys that have one.
    pub lasting_key: Option<Value>,
    pub cleaned_up: bool,
}

pub struct Relay {
    control: Control,
    pub moment: Moment,
    /// None while a limiter is being made.
    pub step: Option<usize>,
    swept_ms: u64,
    pub seen: ClientActivity,
    /// The commands of this case, if they are wanted.
    pub log: Option<Vec<Served>>,
}

impl Relay {
    pub fn new(control: Control) -> Self {
        Self { control, moment: Moment::FIRST, step: None, swept_ms: 0, seen: ClientActivity::default(), log: None }
    }

    pub fn stop(&mut self, problem: String) {
        self.seen.problem.get_or_insert(problem);
    }

    fn lose_server(&mut self, error: &RedisError) {
        self.stop(match error {
            _ if error.is_timeout() => "Redis gave no reply in time: a script seems to loop for ever".to_owned(),
            _ => format!("the private Redis failed: {}", excerpt(&error.to_string())),
        });
    }

    fn chore(&mut self, command: &redis::Cmd) -> Vec<Event> {
        if self.seen.problem.is_some() {
            return Vec::new();
        }
        let events = self.control.run(command).inspect_err(|error| self.lose_server(error)).unwrap_or_default();
        for event in &events {
            if let Event::Refusal(name) = event {
                self.stop(refusal(name));
            }
        }
        events
    }

    /// Deletes every key.
    pub fn clear(&mut self) {
        let events = self.chore(&self.control.chore("clear"));
        let lasting = events.iter().filter_map(|event| match event {
            Event::Leftover { key: Value::BulkString(key), expires: false } => Some(key),
            _ => None,
        });
        match lasting.min() {
            Some(key) => drop(self.seen.lasting_key.get_or_insert_with(|| Value::BulkString(key.clone()))),
            None => self.seen.cleaned_up |= !events.is_empty(),
        }
        self.seen.stripped_flag = self.control.stripped_flag;
    }

    /// Runs commands on the server, and gives the client its replies.
    pub fn serve(&mut self, link: &mut Link, commands: &[Command]) -> Replies {
        let (mut rest, mut all) = (commands, Replies::default());
        while !rest.is_empty() {
            let singly = self.log.is_some() || !link.is_authenticated;
            let (now, later) = rest.split_at(if singly { 1 } else { rest.len() });
            match self.exchange(link, now) {
                Ok(Replies { bytes, values }) => (all.bytes.extend(bytes), all.values.extend(values)),
                Err(error) => {
                    // The server ends a connection after QUIT, or bytes that it cannot read.
                    if !error.is_connection_dropped() || error.is_timeout() {
                        self.lose_server(&error);
                    }
                    link.answer(&all.bytes);
                    link.hang_up();
                    return all;
                }
            };
            rest = later;
        }
        link.answer(&all.bytes);
        all
    }

    fn exchange(&mut self, link: &mut Link, commands: &[Command]) -> RedisResult<Replies> {
        if let Some(problem) = &self.seen.problem {
            // A client that was hung up on would only connect again.
            let bytes = format!("-ERR bucketproof: {problem}\r\n").repeat(commands.len()).into_bytes();
            return Ok(Replies { bytes, values: Vec::new() });
        }
        if let Some(command) = commands.iter().find(|command| matches!(&*command.name, "CLUSTER" | "SENTINEL")) {
            self.seen.topology_command = Some(command.name.clone());
        }
        if !link.is_authenticated {
            let replies = link.exchange(None, &[unchanged(&commands[0])])?;
            link.is_authenticated =
                matches!(&*commands[0].name, "AUTH" | "HELLO") && !matches!(replies.values[0], Value::ServerError(_));
            self.seen.authenticated |= link.is_authenticated;
            return Ok(replies);
        }
        let works = !commands.iter().all(Command::is_setup);
        self.seen.worked |= works && self.step.is_some();
        self.moment.is_servers |= commands.iter().any(|command| command.name == "TIME");
        self.control.limit_scripts()?;
        let sweep = if works { self.sweep(link) } else { None };
        let (moment, watching) = (self.moment, self.log.is_some());
        let mut rewriter = Rewriter { control: &mut self.control, moment, state: &mut link.state, watching };
        let sent = match commands.iter().map(|command| rewriter.rewrite(command)).collect::<Result<Vec<_>, _>>() {
            Ok(sent) => sent,
            Err(name) => {
                self.stop(refusal(&name));
                return self.exchange(link, commands);
            }
        };
        let replies = link.exchange(sweep.as_ref(), &sent)?;
        // An error may be a refusal, which a client that tries again would otherwise meet for ever.
        if (watching && works) || replies.values.iter().any(|reply| matches!(reply, Value::ServerError(_))) {
            let events = self.chore(&self.control.chore("events"));
            self.note(&commands[0], &replies.values[0], events, false);
        }
        Ok(replies)
    }

    /// The command that deletes expired keys, if the time has moved and it can go ahead of this link's own.
    fn sweep(&mut self, link: &Link) -> Option<redis::Cmd> {
        if std::mem::replace(&mut self.swept_ms, self.moment.expiry_ms()) == self.swept_ms {
            return None;
        }
        let mut sweep = self.control.chore("sweep");
        self.moment.arguments(0, if self.log.is_some() { Detail::Expiry } else { Detail::Refusals }, &mut sweep);
        if link.state.in_transaction {
            self.chore(&sweep);
            return None;
        }
        Some(sweep)
    }

    pub fn note(&mut self, command: &Command, reply: &Value, events: Vec<Event>, is_repeated: bool) {
        if let Some(log) = self.log.as_mut().filter(|_| !command.is_setup()) {
            let (command, reply) = (command.clone(), reply.clone());
            log.push(Served { step: self.step.unwrap_or(0), turn: None, command, reply, is_repeated, events });
        }
    }
}
