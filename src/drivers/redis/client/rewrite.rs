//! A client's command as the server must get it to follow the virtual clock. Its reply needs no change.

use redis::Cmd;

use super::command::Command;
use super::control::{Control, DATABASES};
use super::moment::{Detail, Moment};
use crate::drivers::redis::clock::is_timeless;
use crate::text::excerpt;

/// What a connection's commands have changed about it.
#[derive(Clone, Copy, Default)]
pub struct ConnectionState {
    pub database: usize,
    pub in_transaction: bool,
}

pub fn unchanged(command: &Command) -> Cmd {
    let mut sent = Cmd::new();
    sent.arg(&command.words);
    sent
}

pub struct Rewriter<'a> {
    pub control: &'a mut Control,
    pub moment: Moment,
    pub state: &'a mut ConnectionState,
    pub watching: bool,
}

impl Rewriter<'_> {
    /// `Err` has the name of a command that cannot be served.
    pub fn rewrite(&mut self, command: &Command) -> Result<Cmd, String> {
        match command.name.as_str() {
            name if is_timeless(name) => {}
            "MULTI" | "EXEC" | "DISCARD" => self.state.in_transaction = command.name == "MULTI",
            "RESET" => *self.state = ConnectionState::default(),
            "SELECT" => match command.number(1) {
                Some(DATABASES) => return Ok(redis::cmd("SELECT").arg(-1).clone()),
                Some(database @ ..DATABASES) => self.state.database = database,
                _ => {}
            },
            "CLIENT" | "CONFIG" | "SCRIPT" | "FUNCTION" => return self.with_subcommand(command),
            "WATCH" | "UNWATCH" => {}
            _ if command.is_setup() => {}
            "EVAL" | "EVAL_RO" | "EVALSHA" | "EVALSHA_RO" | "FCALL" | "FCALL_RO" => return self.call(command),
            _ => {
                let mut sent = self.control.chore("relay");
                self.put_on_clock(sent.arg(&command.words), Detail::Expiry);
                return Ok(sent);
            }
        }
        Ok(unchanged(command))
    }

    fn put_on_clock(&self, sent: &mut Cmd, detail: Detail) {
        self.moment.arguments(self.state.database, if self.watching { detail } else { Detail::Refusals }, sent);
    }

    /// One that is malformed or does not compile goes unchanged, for the server to refuse in its own words.
    fn call(&mut self, command: &Command) -> Result<Cmd, String> {
        if command.number(2).is_none_or(|keys| keys > command.words.len() - 3) {
            return Ok(unchanged(command));
        }
        let mut sent = Cmd::new();
        match command.name.as_str() {
            "EVAL" | "EVAL_RO" => {
                let Some(sha) = self.load(command.word(1))? else { return Ok(unchanged(command)) };
                sent.arg(command.name.replace("EVAL", "EVALSHA")).arg(self.control.program_sha(sha.as_bytes()))
            }
            "EVALSHA" | "EVALSHA_RO" => sent.arg(&command.name).arg(self.control.program_sha(command.word(1))),
            _ => sent.arg(&command.words[..2]),
        };
        self.put_on_clock(sent.arg(&command.words[2..]), Detail::Commands);
        Ok(sent)
    }

    fn load(&mut self, text: &[u8]) -> Result<Option<String>, String> {
        self.control.load(text).map_err(|error| format!("A script ({})", excerpt(&error.to_string())))
    }

    fn with_subcommand(&mut self, command: &Command) -> Result<Cmd, String> {
        let (subcommand, mut sent) = (command.subcommand(), Cmd::new());
        match (command.name.as_str(), subcommand.as_str(), &command.words[..]) {
            ("SCRIPT", "LOAD", [_, _, text]) => match self.load(text)? {
                Some(sha) => sent.arg("ECHO").arg(sha),
                None => sent.arg(&command.words),
            },
            ("SCRIPT", "EXISTS", [start @ .., _]) if start.len() > 1 => {
                let shas: Vec<_> = command.words[2..].iter().map(|sha| self.control.program_sha(sha)).collect();
                sent.arg(&start[..2]).arg(shas)
            }
            // The server keeps its scripts, since the kit's are among them.
            ("SCRIPT", "FLUSH", _) => {
                self.control.forget_scripts();
                sent.arg("EVAL").arg("return redis.status_reply('OK')").arg(0)
            }
            ("FUNCTION", "LOAD", [start @ .., text]) if start.len() > 1 => match self.control.library(start, text) {
                Ok(program) => sent.arg("FUNCTION").arg("LOAD").arg("REPLACE").arg(program),
                Err(_) => sent.arg(&command.words),
            },
            ("CLIENT", "TRACKING" | "REPLY" | "PAUSE" | "KILL", _)
            | ("CONFIG", "SET" | "REWRITE", _)
            | ("SCRIPT", "DEBUG", _)
            | ("FUNCTION", "RESTORE", _) => return Err(format!("{} {subcommand}", command.name)),
            _ => sent.arg(&command.words),
        };
        Ok(sent)
    }
}
