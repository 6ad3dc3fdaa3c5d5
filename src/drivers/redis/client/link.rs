//! A client's connection, and its own connection to the server.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};

use redis::{Cmd, Parser, RedisResult, Value};

use super::command::Command;
use super::rewrite::ConnectionState;
use crate::drivers::redis::server::Socket;

/// Replies as they came, and as values.
#[derive(Clone, Default)]
pub struct Replies {
    pub bytes: Vec<u8>,
    pub values: Vec<Value>,
}

pub struct Link {
    client: TcpStream,
    server: Socket,
    parser: Parser,
    pub is_authenticated: bool,
    pub state: ConnectionState,
    /// The commands that are not yet served.
    pub held: Vec<Command>,
}

/// Keeps a copy of what is read.
struct Tee<'a>(&'a Socket, &'a mut Vec<u8>);

impl Read for Tee<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}

impl Link {
    pub fn new(client: TcpStream, server: Socket) -> Self {
        let state = ConnectionState::default();
        Self { client, server, parser: Parser::new(), is_authenticated: false, state, held: Vec::new() }
    }

    /// Sends commands to the server. A `chore` goes ahead of them, and its reply of one line is dropped.
    pub fn exchange(&mut self, chore: Option<&Cmd>, commands: &[Cmd]) -> RedisResult<Replies> {
        let (mut packed, mut replies) = (Vec::new(), Replies::default());
        chore.into_iter().chain(commands).for_each(|command| command.write_packed_command(&mut packed));
        self.server.write_all(&packed)?;
        for _ in chore.into_iter().chain(commands) {
            replies.values.push(self.parser.parse_value(Tee(&self.server, &mut replies.bytes))?);
        }
        if chore.is_some() {
            replies.values.remove(0).extract_error()?;
            replies.bytes.drain(..=memchr::memchr(b'\n', &replies.bytes).unwrap_or_default());
        }
        Ok(replies)
    }

    /// A client that has gone shows as the end of its commands.
    pub fn answer(&mut self, bytes: &[u8]) {
        if self.client.write_all(bytes).is_err() {
            self.hang_up();
        }
    }

    pub fn hang_up(&self) {
        let _ = self.client.shutdown(Shutdown::Both);
    }
}
