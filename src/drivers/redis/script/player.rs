//! The conversation with `play.lua`.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use redis::{Cmd, Value};

use super::calls::{encode, plan};
use super::loaded::Script;
use crate::corpus::Trace;
use crate::drivers::DriverError;
use crate::drivers::child::check_interrupt;
use crate::drivers::redis::binding::Binding;
use crate::drivers::redis::binding::call::Call;
use crate::drivers::redis::clock::Event;
use crate::drivers::redis::server::Server;
use crate::drivers::redis::value::{number, show, text};

/// Added to every timeout, so that a long trace is not taken for a loop.
const TIME_PER_CALL: Duration = Duration::from_micros(200);

/// A server runs one script at a time, so a run gets one for each of this many steps: enough to pay for its start.
const STEPS_PER_SERVER: usize = 10_000;
const MOST_SERVERS: usize = 8;
const BATCHES_AHEAD_PER_SERVER: usize = 3;

/// One trace, ready to send.
pub(super) struct Job<'a> {
    pub calls: Vec<Call<'a>>,
    json: Vec<u8>,
}

impl<'a> Job<'a> {
    /// The first `steps` of a trace, or why the binding cannot express them.
    pub fn new(trace: &'a Trace, steps: usize, binding: &Binding) -> Result<Self, String> {
        let mut calls = plan(trace, binding);
        calls.truncate(calls.partition_point(|call| call.step < steps));
        Ok(Self { json: encode(&calls, binding)?, calls })
    }

    /// Calls that follow others.
    pub fn of(calls: &[Call<'a>], binding: &Binding) -> Result<Self, String> {
        Ok(Self { json: encode(calls, binding)?, calls: calls.to_vec() })
    }

    /// The call at which it stopped or ended.
    pub fn last_call(&self, played: &Transcript) -> &Call<'a> {
        &self.calls[played.replies.len().min(self.calls.len() - 1)]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Play,
    /// Also note commands and expiries.
    Watch,
    /// Keep the keys, for a later job to go on with.
    Pause,
}

/// What ended a trace early.
pub(super) struct Stop {
    /// A Lua error, or the name of a refused command.
    pub message: String,
    pub line: Option<usize>,
    pub refused: bool,
}

/// What came of one job.
pub(super) struct Transcript {
    /// One for each call that returned.
    pub replies: Vec<Value>,
    pub stop: Option<Stop>,
    /// The last call's commands.
    pub commands: Vec<Event>,
    /// What became of keys, each with its call.
    pub events: Vec<(usize, Event)>,
}

impl Transcript {
    fn from_value(value: Value) -> Option<Self> {
        let [replies, stop, commands, events] = <[Value; 4]>::try_from(value.into_sequence().ok()?).ok()?;
        let stop = match stop.as_sequence() {
            Some([message, line, refused @ ..]) => Some(Stop {
                message: text(message)?.into_owned(),
                line: number(line).map(|line| line as usize),
                refused: !refused.is_empty(),
            }),
            _ => None,
        };
        let event = |entry: &Value| {
            let (call, event) = entry.as_sequence()?.split_first()?;
            Some((number(call)? as usize, Event::read_all(event).pop()?))
        };
        let events = events.as_sequence()?.iter().filter_map(event).collect();
        Some(Self {
            replies: replies.into_sequence().ok()?,
            stop,
            commands: Event::read_all(commands.as_sequence()?),
            events,
        })
    }
}

/// Why no reply came. The servers are new ones by then.
pub(super) enum Lost {
    TimedOut,
    Failed(String),
}

/// Servers with the script loaded, which take batches in turn.
pub(super) struct Player {
    program: PathBuf,
    servers: Vec<Server>,
    /// Which server has each batch that is not yet received, the oldest first.
    under_way: VecDeque<usize>,
    pub script: Script,
    /// The start of the command that plays a batch.
    play: Cmd,
    denial_error: Option<String>,
}

impl Player {
    pub fn start(program: PathBuf, binding: &Binding) -> Result<Self, DriverError> {
        let mut server = Server::start(&program)?;
        let script = Script::load(binding, &mut server.connection);
        check_interrupt()?;
        let script = script.map_err(DriverError::Setup)?;
        let denial_error = binding.reply.denial_error.clone();
        let play = load(&script, &mut server)?;
        Ok(Self { program, servers: vec![server], under_way: VecDeque::new(), script, play, denial_error })
    }

