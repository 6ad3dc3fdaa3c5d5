//! Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Barrier, OnceLock};
use std::thread;
use std::time::Duration;

use serde::ser::{Error, Serializer};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

const FIELDS: [&str; 5] = ["capacity", "refill_rate", "tokens", "elapsed", "request_count"];

/// Any error fails the case, with its message.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The error, with the reason, that skips a case which no trait rules out.
#[derive(Debug)]
pub struct Unsupported(pub &'static str);

impl std::fmt::Display for Unsupported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Unsupported {}

/// The calls into a limiter.
pub trait Limiter: Sized + Sync {
    /// Makes a new, full limiter that reads the time from `clock`.
    fn new(quota: Quota, clock: Clock) -> Result<Self>;

    fn take(&self, key: &str, cost: f64) -> Result<Answer>;

    fn retune(&self, _quota: Quota) -> Result<()> {
        Err("no retune method: take \"retune\" out of the suites".into())
    }

    fn step(&self, _tokens: f64, _elapsed: f64, _cost: f64) -> Result<Answer> {
        Err("no step method: take \"step\" and \"validation\" out of the suites".into())
    }
}

/// The rate comes twice: a second, and (in traces) as whole tokens per whole seconds.
#[derive(Clone, Copy, Default, Deserialize)]
#[allow(dead_code, reason = "a limiter needs only one form of the rate")]
pub struct Quota {
    pub capacity: f64,
    pub refill_rate: f64,
    pub refill_tokens: u64,
    pub refill_period_s: u64,
}

/// The fake clock.
#[derive(Clone, Default)]
pub struct Clock(Arc<AtomicU64>);

impl Clock {
    /// The time since 1970.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.0.load(Relaxed))
    }
}

/// What a limiter said. Only `allowed` is required; the others are graded when set.
#[derive(Default, Serialize)]
pub struct Answer {
    pub allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub tokens_available: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub tokens_remaining: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub tokens_consumed: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub deficit: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "finite")]
    pub wait_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub can_satisfy: Option<bool>,
}

/// serde_json would write NaN and infinity as null, which means "not reported" and is not graded.
fn finite<S: Serializer>(value: &Option<f64>, out: S) -> std::result::Result<S::Ok, S::Error> {
    match value {
        Some(value) if !value.is_finite() => Err(Error::custom(format!("the limiter gave {value}"))),
        _ => value.serialize(out),
    }
}

// Spelled out, since serde's `flatten` and `tag` would halve the speed.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Request<'a> {
    id: u64,
    #[serde(borrow)]
    input: Option<HashMap<String, &'a RawValue>>,
    capacity: f64,
    refill_rate: f64,
    refill_tokens: u64,
    refill_period_s: u64,
    epoch_s: u64,
    steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    at_ns: u64,
    request_count: f64,
    key: Option<String>,
    retune: Option<Box<Quota>>,
    callers: Option<usize>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Answer(Answer),
    Steps { steps: Vec<Outcome> },
    Retuned {},
    Raced { admitted: usize },
    Invalid { error: String, field: String },
    Skipped { unsupported: &'static str },
    Broke { error: String },
}

#[derive(Serialize)]
struct Reply {
    id: u64,
    #[serde(flatten)]
    outcome: Outcome,
}

fn redis_events() -> Option<&'static std::fs::File> {
    static FILE: OnceLock<Option<std::fs::File>> = OnceLock::new();
    let open = |path| std::fs::File::options().append(true).create(true).open(path).expect("the events file opens");
    FILE.get_or_init(|| std::env::var_os("BUCKETPROOF_REDIS_EVENTS").map(open)).as_ref()
}

/// Under --with-redis, tells the private server what the case is doing.
fn tell_redis(event: std::fmt::Arguments<'_>) {
    if let Some(mut file) = redis_events() {
        file.write_all(format!("{event}\n").as_bytes()).expect("the events file takes a line");
    }
}

