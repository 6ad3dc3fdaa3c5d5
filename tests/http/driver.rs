use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bucketproof::internals::app::eval::write_answer;
use bucketproof::internals::corpus::{BadInput, Broken, Case, Content, Reply};
use bucketproof::internals::drivers::Driver;
use bucketproof::internals::drivers::http::Http;
use bucketproof::{Input, Suite};

use crate::support::{Ran, bucketproof, repo, run};
use crate::{INPUT, Served};

const PATIENT: Duration = Duration::from_secs(30);

/// An endpoint on a port of its own. `respond` gets the right status and body, and gives the bytes to send, or `None`
/// to hang.
fn mock(respond: impl Fn(u16, String) -> Option<String> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut hanging = Vec::new();
        for mut stream in listener.incoming().map(Result::unwrap) {
            let mut answer = Vec::new();
            let status = if write_answer(Ok(&read_body(&stream)), &mut answer).is_ok() { 200 } else { 400 };
            match respond(status, String::from_utf8(answer).unwrap()) {
                Some(bytes) => drop(stream.write_all(bytes.as_bytes())),
                None => hanging.push(stream),
            }
        }
    });
    url
}

fn read_body(stream: &TcpStream) -> Vec<u8> {
    let mut reader = BufReader::new(stream);
    let headers: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = Vec::new();
    let _ = reader.take(length.unwrap_or(0)).read_to_end(&mut body);
    body
}

fn response(status: u16, body: &str) -> Option<String> {
    Some(format!("HTTP/1.1 {status} \r\ncontent-length: {}\r\n\r\n{body}", body.len()))
}

/// The replies to a step case and a validation case, that many times over.
fn replies(url: &str, timeout: Duration, times: usize) -> Vec<Reply> {
    let step = Case::new("a/step", Suite::Step, "", Content::Step(Input::from_json(INPUT).unwrap(), None));
    let bad = BadInput { body: "{\"capacity\":NaN}".to_owned(), raw: true };
    let validation = Case::new("a/validation", Suite::Validation, "", Content::Validation(bad, None));
    Http::new(url, timeout).unwrap().run(&[&step, &validation].repeat(times), &|_| ()).unwrap()
}

fn problem(reply: &Reply) -> &str {
    if let Reply::Broken(Broken { problem, .. }) = reply { problem } else { "none" }
}

fn setup_error(url: &str) -> String {
    Http::new(url, PATIENT).err().expect(url).to_string()
}

#[test]
fn our_own_server_passes_even_the_exact_cases() {
    let served = Served::start(&[]);
    let url = format!("http://{}", served.address);
    let report = run(&repo(""), ["check", "--exact", "--format", "json", "--url", &url]).exits(0).json();
    assert!(report["summary"]["passed"].as_u64() > Some(100), "{}", report["summary"]);
}

#[test]
fn wrong_answers_fail() {
    let url = mock(|status, body| response(status, &body.replace("\"allowed\":false", "\"allowed\":true")));
    let report = run(&repo(""), ["check", "--format", "json", "--url", &url]).exits(1).json();
    assert!(report["summary"]["failed"].as_u64() > Some(10), "{}", report["summary"]);
}

#[test]
fn a_url_may_leave_out_the_scheme_and_path_and_its_secrets_stay_out_of_reports() {
    let served = Served::start(&[]);
    let address = &served.address;
    for url in
        [address.clone(), format!("http://me:secret@{address}/?key=secret"), format!("{address}/v1/token-bucket")]
    {
        assert_eq!(Http::new(&url, PATIENT).unwrap().hello().name, format!("http://{address}/v1/token-bucket"));
    }
}

#[test]
fn faulty_responses_are_named() {
    let faults: [fn(u16, String) -> Option<String>; 8] = [
        |_, body| response(200, &body),
        |_, body| response(400, &body),
        |status, body| response(if status == 200 { 429 } else { 422 }, &body[..15]),
        |status, _| response(status, "<h1>\u{1b}[2JHello</h1>"),
        |status, _| response(status, "{\"ok\":true}"),
        |status, body| response(status, &(body + &" ".repeat(2 << 20))),
        |status, body| response(status, &body).map(|whole| whole[..whole.len() - 9].to_owned()),
        |_, _| Some(String::new()),
    ];
    let problems = faults.map(|fault| {
        // With no decision in its first response, it would be taken for a rate-limited service.
        let is_first = AtomicBool::new(true);
        let respond = move |status, body: String| {
            if is_first.swap(false, Ordering::Relaxed) { response(status, &body) } else { fault(status, body) }
        };
        let replies = replies(&mock(respond), PATIENT, 1);
        format!("step:       {}\nvalidation: {}\n", problem(&replies[0]), problem(&replies[1]))
    });
    insta::assert_snapshot!(problems.join("\n"));
}

