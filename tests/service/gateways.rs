//! Real nginx and Traefik.

use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use libtest_mimic::Trial;
use tempfile::TempDir;

use crate::support::{program, run, trial};
use crate::{assert_measured, check, check_fails};

/// One process, so that killing it leaves no worker behind.
const NGINX: &str = r#"daemon off; master_process off; pid nginx.pid; error_log error.log crit; events {}
http {
    log_format keyed escape=json '{"time":$msec,"key":"$http_x_api_key","status":$status}';
    access_log access.log keyed if=$http_x_api_key;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    limit_req_zone $http_x_api_key zone=quota:1m rate=RATEr/m;
    server { listen ADDRESS; root .; location / { limit_req zone=quota burst=BURST nodelay; } }
}"#;
const TRAEFIK: &str = r#"
[http.routers.all]
rule = "PathPrefix(`/`)"
service = "ping@internal"
middlewares = ["quota"]
[http.middlewares.quota.rateLimit]
average = RATE
period = "1m"
burst = BURST
sourceCriterion.requestHeaderName = "X-Api-Key"
"#;
const KEYED: &str = "--key-header X-Api-Key";

struct Gateway {
    process: Child,
    folder: TempDir,
    url: String,
}

impl Gateway {
    fn nginx(capacity: u32, per_minute: u32) -> Self {
        let config = NGINX.replace("BURST", &(capacity - 1).to_string()).replace("RATE", &per_minute.to_string());
        Self::start("nginx", &config, "-e error.log -c config.toml -p .")
    }

    fn traefik(capacity: u32, per_minute: u32) -> Self {
        let config = TRAEFIK.replace("BURST", &capacity.to_string()).replace("RATE", &per_minute.to_string());
        let flags = "--global.checkNewVersion=false --global.sendAnonymousUsage=false --entryPoints.web.address=ADDRESS \
            --ping.manualRouting=true --ping.entryPoint=web --providers.file.filename=config.toml";
        Self::start("traefik", &config, flags)
    }

