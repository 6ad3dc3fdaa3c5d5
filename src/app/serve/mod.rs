//! The decision and the page over HTTP. The server keeps no state and opens no connection of its own.

mod body;
mod reply;
mod routes;

use std::convert::Infallible;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{sleep, timeout};

/// How long requests under way may take after a signal to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
const MAX_HEADER_BYTES: usize = 64 << 10;
/// What a slow answer may take, beyond the client's timeouts, before its connection counts as stalled.
const WORK_ALLOWANCE: Duration = Duration::from_secs(30);

/// A server that has its port, and is not yet answering.
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    signals: UnboundedReceiver<()>,
}

impl Server {
    /// Takes the port, and from then on catches SIGINT and SIGTERM.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let runtime = tokio::runtime::Builder::new_multi_thread().max_blocking_threads(cores).enable_all().build()?;
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        let listener = runtime.block_on(TcpListener::bind(&addresses[..]))?;
        let (signal, signals) = unbounded_channel();
        ctrlc::set_handler(move || signal.send(()).unwrap_or_default()).map_err(io::Error::other)?;
        Ok(Self { runtime, listener, signals })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until a signal, then lets the requests under way finish. A client has `patience` to send its headers, and
    /// as long again for its body.
    pub fn run(self, patience: Duration) {
        let Self { runtime, listener, mut signals } = self;
        runtime.block_on(async move {
            let connections = GracefulShutdown::new();
            loop {
                tokio::select! {
                    _ = signals.recv() => break,
                    accepted = listener.accept() => match accepted {
                        Ok((stream, _)) => drop(tokio::spawn(converse(stream, connections.watcher(), patience))),
                        // Most likely no file descriptor is left, until some connection ends.
                        Err(_) => sleep(Duration::from_millis(20)).await,
                    },
                }
            }
            drop(listener);
            tokio::select! {
                _ = timeout(SHUTDOWN_GRACE, connections.shutdown()) => {}
                _ = signals.recv() => {}
            }
        });
        runtime.shutdown_background();
    }
}

async fn converse(stream: TcpStream, shutdown: Watcher, patience: Duration) {
    let _ = stream.set_nodelay(true);
    let active = AtomicBool::new(false);
    let service = service_fn(|request| {
        active.store(true, Ordering::Relaxed);
        async move { Ok::<_, Infallible>(routes::respond(request, patience).await) }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_buf_size(MAX_HEADER_BYTES)
        .half_close(true)
        .writev(false)
        .serve_connection(TokioIo::new(stream), service);
    // Hyper has no timeout for a client that never reads its answers.
    let stalled = async {
        loop {
            sleep(2 * patience + WORK_ALLOWANCE).await;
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
