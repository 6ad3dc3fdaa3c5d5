//! `audit` on the access log of a real nginx, in its default format.

mod support;

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, ExitCode};
use std::thread::sleep;
use std::time::{Duration, Instant};

use support::{program, run, run_trials, trial};

/// One process, so that killing it leaves no worker behind. `burst=19 nodelay` is a capacity of 20.
const CONFIG: &str = "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}
http {
    access_log access.log;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    limit_req_zone $binary_remote_addr zone=quota:1m rate=100r/m;
    server { listen 127.0.0.1:PORT; root .; location / { limit_req zone=quota burst=19 nodelay; } }
}";

struct Nginx(Child);

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn record_a_flood(folder: &Path) {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    fs::write(folder.join("nginx.conf"), CONFIG.replace("PORT", &address.port().to_string())).unwrap();
    fs::write(folder.join("page"), "hello").unwrap();
    let mut command = Command::new(program("nginx").unwrap());
    let _nginx = Nginx(command.args(["-e", "error.log", "-c", "nginx.conf", "-p"]).arg(folder).spawn().unwrap());
    let began = Instant::now();
    while TcpStream::connect(address).is_err() {
        assert!(began.elapsed() < Duration::from_secs(30), "{:?}", fs::read_to_string(folder.join("error.log")));
        sleep(Duration::from_millis(20));
    }
    for request in 0..240 {
        let mut stream = TcpStream::connect(address).unwrap();
        stream.write_all(b"GET /page HTTP/1.0\r\nUser-Agent: a \"quoted\" agent\r\n\r\n").unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
        sleep(Duration::from_millis(if request < 40 { 0 } else { 30 }));
    }
}

fn passes_at_its_own_quota_only() {
    let folder = tempfile::tempdir().unwrap();
    record_a_flood(folder.path());
    let audit =
        |flags: &str| run(folder.path(), format!("audit --key-column remote_addr access.log {flags}").split(' '));
    let passed = audit("--capacity 20 --rate 100/min --denial-status 503 --format json").exits(0).json();
    assert!(passed["admitted"].as_u64() > Some(20) && passed["denied"].as_u64() > Some(0), "{passed}");
    assert!(audit("--capacity 20 --rate 100/min").exits(2).stderr.contains("--denial-status 503"));
    assert!(audit("--capacity 10 --rate 100/min --denial-status 503").exits(1).stdout.contains("too much got through"));
    assert!(
        audit("--capacity 200 --rate 100/s --denial-status 503").exits(1).stdout.contains("too little got through")
    );
}

fn main() -> ExitCode {
    run_trials(vec![trial("passes_at_its_own_quota_only", &["nginx"], passes_at_its_own_quota_only)])
}
