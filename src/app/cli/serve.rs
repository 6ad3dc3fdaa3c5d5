//! `bucketproof serve`.

use std::io::ErrorKind;
use std::time::Duration;

use anyhow::anyhow;

use super::output::print;
use crate::app::serve::Server;
use crate::drivers::DECIDE_PATH;

#[derive(clap::Args)]
pub struct Args {
    /// The port; 0 picks a free one
    #[arg(long, short, default_value_t = 8080)]
    port: u16,
    /// The address to listen on; 0.0.0.0 opens the server to other machines
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// How long a client may take over its headers, and again over its body
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

pub fn run(Args { port, host, timeout }: Args) -> anyhow::Result<bool> {
    let server = Server::bind((host.trim_matches(['[', ']']), port)).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!("port {port} of {host} is in use; choose another with --port, or any with --port 0")
        }
        _ => anyhow!("cannot listen on port {port} of {host}: {error}"),
    })?;
    let address = server.address()?;
    print(&format!(
        "Listening on http://{address}\nThe page is at /, and the endpoint is POST {DECIDE_PATH}. Ctrl-C stops it.\n"
    ))?;
    server.run(Duration::from_secs(timeout));
    Ok(true)
}
