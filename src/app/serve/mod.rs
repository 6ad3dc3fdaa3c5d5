//! The decision and the page over HTTP. The server keeps no state and opens no connection of its own.

mod body;
mod reply;
mod routes;
mod signals;

use std::convert::Infallible;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::runtime::{Builder, Runtime};
use tokio::time::{sleep, timeout};

use signals::StopSignals;

/// How long requests under way may take after a signal to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
const MAX_HEADER_BYTES: usize = 64 << 10;
/// What a slow answer may take, beyond the client's timeouts, before its connection counts as stalled.
const WORK_ALLOWANCE: Duration = Duration::from_secs(30);
/// Connections that wait to be accepted. Each system cuts this to the most that it allows.
const BACKLOG: u32 = i32::MAX as u32;

/// A server that has its port, and is not yet answering.
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    signals: StopSignals,
}

impl Server {
    /// Takes the port, and from then on catches SIGINT and SIGTERM.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // On loopback the clients share these cores, and a request costs them as much as it costs the server. Threads
        // that have to take turns with them answer fewer requests.
        let clients_are_local = addresses.iter().all(|address| address.ip().is_loopback());
        let threads = if clients_are_local { cores.div_ceil(2) } else { cores };
        let runtime =
            Builder::new_multi_thread().worker_threads(threads).max_blocking_threads(cores).enable_all().build()?;
        let _inside = runtime.enter();
        Ok(Self { listener: listen(&addresses)?, signals: StopSignals::catch()?, runtime })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until a signal, then lets the requests under way finish. A client has `send_timeout` to send its headers,
    /// and as long again for its body.
    pub fn run(self, send_timeout: Duration) {
        let Self { runtime, listener, mut signals } = self;
        runtime.block_on(async move {
            let connections = GracefulShutdown::new();
            loop {
                tokio::select! {
                    () = signals.next() => break,
                    accepted = listener.accept() => match accepted {
                        Ok((stream, _)) => drop(tokio::spawn(converse(stream, connections.watcher(), send_timeout))),
                        // Most likely no file descriptor is left, until some connection ends.
                        Err(_) => sleep(Duration::from_millis(20)).await,
                    },
                }
            }
            drop(listener);
            tokio::select! {
                _ = timeout(SHUTDOWN_GRACE, connections.shutdown()) => {}
                () = signals.next() => {}
            }
        });
        runtime.shutdown_background();
    }
}

/// Listens on the first of these addresses that it can.
fn listen(addresses: &[SocketAddr]) -> io::Result<TcpListener> {
    let listen_on = |address: SocketAddr| {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would take the port from a server that is still running.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    let none = Err(io::ErrorKind::AddrNotAvailable.into());
    addresses.iter().fold(none, |listener, &address| listener.or_else(|_| listen_on(address)))
}

async fn converse(stream: TcpStream, shutdown: Watcher, send_timeout: Duration) {
    let _ = stream.set_nodelay(true);
    let active = AtomicBool::new(false);
    let service = service_fn(|request| {
        active.store(true, Ordering::Relaxed);
        async move { Ok::<_, Infallible>(routes::respond(request, send_timeout).await) }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(send_timeout)
        .max_buf_size(MAX_HEADER_BYTES)
        .half_close(true)
        .writev(false)
        .serve_connection(TokioIo::new(stream), service);
    // Hyper has no timeout for a client that never reads its answers.
    let stalled = async {
        loop {
            sleep(2 * send_timeout + WORK_ALLOWANCE).await;
            if !active.swap(false, Ordering::Relaxed) {
                break;
            }
        }
    };
    tokio::select! {
        biased;
        _ = shutdown.watch(connection) => {}
        () = stalled => {}
    }
}
