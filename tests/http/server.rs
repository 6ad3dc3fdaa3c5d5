use std::collections::BTreeSet;
use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::support::{repo, run};
use crate::{INPUT, Response, Served, head};

const DECIDE: &str = "POST /v1/token-bucket";
const BATCH: &str = "POST /v1/token-bucket/batch";

#[test]
fn a_denial_is_an_answer_whatever_the_content_type() {
    let served = Served::start(&[]);
    assert!(served.address.starts_with("127.0.0.1:"));
    for content_type in ["application/json", "text/plain", "application/x-www-form-urlencoded"] {
        let head = head(DECIDE, &format!("content-type: {content_type}\r\ncontent-length: {}", INPUT.len()));
        let answer = Response::read(served.send(head + INPUT)).json(200);
        assert_eq!((&answer["allowed"], &answer["wait_seconds"]), (&json!(false), &json!(0.5)));
    }
    assert_eq!(served.request(DECIDE, format!("\u{feff}{INPUT}\r\n")).json(200)["deficit"], 1);
}

#[test]
fn an_invalid_input_is_400_and_names_its_field() {
    let served = Served::start(&[]);
    let array = format!("[{INPUT}]");
    let bodies: [(&[u8], Value); 4] = [
        (b"{\"capacity\":NaN}", json!("capacity")),
        (b"", json!(null)),
        (b"\xff", json!(null)),
        (array.as_bytes(), json!(null)),
    ];
    for (body, field) in bodies {
        let refusal = served.request(DECIDE, body).json(400);
        assert_eq!((&refusal["error"], &refusal["field"]), (&json!("invalid_input"), &field));
    }
}

#[test]
fn a_batch_is_answered_in_place() {
    let served = Served::start(&[]);
    let expected = json!([served.request(DECIDE, INPUT).json(200), served.request(DECIDE, "{}").json(400)]);
    assert_eq!(served.request(BATCH, format!("[{INPUT},{{}}]")).json(200), expected);
    assert_eq!(served.request(BATCH, format!("{INPUT}\n{{}}\n")).json(200), expected);
    assert_eq!(served.request(BATCH, "[]").json(200), json!([]));
    for body in ["", "oops", "[10,2,5,1.5,3]"] {
        assert_eq!(served.request(BATCH, body).json(400)["error"], "invalid_input");
    }
    let refusal = served.request(BATCH, format!("{INPUT}\r{INPUT}\r")).json(400);
    assert!(refusal["message"].as_str().unwrap().contains("carriage return"), "{refusal}");
    assert_eq!(served.request(BATCH, "{}\n".repeat(10_000)).json(200).as_array().unwrap().len(), 10_000);
    assert_eq!(served.request(BATCH, "{}\n".repeat(10_001)).json(413)["error"], "too_large");
}

#[test]
fn wrong_paths_and_methods_get_json() {
    let served = Served::start(&[]);
    for request in ["GET /nothing", "POST /v2/token-bucket", "POST /page/nothing"] {
        assert_eq!(served.request(request, "").json(404)["error"], "not_found");
    }
    for (request, allowed) in [("GET /v1/token-bucket", "allow: POST"), ("POST /healthz", "allow: GET, HEAD")] {
        let response = served.request(request, "");
        assert_eq!(response.json(405)["error"], "method_not_allowed");
        assert!(response.head.contains(allowed), "{}", response.head);
    }
}

#[test]
fn the_page_and_the_health_check() {
    let served = Served::start(&[]);
    assert_eq!(served.request("GET /healthz", "").json(200), json!({"status": "ok"}));
    let page = served.request("GET /?capacity=10", "");
    assert!(page.status == 200 && page.head.contains("text/html") && page.body.contains("<html"));
    let page = served.request("HEAD /", "");
    assert_eq!((page.status, page.body.as_str()), (200, ""));
}

#[test]
fn the_openapi_document_lists_the_keys_that_are_sent() {
    let served = Served::start(&[]);
    let document = served.request("GET /openapi.json", "").json(200);
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<BTreeSet<_>>();
    let listed = |schema: &str| keys(&document["components"]["schemas"][schema]["properties"]);
    let example =
        &document["paths"]["/v1/token-bucket"]["post"]["requestBody"]["content"]["application/json"]["example"];
    assert_eq!(keys(&served.request(DECIDE, example.to_string()).json(200)), &listed("Input") | &listed("Outcome"));
    assert_eq!(keys(&served.request(DECIDE, "{}").json(400)), listed("InvalidInput"));
    assert_eq!(keys(&served.request("GET /nothing", "").json(404)), listed("Error"));
}

