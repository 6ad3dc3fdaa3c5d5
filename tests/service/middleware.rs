//! A small rate-limiting middleware, which is correct until a test plants something in it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant, SystemTime};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bug {
    AllowsEverything,
    SharedBucket,
    StartsEmpty,
    FixedWindow,
    NeverRefills,
    NoCap,
    StallsWhenFull,
    PartTokensDropped,
    DenialCharged,
    DenialForgetsRefill,
    ExpiresAfterASecond,
    Race,
}

/// The bucket, once a request has been decided.
#[derive(Clone, Copy)]
pub struct State {
    pub left: f64,
    /// The seconds until it holds a token, and until it is full.
    pub wait: f64,
    pub fill: f64,
    /// Seconds since 1970.
    pub now: f64,
}

#[derive(Clone, Copy)]
pub struct Middleware {
    pub capacity: f64,
    pub rate: f64,
    pub bug: Option<Bug>,
    /// Each line ends in `\n`.
    pub headers: fn(State) -> String,
    /// For an admission, and for a denial.
    pub statuses: [u16; 2],
    /// The most milliseconds that a request is held, before the decision and again after it.
    pub jitter_ms: u64,
    /// The least.
    pub delay_ms: u64,
}

pub const CORRECT: Middleware = Middleware {
    capacity: 5.0,
    rate: 2.0,
    bug: None,
    headers: |_| String::new(),
    statuses: [200, 429],
    jitter_ms: 0,
    delay_ms: 0,
};

pub struct Served {
    pub url: String,
    /// The text of each request.
    pub requests: Arc<Mutex<Vec<String>>>,
}

#[derive(Clone, Copy)]
struct Bucket {
    tokens: f64,
    stamp: Instant,
}

type Buckets = Mutex<HashMap<String, Bucket>>;

impl Middleware {
    pub fn serve(self) -> Served {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let served = Served { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, buckets) = (served.requests.clone(), Arc::<Buckets>::default());
        spawn(move || {
            for mut stream in listener.incoming().map_while(Result::ok) {
                let (requests, buckets) = (requests.clone(), buckets.clone());
                spawn(move || {
                    let request = read_request(&stream);
                    requests.lock().unwrap().push(request.clone());
                    let _ = stream.write_all(self.respond(&request, &buckets).replace('\n', "\r\n").as_bytes());
                });
            }
        });
        served
    }

    fn respond(&self, request: &str, buckets: &Buckets) -> String {
        let hold = || sleep(Duration::from_millis(self.delay_ms + random() % (self.jitter_ms + 1)));
        // The key is found wherever it was put.
        let mut words = request.split(|character: char| !character.is_ascii_alphanumeric() && character != '-');
        let key = words.find(|word| word.starts_with("bucketproof-") && !self.has(Bug::SharedBucket));
        hold();
        let (allowed, left) = self.take(key.unwrap_or_default(), buckets);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
        let [wait, fill] = [1.0, self.capacity].map(|tokens| (tokens - left).max(0.0) / self.rate);
        let headers = (self.headers)(State { left, wait, fill, now });
        hold();
        format!("HTTP/1.1 {} \n{headers}content-length: 2\n\nok", self.statuses[usize::from(!allowed)])
    }

    fn take(&self, key: &str, buckets: &Buckets) -> (bool, f64) {
        let mut locked = buckets.lock().unwrap();
        let now = Instant::now();
        let new = Bucket { tokens: if self.has(Bug::StartsEmpty) { 0.0 } else { self.capacity }, stamp: now };
        let before = locked.get(key).copied().unwrap_or(new);
        let (elapsed, earned) = ((now - before.stamp).as_secs_f64(), (now - before.stamp).as_secs_f64() * self.rate);
        let capped = |tokens: f64| Bucket { tokens: tokens.min(self.capacity), stamp: now };
        let mut bucket = match self.bug {
            Some(Bug::FixedWindow) if earned >= self.capacity => new,
            Some(Bug::FixedWindow | Bug::NeverRefills) => before,
            Some(Bug::NoCap) => Bucket { tokens: before.tokens + earned, stamp: now },
            Some(Bug::StallsWhenFull) if before.tokens + earned > self.capacity => {
                let unused = (before.tokens + earned - self.capacity) / self.rate;
                Bucket { tokens: self.capacity, stamp: now - Duration::from_secs_f64(unused) }
            }
            Some(Bug::PartTokensDropped) if earned < 1.0 => before,
            Some(Bug::PartTokensDropped) => capped(before.tokens + earned.floor()),
            Some(Bug::ExpiresAfterASecond) if elapsed > 1.0 => new,
            _ => capped(before.tokens + earned),
        };
        let allowed = bucket.tokens >= 1.0 || self.has(Bug::AllowsEverything);
        if allowed || self.has(Bug::DenialCharged) {
            bucket.tokens = (bucket.tokens - 1.0).max(0.0);
        } else if self.has(Bug::DenialForgetsRefill) {
            bucket.tokens = before.tokens;
        }
        if self.has(Bug::Race) {
            drop(locked);
            sleep(Duration::from_millis(80));
            locked = buckets.lock().unwrap();
        }
        locked.insert(key.to_owned(), bucket);
        (allowed, bucket.tokens)
    }

    fn has(&self, bug: Bug) -> bool {
        self.bug == Some(bug)
    }
}

fn random() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
}

fn read_request(stream: &TcpStream) -> String {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut request = head.join("\n") + "\n\n";
    let _ = reader.take(length.unwrap_or(0)).read_to_string(&mut request);
    request
}
