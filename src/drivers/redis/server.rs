//! A private Redis or Valkey.

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use redis::{Client, Connection, ConnectionAddr, RedisResult};
use tempfile::TempDir;

use crate::drivers::DriverError;
use crate::drivers::child::{Child, check_interrupt};
use crate::text::printable;

const START_TIMEOUT: Duration = Duration::from_secs(20);
/// A socket's whole path must fit in about 100 bytes.
const LONGEST_TEMP_PATH: usize = 70;
const HOW_TO_GET_ONE: &str = "Install Redis 7 or later, or Valkey: `apt install redis-server`, `dnf install valkey` or \
                              `brew install valkey`. It need not be running.";

/// A server on a socket in a temporary folder, with no port and no persistence. Dropping it ends it.
pub struct Server {
    // In this order: the process is gone before its folder is.
    _process: Child,
    folder: TempDir,
    pub connection: Connection,
}

impl Server {
    /// The program that `wanted` names, or else the first server on PATH.
    pub fn find(wanted: Option<&Path>) -> Result<PathBuf, DriverError> {
        let found = match wanted {
            Some(wanted) => which::which(wanted).map_err(|_| format!("{} is not a program", wanted.display())),
            None => which::which("redis-server")
                .or_else(|_| which::which("valkey-server"))
                .map_err(|_| "neither redis-server nor valkey-server is on PATH".to_owned()),
        };
        let found = found.and_then(|path| std::path::absolute(path).map_err(|error| error.to_string()));
        found.map_err(|problem| DriverError::Setup(format!("{problem}\n{HOW_TO_GET_ONE}")))
    }

    pub fn start(program: &Path) -> Result<Self, DriverError> {
        Self::start_with(program, &[])
    }

    pub(super) fn start_with(program: &Path, options: &[&str]) -> Result<Self, DriverError> {
        let failed = |why: &dyn Display| DriverError::Setup(format!("cannot start {}: {why}", program.display()));
        let temp = Some(std::env::temp_dir()).filter(|temp| temp.as_os_str().len() <= LONGEST_TEMP_PATH);
        let folder = tempfile::Builder::new().prefix("bucketproof-").tempdir_in(temp.unwrap_or_else(|| "/tmp".into()));
        let folder = folder.map_err(|error| failed(&error))?;
        let log = folder.path().join("log");
        let process = spawn(program, options, folder.path(), &log).map_err(|error| failed(&error))?;
        let client = Client::open(ConnectionAddr::Unix(socket_in(folder.path()))).map_err(|error| failed(&error))?;
        let deadline = Instant::now() + START_TIMEOUT;
        let mut connection = loop {
            let attempt = client.get_connection_with_timeout(START_TIMEOUT);
            check_interrupt()?;
            match (attempt, process.exit_status()) {
                (Ok(connection), _) => break connection,
                (_, Some(status)) => {
                    let log = printable(&std::fs::read_to_string(log).unwrap_or_default());
                    return Err(failed(&format!("it ended ({status})\n{log}").trim_end()));
                }
                (Err(error), _) if Instant::now() > deadline => return Err(failed(&error)),
                _ => std::thread::sleep(Duration::from_millis(1)),
            }
        };
        if redis::cmd("PEXPIRETIME").arg("key").exec(&mut connection).is_err() {
            check_interrupt()?;
            return Err(failed(&format!("it is older than Redis 7\n{HOW_TO_GET_ONE}")));
        }
        Ok(Self { _process: process, folder, connection })
    }

    pub(super) fn connect(&self) -> RedisResult<Connection> {
        Client::open(ConnectionAddr::Unix(self.socket()))?.get_connection()
    }

    pub fn socket(&self) -> PathBuf {
        socket_in(self.folder.path())
    }
}

#[cfg(unix)]
pub(super) type Socket = std::os::unix::net::UnixStream;
/// No server starts where there are no Unix sockets, so this only has to compile.
#[cfg(not(unix))]
pub(super) type Socket = std::net::TcpStream;

pub(super) fn open_socket(path: &Path) -> std::io::Result<Socket> {
    #[cfg(unix)]
    return Socket::connect(path);
    #[cfg(not(unix))]
    Err(std::io::Error::other(format!("{} needs Unix sockets", path.display())))
}

fn socket_in(folder: &Path) -> PathBuf {
    folder.join("socket")
}

fn spawn(program: &Path, options: &[&str], folder: &Path, log: &Path) -> std::io::Result<Child> {
    let log = File::create(log)?;
    let mut command = Command::new(program);
    command.args(["--port", "0", "--unixsocket", "socket", "--unixsocketperm", "700"]);
    command.args(["--save", "", "--appendonly", "no", "--loglevel", "warning", "--latency-tracking", "no"]);
    // A server that thinks a script slow refuses the commands sent ahead. The driver has its own timeout.
    command.args(["--lua-time-limit", "86400000"]).args(options);
    command.current_dir(folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    Child::spawn(command)
}
