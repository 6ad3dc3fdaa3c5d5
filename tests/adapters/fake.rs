//! This test binary as an adapter, so that the tests need nothing but Rust.

use std::io::{BufRead, BufWriter, Write};
use std::process::{Command, exit};
use std::time::Duration;

use serde_json::{Value, json};

pub const FLAG: &str = "--be-an-adapter";
/// Trouble starts at the case with this capacity.
pub const TRIGGER: f64 = 13.0;

fn hang() -> ! {
    loop {
        std::thread::sleep(Duration::from_secs(60));
    }
}

fn reply(request: &Value, mode: &str) -> Value {
    let number = |value: &Value| value.as_f64().unwrap();
    let (capacity, rate) = (number(&request["capacity"]), number(&request["refill_rate"]));
    let (mut tokens, mut updated) = (capacity, 0.0);
    let answer = |step: &Value| {
        let (now, cost) = (number(&step["at_ns"]), number(&step["request_count"]));
        (tokens, updated) = (capacity.min(tokens + (now - updated) / 1e9 * rate), now);
        let allowed = tokens >= cost;
        tokens -= if allowed || mode == "charges-denials" { cost } else { 0.0 };
        json!({"allowed": allowed})
    };
    json!({"id": request["id"], "steps": request["steps"].as_array().unwrap().iter().map(answer).collect::<Vec<_>>()})
}

/// Behaves as `mode` says. With `pid_file`, first starts a child that would live for ever, and writes both ids there.
pub fn main(mode: &str, pid_file: Option<&str>) -> ! {
    if let Some(pid_file) = pid_file {
        let child = Command::new(std::env::current_exe().unwrap()).args([FLAG, "silent"]).spawn().unwrap().id();
        bucketproof::internals::text::write_atomically(
            pid_file.as_ref(),
            format!("{} {child}", std::process::id()).as_bytes(),
        )
        .unwrap();
    }
    let mut out = BufWriter::with_capacity(1 << 24, std::io::stdout());
    let mut hello = json!({"protocol": 1, "name": "fake", "suites": ["trace"]});
    match mode {
        "silent" => hang(),
        "exits" => exit(3),
        "prints-first" => println!("starting up"),
        "unknown-trait" => hello["traits"] = json!({"whole_token": true}),
        "loose-trait" => hello["traits"] = json!({"clock_resolution_ns": 3_600_000_000_000u64}),
        "protocol-2" => hello["protocol"] = json!(2),
        _ => {}
    }
    if mode != "no-hello" {
        writeln!(out, "{hello}").unwrap();
    }
    if mode != "hello-unflushed" {
        out.flush().unwrap();
    }
    if mode == "never-reads" {
        hang();
    }
    let mut input = std::io::BufReader::new(std::io::stdin());
    let mut line = String::new();
    while input.read_line(&mut line).unwrap() > 0 {
        let request: Value = serde_json::from_str(&std::mem::take(&mut line)).unwrap();
        let mut reply = reply(&request, mode);
        if request["capacity"] == TRIGGER {
            misbehave(mode, &mut reply, &mut out);
        }
        match mode {
            "skips-everything" => reply = json!({"id": request["id"], "unsupported": "not today"}),
            "floods-stderr" => std::io::stderr().write_all(&[b'e'; 1 << 20]).unwrap(),
            _ => {}
        }
        writeln!(out, "{reply}").unwrap();
        let is_lazy = matches!(mode, "crashes-unflushed" | "hangs-unflushed");
        if mode != "replies-unflushed" && (!is_lazy || input.buffer().is_empty()) {
            out.flush().unwrap();
        }
    }
    out.flush().unwrap();
    exit(0)
}

fn misbehave(mode: &str, reply: &mut Value, out: &mut impl Write) {
    let mut write = |text: &str| out.write_all(text.as_bytes()).and_then(|()| out.flush()).unwrap_or_else(|_| exit(0));
    match mode {
        "crashes" | "crashes-unflushed" => {
            eprintln!("\u{1b}[2Jout of cheese");
            exit(7)
        }
        "hangs" | "hangs-unflushed" => hang(),
        "dies-mid-reply" => {
            write(r#"{"id":3,"ste"#);
            exit(7)
        }
        "prints" => write("tokens left: 12\n"),
        "floods-stdout" => loop {
            write(&"y\n".repeat(1 << 12));
        },
        "never-ends-a-line" => loop {
            write(&"y".repeat(1 << 16));
        },
        "nests" => write(&format!("{{\"id\":3,\"steps\":{}\n", "[".repeat(1 << 20))),
        "writes-nan" => write("{\"id\":3,\"steps\":[{\"allowed\":true,\"wait_seconds\":NaN}]}\n"),
        "out-of-order" => reply["id"] = json!(4),
        "too-few-steps" => reply["steps"] = json!([{"allowed": true}]),
        "no-verdict" => reply["steps"][1] = json!({"tokens_remaining": 0}),
        "verdict-as-number" => reply["steps"][1] = json!({"allowed": 0}),
        "reports-error" => reply["error"] = json!("out of cheese"),
        _ => {}
    }
}
