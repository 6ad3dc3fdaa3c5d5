//! The kit's own connection to the server: its chores, and the client's scripts.

use std::collections::HashMap;

use redis::{Cmd, Connection, RedisResult, Value};

use crate::drivers::redis::clock::{Event, Globals, Source};

/// How many databases a client has. The next is the clock's.
pub const DATABASES: usize = 16;
const MOST_SCRIPTS: usize = 500;
const SCRIPTS_KEPT: usize = 50;
const ENTER: &str = include_str!("enter.lua");

pub struct Control {
    connection: Connection,
    globals: Globals,
    chores_sha: String,
    /// By the SHA-1 of a client's script, that of the program which runs it on the clock.
    programs: HashMap<String, String>,
    /// For each text that a client has sent, its SHA-1 and how many came before it.
    scripts: HashMap<Vec<u8>, (String, usize)>,
    pub stripped_flag: Option<&'static str>,
}

impl Control {
    pub fn new(mut connection: Connection) -> RedisResult<Self> {
        let globals = Globals::of(&mut connection);
        let chores_sha = redis::cmd("SCRIPT").arg("LOAD").arg(chores(&globals)).query(&mut connection)?;
        Ok(Self {
            connection,
            globals,
            chores_sha,
            programs: HashMap::new(),
            scripts: HashMap::new(),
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

    /// Loads a script and gives its SHA-1, unless the server refuses it.
    pub fn load(&mut self, text: &[u8]) -> RedisResult<Option<String>> {
        if let Some((sha, _)) = self.scripts.get(text) {
            return Ok(Some(sha.clone()));
        }
        let source = Source::new(&String::from_utf8_lossy(text));
        if self.load_as_is(&source.plain()).is_err() {
            return Ok(None);
        }
        let program = self.program(&source);
        let program_sha = self.load_as_is(&program)?;
        let sha: String =
            redis::cmd("EVAL").arg("return redis.sha1hex(ARGV[1])").arg(0).arg(text).query(&mut self.connection)?;
        self.programs.insert(sha.clone(), program_sha);
        self.scripts.insert(text.to_vec(), (sha.clone(), self.scripts.len()));
        Ok(Some(sha))
    }

    fn load_as_is(&mut self, text: &str) -> RedisResult<String> {
        redis::cmd("SCRIPT").arg("LOAD").arg(text).query(&mut self.connection)
    }

    /// A client that writes its values into a script makes a new one for each call, and each holds a copy of the clock.
    /// Once there are many, this keeps only the first.
    pub fn limit_scripts(&mut self) -> RedisResult<()> {
        if self.scripts.len() <= MOST_SCRIPTS {
            return Ok(());
        }
        let kept: Vec<_> = self.scripts.drain().filter(|(_, (_, index))| *index < SCRIPTS_KEPT).collect();
        self.forget_scripts();
        redis::cmd("SCRIPT").arg("FLUSH").exec(&mut self.connection)?;
        self.load_as_is(&chores(&self.globals))?;
        kept.iter().try_for_each(|(text, _)| self.load(text).map(drop))
    }

    /// For a script that was never loaded, a SHA-1 that the server does not know either.
    pub fn program_sha(&self, sha: &[u8]) -> &str {
        let known = self.programs.get(&String::from_utf8_lossy(sha).to_ascii_lowercase());
        known.map_or("0000000000000000000000000000000000000000", String::as_str)
    }

    pub fn forget_scripts(&mut self) {
        self.programs.clear();
        self.scripts.clear();
    }
}

fn chores(globals: &Globals) -> String {
    Source::new("").program(globals, &[ENTER, include_str!("chores.lua")].concat())
}