    /// Another test may take the free port first, and the server then exits.
    fn start(name: &str, config: &str, flags: &str) -> Self {
        let attempt = |_| {
            let (folder, address) = (tempfile::tempdir().unwrap(), free_address());
            let fill = |text: &str| text.replace("ADDRESS", &address.to_string());
            fs::write(folder.path().join("config.toml"), fill(config)).unwrap();
            fs::write(folder.path().join("page"), "OK").unwrap();
            let mut command = Command::new(program(name).unwrap());
            command.args(fill(flags).split(' ')).current_dir(&folder).stdout(Stdio::null());
            let mut gateway = Self { process: command.spawn().unwrap(), folder, url: format!("http://{address}/page") };
            let began = Instant::now();
            while !serves_page(address) {
                gateway.process.try_wait().unwrap().is_none().then_some(())?;
                assert!(began.elapsed() < Duration::from_secs(120), "{name} did not start");
                std::thread::sleep(Duration::from_millis(100));
            }
            Some(gateway)
        };
        (0..3).find_map(attempt).unwrap_or_else(|| panic!("{name} exited"))
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

/// Traefik listens before it has read its routes.
fn serves_page(address: SocketAddr) -> bool {
    let mut response = String::new();
    let _ = TcpStream::connect(address).and_then(|mut stream| {
        stream.set_read_timeout(Some(Duration::from_secs(10)))?;
        stream.write_all(b"GET /page HTTP/1.0\r\n\r\n").and_then(|()| stream.read_to_string(&mut response))
    });
    response.ends_with("\r\n\r\nOK")
}

fn nginx_passes_under_defaults_and_its_log_passes_audit() {
    let nginx = Gateway::nginx(20, 100);
    let quota = "--capacity 20 --rate 100/min --denial-status 503";
    let report = check(&nginx.url, &format!("{quota} {KEYED}"), 0);
    assert_measured(&report, 20.0, 100.0 / 60.0);
    assert!(report["summary"]["passed"].as_u64() > Some(5), "{report:#}");
    let audit = format!("audit {quota} --nginx --key-column key --decision-column status --format json access.log");
    let audited = run(nginx.folder.path(), audit.split(' ')).exits(0).json();
    let logged = audited["admitted"].as_u64().unwrap() + audited["denied"].as_u64().unwrap();
    assert!(Some(logged) > report["measured"]["requests"].as_u64(), "{audited}");
}

fn nginx_passes_with_a_large_slow_bucket() {
    let flags = format!("--capacity 500 --rate 83/min --denial-status 503 {KEYED} --time 20");
    assert_measured(&check(&Gateway::nginx(500, 83).url, &flags, 0), 500.0, 83.0 / 60.0);
}

fn nginx_denies_with_a_status_that_must_be_named() {
    let nginx = Gateway::nginx(5, 100);
    let report = check(&nginx.url, &format!("--capacity 5 --rate 100/min {KEYED}"), 2);
    assert!(report["error"].as_str().unwrap().contains("--denial-status 503"), "{report:#}");
    let as_endpoint = run(nginx.folder.path(), ["check", "--url", &nginx.url]).exits(2);
    assert!(as_endpoint.stderr.contains("use --service"), "{as_endpoint:?}");
}

/// A bucket that fills within a second is full anyway by the time that Traefik forgets it.
fn traefik_passes_under_defaults() {
    let report = check(&Gateway::traefik(2, 180).url, &format!("--capacity 2 --rate 3/s {KEYED}"), 0);
    assert_measured(&report, 2.0, 3.0);
    assert!(report["notes"][0].as_str().unwrap().contains("Retry-After"), "{report:#}");
}

fn traefik_forgets_a_slower_bucket() {
    let (traefik, flags) = (Gateway::traefik(20, 100), format!("--capacity 20 --rate 100/min {KEYED} --time 20"));
    check_fails(&traefik.url, &flags, "bucket-forgotten");
    check(&traefik.url, &format!("{flags} --max-idle 1"), 0);
}

fn fails_when_off(gateway: &Gateway, flags: &str, capacity: u32, per_minute: u32) {
    let off = [(capacity + 1, per_minute), (capacity - 1, per_minute)];
    let off = off.into_iter().chain([per_minute * 11 / 10, per_minute * 9 / 10].map(|rate| (capacity, rate)));
    std::thread::scope(|scope| {
        for (stated, rate) in off {
            scope.spawn(move || {
                let report = check_fails(
                    &gateway.url,
                    &format!("--capacity {stated} --rate {rate}/min --time 12 {flags}"),
                    "other-quota",
                );
                assert_measured(&report, capacity.into(), f64::from(per_minute) / 60.0);
            });
        }
    });
}

pub fn trials() -> Vec<Trial> {
    let nginx = |name: &str, test: fn()| trial(format!("nginx::{name}"), &["nginx"], test);
    let traefik = |name: &str, test: fn()| trial(format!("traefik::{name}"), &["traefik"], test);
    vec![
        nginx("passes_under_defaults_and_its_log_passes_audit", nginx_passes_under_defaults_and_its_log_passes_audit),
        nginx("passes_with_a_large_slow_bucket", nginx_passes_with_a_large_slow_bucket),
        nginx("denies_with_a_status_that_must_be_named", nginx_denies_with_a_status_that_must_be_named),
        nginx("fails_a_token_or_a_tenth_off", || {
            fails_when_off(&Gateway::nginx(5, 100), &format!("{KEYED} --denial-status 503"), 5, 100);
        }),
        traefik("passes_under_defaults", traefik_passes_under_defaults),
        traefik("forgets_a_slower_bucket", traefik_forgets_a_slower_bucket),
        traefik("fails_a_token_or_a_tenth_off", || fails_when_off(&Gateway::traefik(2, 180), KEYED, 2, 180)),
    ]
}