#[test]
fn the_openapi_document_allows_each_400_that_is_sent() {
    let served = Served::start(&[]);
    let document = served.request("GET /openapi.json", "").json(200);
    let follow = |link: &Value| document.pointer(&link["$ref"].as_str().unwrap()[1..]).unwrap();
    for request in [DECIDE, BATCH] {
        let response = follow(&document["paths"][&request["POST ".len()..]]["post"]["responses"]["400"]);
        let schemas = response["content"]["application/json"]["schema"]["oneOf"].as_array().unwrap();
        let broken_off = served.send(head(request, "content-length: 100") + "{");
        broken_off.shutdown(std::net::Shutdown::Write).unwrap();
        for (sent, name) in
            [(served.request(request, "oops"), "invalid_input"), (Response::read(broken_off), "bad_request")]
        {
            assert_eq!(sent.json(400)["error"], name);
            let names = schemas.iter().map(|schema| &follow(schema)["properties"]["error"]);
            let allows = |names: &&Value| {
                names["const"] == name || names["enum"].as_array().is_some_and(|all| all.contains(&json!(name)))
            };
            assert_eq!(names.filter(allows).count(), 1, "{name} from {request}");
        }
    }
}

#[test]
fn a_large_body_is_refused_however_it_is_sent() {
    let served = Served::start(&[]);
    let large = " ".repeat(16 << 20);
    assert_eq!(served.request(DECIDE, &large).json(413)["error"], "too_large");
    let chunked = head(DECIDE, "transfer-encoding: chunked") + &format!("{:x}\r\n{large}\r\n0\r\n\r\n", large.len());
    assert_eq!(Response::read(served.send(chunked)).json(413)["error"], "too_large");
    let announced = head(DECIDE, "expect: 100-continue\r\ncontent-length: 99999999999");
    assert_eq!(Response::read(served.send(announced)).json(413)["error"], "too_large");
}

#[test]
fn slow_clients_are_let_go_and_hold_nobody_up() {
    let served = Served::start(&["--timeout", "1"]);
    let mut slow_headers = served.send("POST /v1/token-bucket HTTP/1.1\r\nhost: te");
    let slow_body = served.send(head(DECIDE, "content-length: 100") + "{");
    served.request(DECIDE, INPUT).json(200);
    assert_eq!(Response::read(slow_body).json(408)["error"], "timeout");
    assert_eq!(slow_headers.read_to_end(&mut Vec::new()).unwrap(), 0);
}

#[test]
fn a_port_in_use_is_named() {
    let served = Served::start(&[]);
    let port = served.address.rsplit(':').next().unwrap();
    let stderr = run(&repo(""), ["serve", "--port", port]).exits(2).stderr.replace(port, "N");
    assert_eq!(stderr, "error: port N of 127.0.0.1 is in use; choose another with --port, or any with --port 0\n");
}

#[test]
#[cfg(unix)]
fn a_signal_lets_the_request_under_way_finish() {
    for signal in ["INT", "TERM"] {
        let mut served = Served::start(&[]);
        let mut stream = served.send(head(DECIDE, &format!("expect: 100-continue\r\ncontent-length: {}", INPUT.len())));
        stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
        served.signal(signal);
        while std::net::TcpStream::connect(&served.address).is_ok() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        stream.write_all(INPUT.as_bytes()).unwrap();
        assert_eq!(Response::read(stream).json(200)["deficit"], 1);
        assert_eq!(served.child.wait().unwrap().code(), Some(0));
    }
}

#[test]
#[cfg(unix)]
fn under_nohup_it_outlives_a_hangup() {
    let mut nohup = std::process::Command::new("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_bucketproof"));
    let served = Served::spawn(nohup, &[]);
    for _ in 0..20 {
        served.signal("HUP");
        served.request(DECIDE, INPUT).json(200);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn hundreds_may_connect_before_any_is_accepted() {
    let system_limit: usize = std::fs::read_to_string("/proc/sys/net/core/somaxconn").unwrap().trim().parse().unwrap();
    let served = Served::start(&[]);
    served.signal("STOP");
    // With a full backlog, a connection waits for as long as the server is stopped.
    let (address, stalled) = (served.address.parse().unwrap(), std::time::Duration::from_secs(20));
    let connect = |_| std::net::TcpStream::connect_timeout(&address, stalled).unwrap();
    let waiting: Vec<_> = (0..system_limit.min(400)).map(connect).collect();
    served.signal("CONT");
    for mut stream in waiting {
        stream.write_all(head("GET /healthz", "accept: */*").as_bytes()).unwrap();
        Response::read(stream).json(200);
    }
}
