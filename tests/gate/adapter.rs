//! This test binary as an adapter for the trace suite, so that the tests need nothing but Rust.

use std::io::{BufRead, Write};
use std::process::ExitCode;

use serde_json::{Value, json};

pub const FLAG: &str = "--be-adapter";
/// Text that would break each format, or steer a terminal, if it did not stay text.
pub const MARKUP: &str = "<script>alert(1)</script> | ``` ]]> & *b* [x](y) \u{1b}[2J\u{0}\u{9b}\u{ffff}";

/// How to behave, if this process was started as an adapter. With no habits it is a right bucket.
pub fn habits() -> Option<Vec<String>> {
    let from_env = std::env::var("HABIT").ok();
    (std::env::args().nth(1)? == FLAG).then(|| std::env::args().skip(2).chain(from_env).collect())
}

pub fn serve(habits: &[String]) -> ExitCode {
    let has = |habit: &str| habits.iter().any(|own| own == habit);
    let die = |last_words: &str| {
        eprintln!("{last_words}");
        ExitCode::from(3)
    };
    if has("mute") {
        return die("no such module");
    }
    if has("blab") {
        eprintln!("{habits:?} {:?}", std::env::var("DB_PASSWORD"));
    }
    if has("blab-and-die") {
        return die(&format!("{habits:?}"));
    }
    if has("zone") {
        return die(&format!("[{}]", std::env::var("TZ").unwrap_or_default()));
    }
    if has("noisy") {
        // More than a pipe holds, so that some has been read before the first reply.
        eprint!("{}", "still here\n".repeat(30_000));
    }
    let mut traits = json!({"whole_tokens": has("whole"), "zero_rate": !has("no-zero-rate")});
    if has("coarse") {
        traits["clock_resolution_ns"] = 1_000_000_000.into();
    }
    if has("says-empty") {
        traits["starts"] = "empty".into();
    }
    if has("tiny") {
        traits["max_tokens"] = 1.into();
    }
    let suites = [("step", has("step")), ("trace", !has("no-trace"))];
    let suites: Vec<_> = suites.iter().filter(|(_, taken)| *taken).map(|(suite, _)| suite).collect();
    let name = if has("markup") { MARKUP } else { "sample" };
    println!("{}", json!({"protocol": 1, "name": name, "suites": suites, "traits": traits, "sample": has("sample")}));
    let mut log = has("record").then(|| std::fs::File::create("requests.log").unwrap());
    for line in std::io::stdin().lock().lines().map_while(Result::ok) {
        log.iter_mut().for_each(|log| writeln!(log, "{line}").unwrap());
        let request: Value = serde_json::from_str(&line).unwrap();
        let frozen = request["refill_rate"] == 0;
        let mut reply = match () {
            () if has("hang") => continue,
            () if has("crash") && frozen => return die("division by zero"),
            () if has("markup") && request["refill_rate"] == 4 => return die(MARKUP),
            () if has("error") => json!({"error": format!("no limiter in {habits:?}")}),
            () if has("one-quota") && (request["capacity"] != 10 || request["refill_rate"] != 2) => {
                json!({"unsupported": "another quota"})
            }
            () if has("refuse") => json!({"unsupported": "not today"}),
            () if has("markup") && frozen => json!({"unsupported": MARKUP}),
            () if has("markup") => json!({"error": MARKUP}),
            () if request["kind"] == "step" => step(&request["input"], &has),
            () => trace(&request, &has),
        };
        reply["id"] = request["id"].clone();
        println!("{reply}");
    }
    ExitCode::SUCCESS
}

fn step(input: &Value, has: &dyn Fn(&str) -> bool) -> Value {
    let number = |name: &str| input[name].as_f64().unwrap();
    let available = number("capacity").min(number("tokens") + number("elapsed") * number("refill_rate"));
    json!({"allowed": has("generous") || available >= number("request_count")})
}

fn trace(request: &Value, has: &dyn Fn(&str) -> bool) -> Value {
    let (capacity, rate) = (request["capacity"].as_f64().unwrap(), request["refill_rate"].as_f64().unwrap());
    let (mut tokens, mut last_ns) = (capacity, 0);
    let answer = |step: &Value| {
        let (at_ns, cost) = (step["at_ns"].as_u64().unwrap(), step["request_count"].as_f64().unwrap());
        let now_ns = if has("coarse") { at_ns - at_ns % 1_000_000_000 } else { at_ns };
        let earned = (now_ns - last_ns) as f64 / 1e9 * rate;
        tokens = capacity.min(tokens + if has("truncate") { earned.floor() } else { earned });
        last_ns = now_ns;
        let oversize = cost > capacity && has("admits-oversize");
        let allowed = tokens >= cost
            || oversize
            || has("late-gift") && at_ns == 7_000_000_000
            || has("generous")
            || has("generous-trace")
            || has("leaky-freeze") && rate == 0.0;
        tokens -= if allowed { cost } else { 0.0 };
        if has("slow") {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let mut answer = json!({"allowed": allowed});
        if has("waits") && !allowed && rate > 0.0 && (cost <= capacity || has("oversize-waits")) {
            answer["wait_seconds"] = json!((cost - tokens) / rate);
        }
        answer
    };
    json!({"steps": request["steps"].as_array().unwrap().iter().map(answer).collect::<Vec<_>>()})
}