/// Answers requests until the input ends.
pub fn serve<L: Limiter>(mut hello: serde_json::Value) -> Result<()> {
    let mut requests = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut replies = BufWriter::with_capacity(1 << 16, io::stdout());
    hello["protocol"] = 1.into();
    hello["redis_events"] = redis_events().is_some().into();
    writeln!(replies, "{hello}")?;
    let (mut line, mut reply) = (String::new(), Vec::new());
    loop {
        if !requests.buffer().contains(&b'\n') {
            replies.flush()?;
        }
        line.clear();
        if requests.read_line(&mut line)? == 0 {
            return Ok(());
        }
        let request: Request = serde_json::from_str(&line)?;
        tell_redis(format_args!("case {} {}", request.id, request.epoch_s * 1_000_000_000));
        let outcome = match &request.input {
            Some(input) => step::<L>(input),
            None => trace::<L>(&request),
        };
        let mut encode = |outcome| -> Result<()> {
            let id = request.id;
            reply.clear();
            Ok(serde_json::to_writer(&mut reply, &Reply { id, outcome })?)
        };
        if let Err(error) = outcome.and_then(&mut encode) {
            encode(match error.downcast_ref() {
                Some(Unsupported(why)) => Outcome::Skipped { unsupported: why },
                None => Outcome::Broke { error: error.to_string() },
            })?;
        }
        reply.push(b'\n');
        replies.write_all(&reply)?;
    }
}

fn step<L: Limiter>(input: &HashMap<String, &RawValue>) -> Result<Outcome> {
    let [capacity, refill_rate, tokens, elapsed, cost] =
        FIELDS.map(|field| input.get(field).map_or(f64::NAN, |raw| number(raw.get())));
    let quota = Quota { capacity, refill_rate, ..Quota::default() };
    match L::new(quota, Clock::default()).and_then(|limiter| limiter.step(tokens, elapsed, cost)) {
        Ok(answer) => Ok(Outcome::Answer(answer)),
        Err(error) => match error.to_string().split_once(' ') {
            Some((field, _)) if FIELDS.contains(&field) => {
                Ok(Outcome::Invalid { error: "invalid_input".into(), field: field.into() })
            }
            _ => Err(error),
        },
    }
}

/// Reads a JSON number, bare or in a string. Anything else is NaN, for the limiter to refuse.
fn number(json: &str) -> f64 {
    serde_json::from_str(json)
        .or_else(|_| serde_json::from_str(&serde_json::from_str::<String>(json)?))
        .unwrap_or(f64::NAN)
}

fn trace<L: Limiter>(request: &Request) -> Result<Outcome> {
    let quota = Quota {
        capacity: request.capacity,
        refill_rate: request.refill_rate,
        refill_tokens: request.refill_tokens,
        refill_period_s: request.refill_period_s,
    };
    let epoch_ns = request.epoch_s * 1_000_000_000;
    let clock = Clock(Arc::new(epoch_ns.into()));
    let limiter = L::new(quota, clock.clone())?;
    let mut steps = Vec::with_capacity(request.steps.len());
    for step in &request.steps {
        clock.0.store(epoch_ns + step.at_ns, Relaxed);
        tell_redis(format_args!("step {} {}", steps.len(), epoch_ns + step.at_ns));
        let take = || limiter.take(step.key.as_deref().unwrap_or("default"), step.request_count);
        steps.push(match (&step.retune, step.callers) {
            (Some(quota), _) => limiter.retune(**quota).map(|()| Outcome::Retuned {})?,
            (None, Some(callers)) => race(callers, take)?,
            (None, None) => Outcome::Answer(take()?),
        });
    }
    Ok(Outcome::Steps { steps })
}

fn race(callers: usize, take: impl Fn() -> Result<Answer> + Sync) -> Result<Outcome> {
    let start = Barrier::new(callers);
    let call = || {
        start.wait();
        let answer = take();
        tell_redis(format_args!("done"));
        answer
    };
    tell_redis(format_args!("race {callers}"));
    thread::scope(|scope| {
        let threads: Vec<_> = (0..callers).map(|_| scope.spawn(call)).collect();
        let mut admitted = 0;
        for thread in threads {
            admitted += usize::from(thread.join().map_err(|_| "a caller panicked")??.allowed);
        }
        Ok(Outcome::Raced { admitted })
    })
}
