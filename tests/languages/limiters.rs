//! A user's project in each language. Its names are those of the examples' files, and its limiter has no keys, and
//! reads the clock before it takes its lock.

use bucketproof::internals::app::init::Language;

/// A file, old text and new text.
pub type Edit = (&'static str, &'static str, &'static str);

pub struct Project {
    pub name: &'static str,
    pub language: Language,
    /// Run after `init`.
    pub build: &'static [&'static str],
    pub files: &'static [(&'static str, &'static str)],
    /// Where the sample's code ends in the adapter; empty for the end of the file.
    pub end_of_sample: &'static str,
    /// Brings the project's limiter in reach.
    pub imports: &'static [Edit],
    pub unlock: &'static [Edit],
    /// Refills the bucket every minute, from the background.
    pub sweep: &'static [Edit],
}

const PYTHON: &str = "
import threading
from time import sleep, time
from adapter import MINE
from clock import MINE
from protocol import MINE

class MyLimiter:
    def __init__(self, size, rate):
        self.size, self.rate, self.tokens, self.last, self.lock = size, rate, size, time(), threading.Lock()
        # sweep

    def allow(self, cost):
        now = time()
        with self.lock:
            now = max(now, self.last)
            self.tokens, self.last = min(self.size, self.tokens + (now - self.last) * self.rate), now
            allowed = self.tokens >= cost
            self.tokens -= cost * allowed
            return allowed

    def sweep(self):
        while True:
            sleep(60)
            self.tokens = self.size
";

macro_rules! javascript {
    ($export:literal) => {
        concat!(
            "class MyLimiter {
              constructor(size, rate) { Object.assign(this, { size, rate, tokens: size, last: +new Date() }); /**/ }
              allow(cost) {
                const now = Math.max(this.last, new Date());
                this.tokens = Math.min(this.size, this.tokens + (now - this.last) / 1000 * this.rate);
                this.last = now;
                return this.tokens >= cost && (this.tokens -= cost, true);
              }
            }\n",
            $export
        )
    };
}

const GO: &str = r#"package mine
import ("math"; "sync"; "time")
type Bucket struct { size, rate, tokens float64; last time.Time; now func() time.Time; mu sync.Mutex }
func New(size, rate float64, now func() time.Time) *Bucket { return &Bucket{size, rate, size, now(), now, sync.Mutex{}} }
func (b *Bucket) Forget() { b.tokens = b.size }
func (b *Bucket) Allow(cost float64) bool {
    now := b.now()
    b.mu.Lock(); defer b.mu.Unlock()
    if now.After(b.last) { b.tokens, b.last = math.Min(b.size, b.tokens+now.Sub(b.last).Seconds()*b.rate), now }
    if b.tokens < cost { return false }
    b.tokens -= cost
    return true
}"#;

const JAVA: &str = "
public class RateLimiter {
  double size, rate, tokens; long last; java.util.function.LongSupplier clock;
  public RateLimiter(double size, double rate, java.util.function.LongSupplier clock) {
    this.size = tokens = size; this.rate = rate; this.clock = clock; last = clock.getAsLong() + Protocol.mine();
  }
  public void forget() { tokens = size; }
  public boolean tryAcquire(double cost) {
    long now = clock.getAsLong();
    synchronized (this) {
      if (now > last) { tokens = Math.min(size, tokens + (now - last) / 1e9 * rate); last = now; }
      return tokens >= cost && (tokens -= cost) >= 0;
    }
  }
}
class Protocol { static int mine() { return 0; } }";

const RUST: &str = "use std::{sync::{Arc, Mutex}, time::Duration};
#[derive(Clone)]
pub struct MyLimiter { size: f64, rate: f64, pub state: Arc<Mutex<(f64, Duration)>> }
impl MyLimiter {
    pub fn new(size: f64, rate: f64, last: Duration) -> Self { Self { size, rate, state: Arc::new((size, last).into()) } }
    pub fn allow(&self, cost: f64, now: Duration) -> bool {
        let mut state = self.state.lock().unwrap();
        let now = now.max(state.1);
        let tokens = self.size.min(state.0 + (now - state.1).as_secs_f64() * self.rate);
        /**/
        *state = (if tokens >= cost { tokens - cost } else { tokens }, now);
        tokens >= cost
    }
}";

