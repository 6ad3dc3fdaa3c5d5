//! Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file.

#[path = "clock.rs"]
mod clock;
#[path = "limiter.rs"]
mod limiter;
#[path = "race.rs"]
mod race;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use self::clock::Clock;
use self::clock::{TooManySleeps, redis_events, tell_redis};
pub use self::limiter::{Answer, Limiter, Quota, Result, Unsupported};

const FIELDS: [&str; 5] = ["capacity", "refill_rate", "tokens", "elapsed", "request_count"];

// Spelled out, since serde's `flatten` and `tag` would halve the speed.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Request<'a> {
    id: u64,
    kind: &'a str,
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

impl Step {
    fn key(&self) -> &str {
        self.key.as_deref().unwrap_or("default")
    }
}

#[derive(PartialEq, Serialize)]
#[serde(untagged)]
enum Outcome {
    Answer(Answer),
    Steps { steps: Vec<Outcome> },
    Retuned {},
    Raced { admitted: usize },
    Granted { granted_ns: u64 },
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

/// Answers requests until the input ends.
pub fn serve<L: Limiter>(mut hello: serde_json::Value) -> Result<()> {
    let mut requests = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut replies = BufWriter::with_capacity(1 << 16, io::stdout());
    hello["protocol"] = 1.into();
    hello["redis_events"] = redis_events().is_some().into();
    probe::<L>(&mut hello);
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
            None if request.kind == "acquire" => request.acquire::<L>(),
            None if request.steps.iter().any(|step| step.callers.is_some()) && redis_events().is_none() => {
                request.races::<L>()
            }
            // Under --with-redis, bucketproof orders a race's commands itself.
            None => request.trace::<L>(race::thread_each).map(|(answers, _)| answers),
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

/// Tries one limiter, to see which suites it can serve. Its adapter's code shows whether it is the sample.
fn probe<L: Limiter>(hello: &mut serde_json::Value) {
    fn missing<T>(result: Result<T>) -> bool {
        result.is_err_and(|error| matches!(error.downcast_ref(), Some(Unsupported(limiter::MISSING))))
    }
    let lines = include_str!("adapter.rs").lines().map(|line| line.split("//").next().unwrap_or_default());
    let code: String = lines.flat_map(str::split_whitespace).collect();
    hello["sample"] = code.contains("bucket::RateLimiter::new").into();

    let mut lacks = vec!["queue"];
    let mut lack = |lacking: bool, suites: &[&'static str]| lacks.extend(suites.iter().filter(|_| lacking));
    lack(code.contains("fntake(&self,_") && !code.contains("(_key"), &["keys"]);
    let quota = Quota { capacity: 10.0, refill_rate: 10.0, refill_tokens: 10, refill_period_s: 1 };
    let clock = Clock::at(1_700_000_000_000_000_000);
    // If this fails, each case will say what is wrong, or missing.
    let _ = catch_unwind(AssertUnwindSafe(|| {
        let Ok(limiter) = L::new(quota, clock.clone()) else { return };
        lack(missing(limiter.take("default", 1.0)), &["trace", "rewind", "keys", "retune", "race"]);
        lack(missing(limiter.retune(quota)), &["retune"]);
        lack(missing(limiter.step(1.0, 1.0, 1.0)), &["step", "validation"]);
        clock.let_this_thread_wait();
        lack(missing(limiter.acquire("default", 1.0)), &["acquire"]);
    }));
    if let Some(suites) = hello["suites"].as_array_mut() {
        suites.retain(|suite| !lacks.iter().any(|lacking| suite == lacking));
    }
}

fn step<L: Limiter>(input: &HashMap<String, &RawValue>) -> Result<Outcome> {
    let [capacity, refill_rate, tokens, elapsed, cost] =
        FIELDS.map(|field| input.get(field).map_or(f64::NAN, |raw| number(raw.get())));
    let quota = Quota { capacity, refill_rate, ..Quota::default() };
    match L::new(quota, Clock::at(0)).and_then(|limiter| limiter.step(tokens, elapsed, cost)) {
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

impl Request<'_> {
    fn limiter<L: Limiter>(&self) -> Result<(L, Clock)> {
        let Self { capacity, refill_rate, refill_tokens, refill_period_s, .. } = *self;
        let clock = Clock::at(self.epoch_s * 1_000_000_000);
        Ok((L::new(Quota { capacity, refill_rate, refill_tokens, refill_period_s }, clock.clone())?, clock))
    }

    /// The answers, and whether something outlived the limiter with its clock.
    fn trace<L: Limiter>(&self, run: fn(&std::sync::Arc<race::Race<'_>>)) -> Result<(Outcome, bool)> {
        let (limiter, clock) = self.limiter::<L>()?;
        let answers = self.play(&limiter, &clock, &run);
        drop(limiter);
        let leaks = clock.end();
        Ok((answers?, leaks))
    }

    fn play<'a, L: Limiter>(&'a self, limiter: &'a L, clock: &Clock, run: race::Runner<'_, 'a>) -> Result<Outcome> {
        let mut steps = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            clock.begin_step(steps.len(), step.at_ns);
            let take = || limiter.take(step.key(), step.request_count);
            steps.push(match (&step.retune, step.callers) {
                (Some(quota), _) => limiter.retune(**quota).map(|()| Outcome::Retuned {})?,
                (None, Some(callers)) => {
                    Outcome::Raced { admitted: race::admitted(callers, move || Ok(take()?.allowed), run)? }
                }
                (None, None) => Outcome::Answer(take()?),
            });
        }
        Ok(Outcome::Steps { steps })
    }

    /// Plays a case with its callers in turn, and then over and over with them at once.
    /// It gives the first answers that differ: one race seldom hits a gap of a few nanoseconds.
    fn races<L: Limiter>(&self) -> Result<Outcome> {
        static PLAYED: AtomicU32 = AtomicU32::new(0);
        let (in_turn, leaks) = self.trace::<L>(race::in_turn)?;
        let mut answers = self.trace::<L>(race::thread_each)?.0;
        // Less each time, to keep fuzzing fast.
        let end = Instant::now() + Duration::from_secs(2) / (PLAYED.fetch_add(1, Relaxed) + 5);
        while answers == in_turn && Instant::now() < end {
            let limiters: Vec<_> = (0..200).map(|_| OnceCell::new()).collect();
            race::with_helpers(|run| {
                for kept in limiters.iter().take_while(|_| Instant::now() < end) {
                    let (limiter, clock) = self.limiter::<L>()?;
                    answers = self.play(kept.get_or_init(|| limiter), &clock, run)?;
                    clock.end();
                    if answers != in_turn {
                        break;
                    }
                }
                Result::Ok(())
            })?;
            if leaks {
                break; // Each limiter may have started a thread of its own.
            }
        }
        Ok(answers)
    }

    fn acquire<L: Limiter>(&self) -> Result<Outcome> {
        let (limiter, clock) = self.limiter::<L>()?;
        clock.let_this_thread_wait();
        let overdue_ns = (2.0 * self.capacity / self.refill_rate + 1.0) * 1e9;
        let mut steps = Vec::new();
        for step in &self.steps {
            let began_ns = step.at_ns.max(clock.at_ns());
            clock.begin_step(steps.len(), began_ns);
            match catch_unwind(AssertUnwindSafe(|| limiter.acquire(step.key(), step.request_count))) {
                Ok(acquired) => acquired?,
                Err(panic) if !panic.is::<TooManySleeps>() => resume_unwind(panic),
                Err(_) if (clock.at_ns() - began_ns) as f64 > overdue_ns => {
                    return Err("acquire is still waiting, long after it was due".into());
                }
                Err(_) => return Err(Unsupported("it polls too often to play").into()),
            }
            steps.push(Outcome::Granted { granted_ns: clock.at_ns() });
        }
        clock.end();
        Ok(Outcome::Steps { steps })
    }
}
