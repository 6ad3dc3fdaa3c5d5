//! `bucketproof serve`, and `check --url` on it and on faulty endpoints. All on loopback.

mod driver;
mod server;
#[path = "../support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

const INPUT: &str = r#"{"capacity":10,"refill_rate":2,"tokens":5,"elapsed":1.5,"request_count":9}"#;

/// A server of the test's own, stopped on drop.
struct Served {
    child: Child,
    address: String,
}

impl Served {
    fn start(args: &[&str]) -> Self {
        Self::spawn(support::bucketproof(&support::repo("")), args)
    }

    fn spawn(mut command: Command, args: &[&str]) -> Self {
        let mut child = command.args(["serve", "--port", "0"]).args(args).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { address: line.strip_prefix("Listening on http://").unwrap().to_owned(), child }
    }

    #[cfg(unix)]
    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Connects and sends these very bytes.
    fn send(&self, bytes: impl AsRef<[u8]>) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(bytes.as_ref()).unwrap();
        stream
    }

    fn request(&self, method_and_path: &str, body: impl AsRef<[u8]>) -> Response {
        let head = head(method_and_path, &format!("content-length: {}", body.as_ref().len()));
        Response::read(self.send([head.as_bytes(), body.as_ref()].concat()))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn head(method_and_path: &str, headers: &str) -> String {
    format!("{method_and_path} HTTP/1.1\r\nhost: test\r\nconnection: close\r\n{headers}\r\n\r\n")
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Response {
    fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    /// The body, which must be JSON and come with this status.
    #[track_caller]
    fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        assert!(self.head.contains("content-type: application/json"), "{}", self.head);
        serde_json::from_str(&self.body).unwrap()
    }
}