const NODE_ADAPTER: &str = "bucketproof-node/adapter.mjs";
const NODE: Project = Project {
    name: "node-module",
    language: Language::Node,
    build: &["node", "--check", "bucket.js"],
    files: &[("package.json", r#"{"type": "module"}"#), ("bucket.js", javascript!("export { MyLimiter };"))],
    end_of_sample: "};\n\nawait serve",
    imports: &[
        (NODE_ADAPTER, "const hello", "import { MyLimiter } from '../bucket.js';\nconst hello"),
        (NODE_ADAPTER, "traits: {}", "traits: { clock_resolution_ns: 1_000_000 }"),
    ],
    unlock: &[
        ("bucket.js", "allow(", "async allow("),
        ("bucket.js", "(this.tokens -=", "(await new Promise((wake) => setTimeout(wake, 1)), this.tokens -="),
        (NODE_ADAPTER, "(key, cost) => ({ allowed:", "async (key, cost) => ({ allowed: await"),
    ],
    sweep: &[("bucket.js", "/**/", "setInterval(() => this.tokens = size, 60_000).unref();")],
};

pub const PROJECTS: &[Project] = &[
    Project {
        name: "python",
        language: Language::Python,
        build: &["python3", "-B", "bucket.py"],
        files: &[
            ("bucket.py", PYTHON),
            ("adapter.py", "MINE = 1"),
            ("clock.py", "MINE = 1"),
            ("protocol.py", "MINE = 1"),
        ],
        end_of_sample: "if __name__",
        imports: &[(
            "bucketproof-python/adapter.py",
            "from bucketproof_sample",
            "from bucket import MyLimiter\nfrom bucketproof_sample",
        )],
        unlock: &[("bucket.py", "with self.lock", "if True")],
        sweep: &[("bucket.py", "# sweep", "threading.Thread(target=self.sweep).start()")],
    },
    NODE,
    Project {
        name: "node-commonjs",
        files: &[
            ("package.json", r#"{"type": "commonjs"}"#),
            ("bucket.js", javascript!("exports.MyLimiter = MyLimiter;")),
        ],
        ..NODE
    },
    Project {
        name: "go",
        language: Language::Go,
        build: &["go", "vet", "./..."],
        files: &[("go.mod", "module example.com/app\n\ngo 1.13\n"), ("internal/mine/mine.go", GO)],
        end_of_sample: "}\n\nfunc main",
        imports: &[("bucketproof-go/adapter.go", "import", "import \"example.com/app/internal/mine\"\nimport")],
        unlock: &[("internal/mine/mine.go", "b.mu.Lock(); defer b.mu.Unlock()", "")],
        sweep: &[(
            "bucketproof-go/adapter.go",
            "return Limiter{",
            "go func() { for range Clock.NewTicker(time.Minute).C { limiter.Forget() } }()\nreturn Limiter{",
        )],
    },
    Project {
        name: "java",
        language: Language::Java,
        build: &["javac", "-d", "target/classes", "src/RateLimiter.java"],
        files: &[("src/RateLimiter.java", JAVA)],
        end_of_sample: "  }\n\n  /** Answers",
        imports: &[
            ("bucketproof-java/Adapter.java", "new MyLimiter", "new RateLimiter"),
            ("bucketproof.toml", r#""-cp", ".""#, r#""-cp", "../target/classes""#),
        ],
        unlock: &[("src/RateLimiter.java", "synchronized (this)", "")],
        sweep: &[(
            "bucketproof-java/Adapter.java",
            "return (key",
            "clock.scheduler().scheduleAtFixedRate(limiter::forget, 1, 1, java.util.concurrent.TimeUnit.MINUTES);
             return (key",
        )],
    },
    Project {
        name: "rust",
        language: Language::Rust,
        build: &["cargo", "check", "--workspace", "--offline"],
        files: &[("Cargo.toml", "[workspace]\n[package]\nname = 'bucket'\nedition = '2021'"), ("src/lib.rs", RUST)],
        end_of_sample: "",
        imports: &[
            ("bucketproof-rust/adapter.rs", "use protocol", "use bucket::MyLimiter;\nuse protocol"),
            ("bucketproof-rust/Cargo.toml", "# your-crate", "bucket"),
        ],
        unlock: &[
            ("src/lib.rs", "/**/", "drop(state); let mut state = self.state.lock().unwrap();"),
            ("bucketproof-rust/adapter.rs", "std::sync::Mutex<MyLimiter>", "MyLimiter"),
            ("bucketproof-rust/adapter.rs", "lock().unwrap().", ""),
        ],
        sweep: &[(
            "bucketproof-rust/adapter.rs",
            "Ok(Self(",
            "let state = limiter.state.clone();
             clock.every(std::time::Duration::from_secs(60), move || state.lock().unwrap().0 = quota.capacity);
             Ok(Self(",
        )],
    },
];
