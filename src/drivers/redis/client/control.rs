//! The kit's own connection to the server: its chores, and the client's scripts.

use std::collections::HashMap;

use redis::{Cmd, Connection, RedisResult, Value};

use crate::drivers::redis::clock::{Event, Globals, Source};

/// How many databases a client has. The next is the clock's.
pub const DATABASES: usize = 16;
const ENTER: &str = include_str!("enter.lua");

pub struct Control {
    connection: Connection,
    globals: Globals,
    chores_sha: String,
    /// By the SHA-1 of a client's script, that of the program which runs it on the clock.
    programs: HashMap<String, String>,
    /// The SHA-1 of each text that a client has sent.
    shas: HashMap<Vec<u8>, String>,
    pub stripped_flag: Option<&'static str>,
}

impl Control {
    pub fn new(mut connection: Connection) -> RedisResult<Self> {
        let globals = Globals::of(&mut connection);
        let chores = Source::new("").program(&globals, &[ENTER, include_str!("chores.lua")].concat());
        let chores_sha = redis::cmd("SCRIPT").arg("LOAD").arg(chores).query(&mut connection)?;
        Ok(Self {
            connection,
            globals,
            chores_sha,
            programs: HashMap::new(),
            shas: HashMap::new(),
            stripped_flag: None,
        })
    }

    /// The start of a call of `chores.lua`.
    pub fn chore(&self, name: &str) -> Cmd {
        let mut command = redis::cmd("EVALSHA");
        command.arg(&self.chores_sha).arg(0).arg(name);
        command
    }

    pub fn run(&mut self, command: &Cmd) -> RedisResult<Vec<Event>> {
        // Not `query`, which would take an error that a script once got for one of ours.
        self.connection.send_packed_command(&command.get_packed_command())?;
        match self.connection.recv_response()? {
            Value::ServerError(error) => Err(error.into()),
            reply => Ok(Event::read_all(reply.as_sequence().unwrap_or_default())),
        }
    }

    /// A client's script or library, on the clock.
    fn program(&mut self, source: &Source) -> String {
        self.stripped_flag = self.stripped_flag.or(source.stripped_flag);
        source.program(&self.globals, &[ENTER, include_str!("run.lua")].concat())
    }

    /// Has the server take a library as it is, with the words that `start` the command, and gives the program that must
    /// replace it.
    pub fn library(&mut self, start: &[Vec<u8>], text: &[u8]) -> RedisResult<String> {
        let source = Source::new(&String::from_utf8_lossy(text));
        Cmd::new().arg(start).arg(source.plain()).exec(&mut self.connection)?;
        Ok(self.program(&source))
    }

    /// Loads a script and gives its SHA-1, or the server's reason not to.
    pub fn load(&mut self, text: &[u8]) -> RedisResult<String> {
        if let Some(sha) = self.shas.get(text) {
            return Ok(sha.clone());
        }
        let source = Source::new(&String::from_utf8_lossy(text));
        let program = self.program(&source);
        let mut commands = redis::pipe();
        commands.cmd("SCRIPT").arg("LOAD").arg(source.plain()).ignore().cmd("SCRIPT").arg("LOAD").arg(program);
        commands.cmd("EVAL").arg("return redis.sha1hex(ARGV[1])").arg(0).arg(text);
        let (program_sha, sha): (String, String) = commands.query(&mut self.connection)?;
        self.programs.insert(sha.clone(), program_sha);
        self.shas.insert(text.to_vec(), sha.clone());
        Ok(sha)
    }

    /// For a script that was never loaded, a SHA-1 that the server does not know either.
    pub fn program_sha(&self, sha: &[u8]) -> &str {
        let known = self.programs.get(&String::from_utf8_lossy(sha).to_ascii_lowercase());
        known.map_or("0000000000000000000000000000000000000000", String::as_str)
    }

    pub fn forget_scripts(&mut self) {
        self.programs.clear();
        self.shas.clear();
    }
}
