//! Bodies that never end, to our server and from an endpoint. All on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::thread;

use libtest_mimic::Trial;

use crate::project::{Project, assert_says, in_project};

pub fn trials() -> Vec<Trial> {
    vec![in_project("http::request", &[], request), in_project("http::response", &[], response)]
}

/// Sends a body until the other side hangs up.
fn flood(mut stream: TcpStream, first_line: &str) {
    let head = format!("{first_line}\r\nhost: test\r\ntransfer-encoding: chunked\r\n\r\n");
    let chunk = format!("10000\r\n{}\r\n", " ".repeat(0x10000));
    let _ = [&head].into_iter().chain(std::iter::repeat(&chunk)).try_for_each(|text| stream.write_all(text.as_bytes()));
}

fn request(project: &Project) {
    let mut serve = project.shell("exec bucketproof serve --port 0 --timeout 2");
    let mut server = serve.env("TOKIO_WORKER_THREADS", "2").stdout(Stdio::piped()).spawn().unwrap();
    let listening = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = listening.strip_prefix("Listening on http://").unwrap();
    let health = (|| {
        for path in ["/v1/token-bucket", "/v1/token-bucket/batch"] {
            flood(TcpStream::connect(address)?, &format!("POST {path} HTTP/1.1"));
        }
        let (mut stream, mut status) = (TcpStream::connect(address)?, String::new());
        stream.write_all(b"GET / HTTP/1.1\r\nhost: test\r\n\r\n")?;
        BufReader::new(stream).read_line(&mut status).map(|_| status)
    })();
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(health.unwrap(), "HTTP/1.1 200 OK\r\n");
}

fn response(project: &Project) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            flood(stream, "HTTP/1.1 200 OK");
        }
    });
    let check = format!("bucketproof check --only zero-refill --timeout 600 --url {address}");
    assert_says(project.run(&check), 1, "1 MiB");
}
