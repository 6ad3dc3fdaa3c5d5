//! The conversation with `play.lua`.

use std::path::PathBuf;
use std::time::Duration;

use redis::{RedisError, Value};

use super::binding::Binding;
use super::calls::{Call, encode, plan};
use super::script::Script;
use super::server::Server;
use super::value::{number, text};
use crate::corpus::Trace;
use crate::drivers::DriverError;
use crate::drivers::child::check_interrupt;

/// Added to every timeout, so that a long trace is not taken for a loop.
const TIME_PER_CALL: Duration = Duration::from_micros(200);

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

    /// The call at which it stopped or ended.
    pub fn last_call(&self, played: &Played) -> &Call<'a> {
        &self.calls[played.replies.len().min(self.calls.len() - 1)]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Play,
    /// Also note commands and expiries.
    Watch,
}

/// What ended a trace early.
pub(super) struct Stop {
    /// A Lua error, or the name of a refused command.
    pub message: String,
    pub line: Option<usize>,
    pub refused: bool,
}

/// What came of one job.
pub(super) struct Played {
    /// One for each call that returned.
    pub replies: Vec<Value>,
    pub stop: Option<Stop>,
    /// The last call's commands: the words of each, then its reply if it had one.
    pub commands: Vec<Value>,
    /// The key, the call, the deadline, and whether that had passed when it was set.
    pub expiries: Vec<Value>,
}

impl Played {
    fn from_value(value: Value) -> Option<Self> {
        let [replies, stop, commands, expiries] = <[Value; 4]>::try_from(value.into_sequence().ok()?).ok()?;
        let stop = match stop.as_sequence() {
            Some([message, line, refused @ ..]) => Some(Stop {
                message: text(message)?.into_owned(),
                line: number(line).map(|line| line as usize),
                refused: !refused.is_empty(),
            }),
            _ => None,
        };
        let [replies, commands, expiries] = [replies, commands, expiries].map(|items| items.into_sequence().ok());
        Some(Self { replies: replies?, stop, commands: commands?, expiries: expiries? })
    }
}

/// Why no reply came. The server is a new one by then.
pub(super) enum Lost {
    TimedOut,
    Failed(String),
}

/// A server with the script loaded.
pub(super) struct Player {
    program: PathBuf,
    server: Server,
    pub script: Script,
    sha: String,
    denial_error: Option<String>,
}

impl Player {
    pub fn start(program: PathBuf, binding: &Binding) -> Result<Self, DriverError> {
        let mut server = Server::start(&program)?;
        let script = Script::load(binding, &mut server.connection);
        check_interrupt()?;
        let script = script.map_err(DriverError::Setup)?;
        let denial_error = binding.reply.denial_error.clone();
        Ok(Self { sha: load(&script, &mut server)?, program, server, script, denial_error })
    }

    /// Sends jobs without waiting. If that fails, so does [`Self::receive`].
    pub fn send(&mut self, jobs: &[Job<'_>], mode: Mode, patience: Duration) {
        let mut command = redis::cmd("EVALSHA");
        command.arg(&self.sha).arg(0).arg(if mode == Mode::Watch { "watch" } else { "play" });
        command.arg(self.script.function.as_deref().unwrap_or_default());
        command.arg(self.denial_error.as_deref().unwrap_or_default());
        for job in jobs {
            command.arg(&job.json[..]);
        }
        let connection = &mut self.server.connection;
        let _ = connection
            .set_write_timeout(Some(timeout(jobs, patience)))
            .and_then(|()| connection.send_packed_command(&command.get_packed_command()));
    }

    /// What came of the oldest `jobs` that were sent. If it is lost, so is all that was sent after them.
    pub fn receive(&mut self, jobs: &[Job<'_>], patience: Duration) -> Result<Result<Vec<Played>, Lost>, DriverError> {
        let connection = &mut self.server.connection;
        let reply =
            connection.set_read_timeout(Some(timeout(jobs, patience))).and_then(|()| connection.recv_response());
        check_interrupt()?;
        let lost = match reply {
            Ok(Value::Array(items)) => match items.into_iter().map(Played::from_value).collect() {
                Some(played) => return Ok(Ok(played)),
                None => Lost::Failed("its reply is malformed".to_owned()),
            },
            Ok(other) => Lost::Failed(super::value::show(&other)),
            Err(error) if error.is_timeout() => Lost::TimedOut,
            Err(error) => Lost::Failed(error.to_string()),
        };
        // Once a script has written, only a signal stops it.
        self.server = Server::start(&self.program)?;
        load(&self.script, &mut self.server)?;
        Ok(Err(lost))
    }

    /// Plays one job, when no other is under way.
    pub fn play(&mut self, job: &Job<'_>, mode: Mode, patience: Duration) -> Result<Result<Played, Lost>, DriverError> {
        let jobs = std::slice::from_ref(job);
        self.send(jobs, mode, patience);
        Ok(self.receive(jobs, patience)?.map(|mut played| played.remove(0)))
    }
}

fn timeout(jobs: &[Job<'_>], patience: Duration) -> Duration {
    patience.saturating_add(TIME_PER_CALL * jobs.iter().map(|job| job.calls.len() as u32).sum::<u32>())
}

fn load(script: &Script, server: &mut Server) -> Result<String, DriverError> {
    let sha = redis::cmd("SCRIPT").arg("LOAD").arg(script.program()).query(&mut server.connection);
    check_interrupt()?;
    sha.map_err(|error: RedisError| DriverError::Setup(script.located(&error.to_string(), None)))
}