#[test]
fn an_endpoint_that_hangs_on_everything_is_given_up() {
    let replies = replies(&mock(|_, _| None), Duration::from_secs(1), 500);
    assert_eq!(problem(&replies[0]), "no whole response in 1s");
    assert!(replies[1..].iter().all(|reply| problem(reply).starts_with("not sent")));
}

#[test]
fn one_hang_spares_the_other_cases() {
    let url = mock(|status, body| response(status, &body).filter(|_| status == 200));
    let replies = replies(&url, Duration::from_secs(3), 2);
    let hung: Vec<_> = replies.iter().map(|reply| problem(reply).starts_with("no whole response")).collect();
    assert_eq!(hung, [false, true, false, true]);
    assert_eq!(replies[2].answers()[0].wait_seconds, Some(0.5));
}

#[test]
fn what_is_no_endpoint_stops_the_run() {
    let served = Served::start(&[]);
    assert!(setup_error(&format!("{}/elsewhere", served.address)).contains("404 Not Found; is that the endpoint?"));
    assert!(setup_error(&format!("https://{}", served.address)).starts_with("cannot reach https://"));
    let moved =
        format!("HTTP/1.1 307 \r\nlocation: http://{}/v1/token-bucket\r\ncontent-length: 0\r\n\r\n", served.address);
    assert!(setup_error(&mock(move |_, _| Some(moved.clone()))).contains("redirects are not followed"));
    for url in ["", "not a url", &format!("ftp://{}", served.address)] {
        assert!(setup_error(url).contains("is no URL"), "{url}");
    }
}

/// A proxy that refuses, and says what it was asked for. The name behind it is never looked up.
fn refusing_proxy() -> (String, std::sync::mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (asked, requests)) = (format!("http://{}", listener.local_addr().unwrap()), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let _ = asked.send(head.collect::<String>());
            let _ = stream.write_all(response(403, "").unwrap().as_bytes());
        }
    });
    (url, requests)
}

fn check_with(url: &str, variables: &[(&str, &str)]) -> Ran {
    Ran::of(bucketproof(&repo("")).env_clear().envs(variables.iter().copied()).args(["check", "--url", url]))
}

#[test]
fn each_scheme_uses_its_own_proxy() {
    let [(for_http, http), (for_https, https), (for_all, all)] = [(); 3].map(|()| refusing_proxy());
    let socks = for_all.replace("http", "socks5h");
    let variables = [("http_proxy", &*for_http), ("HTTPS_PROXY", &for_https), ("all_proxy", &socks)];
    for (url, expected) in [("http://limiter.invalid", [1, 0]), ("https://limiter.invalid", [0, 1])] {
        check_with(url, &variables).exits(2);
        let asked =
            [&http, &https].map(|proxy| proxy.try_iter().filter(|head| head.contains("limiter.invalid")).count());
        assert_eq!(asked, expected);
    }
    check_with("http://limiter.invalid", &[("HTTPS_PROXY", &for_https), ("ALL_PROXY", &for_all)]).exits(2);
    assert_eq!((https.try_iter().count(), all.try_iter().count()), (0, 1));
    let told = check_with("http://limiter.invalid", &[("http_proxy", "no proxy"), ("all_proxy", &for_all)]).exits(2);
    assert!(told.stderr.contains("http_proxy is no proxy URL"), "{told:?}");
}

#[test]
fn a_certificate_file_that_holds_none_is_named() {
    let url = mock(|status, body| response(status, &body)).replace("http", "https");
    let told = check_with(&url, &[("SSL_CERT_FILE", "Cargo.toml")]).exits(2).stderr;
    assert!(told.contains("SSL_CERT_FILE, Cargo.toml: it holds no PEM certificate"), "{told}");
}

#[test]
fn a_port_with_no_server_stops_the_run() {
    // The near end of a connection: a port that stays ours, and on which nothing listens.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connection = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let url = format!("http://{}", connection.local_addr().unwrap());
    let ran = run(&repo(""), ["check", "--url", &url]).exits(2);
    assert!(ran.transcript().contains("cannot reach"), "{}", ran.transcript());
}
