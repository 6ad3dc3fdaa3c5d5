//! The port that a client connects to, and the threads that feed the proxy.

use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, Thread};
use std::time::Duration;

use redis::Parser;

use super::command::Command;
use super::link::Link;
use super::proxy::Proxy;
use crate::drivers::child::lock;
use crate::drivers::redis::server::open_socket;

/// How often a race is looked at, since no thread wakes when a caller says that it is done.
const RACE_POLL: Duration = Duration::from_micros(200);
const MAX_COMMAND_BYTES: usize = 16 << 20;

/// Listens on loopback until it is dropped.
pub struct Listener {
    pub address: SocketAddr,
    shared: Shared,
}

#[derive(Clone)]
struct Shared {
    proxy: Arc<Mutex<Proxy>>,
    race_watcher: Thread,
}

impl Listener {
    /// `timeout` is for each read from the server at `socket`, and each write to a client.
    pub fn start(proxy: Proxy, socket: PathBuf, timeout: Duration) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let (address, proxy) = (listener.local_addr()?, Arc::new(Mutex::new(proxy)));
        let watched = Arc::clone(&proxy);
        let race_watcher = thread::spawn(move || watch_races(&watched)).thread().clone();
        let shared = Shared { proxy, race_watcher };
        let accepting = shared.clone();
        thread::spawn(move || {
            let clients = listener.incoming().take_while(|_| !lock(&accepting.proxy).is_closed);
            for (id, client) in (0..).zip(clients) {
                // The client sees a connection that ends, and says so itself.
                let _ = client.and_then(|client| accepting.accept(id, client, &socket, timeout));
            }
        });
        Ok(Self { address, shared })
    }

    pub fn proxy(&self) -> MutexGuard<'_, Proxy> {
        lock(&self.shared.proxy)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.proxy().close();
        self.shared.race_watcher.unpark();
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(self.address);
    }
}

fn watch_races(proxy: &Mutex<Proxy>) {
    loop {
        let mut proxy = lock(proxy);
        if proxy.is_closed {
            return;
        }
        proxy.catch_up();
        proxy.advance();
        let is_racing = proxy.is_racing();
        drop(proxy);
        if is_racing { thread::sleep(RACE_POLL) } else { thread::park() }
    }
}

impl Shared {
    fn accept(&self, id: u64, client: TcpStream, socket: &Path, timeout: Duration) -> io::Result<()> {
        let server = open_socket(socket)?;
        server.set_read_timeout(Some(timeout))?;
        client.set_write_timeout(Some(timeout))?;
        client.set_nodelay(true)?;
        lock(&self.proxy).connect(id, Link::new(client.try_clone()?, server));
        let incoming = Incoming { id, client, shared: self.clone(), commands: Vec::new(), unparsed_bytes: 0 };
        thread::Builder::new().spawn(|| incoming.run()).map(drop)
    }
}

/// What one client sends.
struct Incoming {
    id: u64,
    client: TcpStream,
    shared: Shared,
    commands: Vec<Command>,
    unparsed_bytes: usize,
}

impl Incoming {
    fn run(mut self) {
        let mut parser = Parser::new();
        while let Some(command) = parser.parse_value(&mut self).ok().and_then(Command::from_value) {
            self.commands.push(command);
            self.unparsed_bytes = 0;
        }
        lock(&self.shared.proxy).disconnect(self.id);
    }
}

/// The parser reads only when it has no whole command left, so that is when a pipeline is handed over, in one piece.
impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.commands.is_empty() {
            let mut proxy = lock(&self.shared.proxy);
            proxy.receive(self.id, std::mem::take(&mut self.commands));
            if proxy.is_racing() {
                self.shared.race_watcher.unpark();
            }
        }
        let length = self.client.read(buffer)?;
        self.unparsed_bytes += length;
        if self.unparsed_bytes > MAX_COMMAND_BYTES { Err(io::ErrorKind::InvalidData.into()) } else { Ok(length) }
    }
}