    fn new_server(&self) -> Result<Server, DriverError> {
        let mut server = Server::start(&self.program)?;
        load(&self.script, &mut server).map(|_| server)
    }

    /// Starts as many more servers as a run of this size can use.
    pub fn prepare_for(&mut self, steps: usize) -> Result<(), DriverError> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        while self.servers.len() < steps.div_ceil(STEPS_PER_SERVER).min(MOST_SERVERS) && self.servers.len() < cores() {
            self.servers.push(self.new_server()?);
        }
        Ok(())
    }

    /// Drops all that is under way. Once a script has written, only a signal stops it.
    pub fn restart(&mut self) -> Result<(), DriverError> {
        self.servers = vec![self.new_server()?];
        self.under_way.clear();
        Ok(())
    }

    pub fn has_room(&self) -> bool {
        self.under_way.len() < self.servers.len() * BATCHES_AHEAD_PER_SERVER
    }

    /// Sends jobs without waiting. If that fails, so does [`Self::receive`].
    pub fn send(&mut self, jobs: &[Job<'_>], mode: Mode, reply_timeout: Duration) {
        let mut command = self.play.clone();
        command.arg(["play", "watch", "pause"][mode as usize]);
        command.arg(self.script.function.as_deref().unwrap_or_default());
        command.arg(self.denial_error.as_deref().unwrap_or_default());
        for job in jobs {
            command.arg(&job.json[..]);
        }
        let turn = self.under_way.back().map_or(0, |last| (last + 1) % self.servers.len());
        self.under_way.push_back(turn);
        let connection = &mut self.servers[turn].connection;
        let _ = connection
            .set_write_timeout(Some(timeout(jobs, reply_timeout)))
            .and_then(|()| connection.send_packed_command(&command.get_packed_command()));
    }

    /// What came of the oldest `jobs` that were sent. If it is lost, so is all that was sent after them.
    pub fn receive(
        &mut self,
        jobs: &[Job<'_>],
        reply_timeout: Duration,
    ) -> Result<Result<Vec<Transcript>, Lost>, DriverError> {
        let connection = &mut self.servers[self.under_way.pop_front().unwrap_or(0)].connection;
        let reply =
            connection.set_read_timeout(Some(timeout(jobs, reply_timeout))).and_then(|()| connection.recv_response());
        check_interrupt()?;
        let lost = match reply {
            Ok(Value::Array(items)) => match items.into_iter().map(Transcript::from_value).collect() {
                Some(played) => return Ok(Ok(played)),
                None => Lost::Failed("its reply is malformed".to_owned()),
            },
            Ok(other) => Lost::Failed(show(&other)),
            Err(error) if error.is_timeout() => Lost::TimedOut,
            Err(error) => Lost::Failed(error.to_string()),
        };
        self.restart()?;
        Ok(Err(lost))
    }

    /// Plays one job, when no other is under way.
    pub fn play(
        &mut self,
        job: &Job<'_>,
        mode: Mode,
        reply_timeout: Duration,
    ) -> Result<Result<Transcript, Lost>, DriverError> {
        let jobs = std::slice::from_ref(job);
        self.send(jobs, mode, reply_timeout);
        Ok(self.receive(jobs, reply_timeout)?.map(|mut played| played.remove(0)))
    }
}

fn timeout(jobs: &[Job<'_>], reply_timeout: Duration) -> Duration {
    reply_timeout.saturating_add(TIME_PER_CALL * jobs.iter().map(|job| job.calls.len() as u32).sum::<u32>())
}

fn load(script: &Script, server: &mut Server) -> Result<Cmd, DriverError> {
    let play = script.install(&mut server.connection);
    check_interrupt()?;
    play.map_err(|error| DriverError::Setup(script.located(&error.to_string(), None)))
}
