//! In a real project, `init` breaks no build, and the example in the adapter's comment plugs in the project's limiter.

use std::fs;
use std::path::Path;
use std::process::Command;

use bucketproof::Suite;
use bucketproof::internals::app::init::Language;
use libtest_mimic::Trial;

use crate::project;
use crate::samples::{assert_passes, check};
use crate::support::{Ran, run, trial};

struct Project {
    name: &'static str,
    language: Language,
    /// Run after `init`.
    build: &'static [&'static str],
    files: &'static [(&'static str, &'static str)],
    /// Where the sample's code ends in the adapter; empty for the end of the file.
    end_of_sample: &'static str,
    /// The edits that bring the project's limiter in reach: a file, old text and new text.
    imports: &'static [(&'static str, &'static str, &'static str)],
}

const PYTHON: &str = "
class MyLimiter:
    def __init__(self, size, rate, now):
        self.size, self.rate, self.now, self.tokens, self.last = size, rate, now, size, now()

    def allow(self, cost):
        self.tokens = min(self.size, self.tokens + (self.now() - self.last) * self.rate)
        self.last, allowed = self.now(), self.tokens >= cost
        self.tokens -= cost * allowed
        return allowed
";

macro_rules! javascript {
    ($export:literal) => {
        concat!(
            "class MyLimiter {
              constructor(size, rate, now) { Object.assign(this, { size, rate, now, tokens: size, last: now() }); }
              allow(cost) {
                this.tokens = Math.min(this.size, this.tokens + (this.now() - this.last) / 1000 * this.rate);
                this.last = this.now();
                return this.tokens >= cost && (this.tokens -= cost, true);
              }
            }\n",
            $export
        )
    };
}

const GO: &str = r#"package mine
import ("math"; "time")
type Bucket struct { size, rate, tokens float64; last time.Time; now func() time.Time }
func New(size, rate float64, now func() time.Time) *Bucket { return &Bucket{size, rate, size, now(), now} }
func (b *Bucket) Allow(cost float64) bool {
    b.tokens, b.last = math.Min(b.size, b.tokens+b.now().Sub(b.last).Seconds()*b.rate), b.now()
    if b.tokens < cost { return false }
    b.tokens -= cost
    return true
}"#;

const JAVA: &str = "package mine;
public class MyLimiter {
  double size, rate, tokens; long last; java.util.function.LongSupplier now;
  public MyLimiter(double size, double rate, java.util.function.LongSupplier now) {
    this.size = tokens = size; this.rate = rate; this.now = now; last = now.getAsLong();
  }
  public boolean tryAcquire(double cost) {
    tokens = Math.min(size, tokens + (now.getAsLong() - last) / 1e9 * rate);
    last = now.getAsLong();
    return tokens >= cost && (tokens -= cost) >= 0;
  }
}";

const RUST: &str = "use std::time::Duration;
pub struct MyLimiter { size: f64, rate: f64, tokens: f64, last: Duration }
impl MyLimiter {
    pub fn new(size: f64, rate: f64, last: Duration) -> Self { Self { size, rate, tokens: size, last } }
    pub fn allow(&mut self, cost: f64, now: Duration) -> bool {
        (self.tokens, self.last) = (self.size.min(self.tokens + (now - self.last).as_secs_f64() * self.rate), now);
        self.tokens >= cost && { self.tokens -= cost; true }
    }
}";

const NODE: Project = Project {
    name: "node-module",
    language: Language::Node,
    build: &["node", "mine.js"],
    files: &[("package.json", r#"{"type": "module"}"#), ("mine.js", javascript!("export { MyLimiter };"))],
    end_of_sample: "};\n\nawait serve",
    imports: &[(
        "bucketproof-node/adapter.mjs",
        "import { serve",
        "import { MyLimiter } from '../mine.js'; import { serve",
    )],
};

const PROJECTS: &[Project] = &[
    Project {
        name: "python",
        language: Language::Python,
        build: &["python3", "mine/limits.py"],
        files: &[("mine/limits.py", PYTHON)],
        end_of_sample: "if __name__",
        imports: &[("bucketproof-python/adapter.py", "bucket import RateLimiter", "mine.limits import MyLimiter")],
    },
    NODE,
    Project {
        name: "node-commonjs",
        files: &[
            ("package.json", r#"{"type": "commonjs"}"#),
            ("mine.js", javascript!("exports.MyLimiter = MyLimiter;")),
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
    },
    Project {
        name: "java",
        language: Language::Java,
        build: &["javac", "-d", "target/classes", "src/mine/MyLimiter.java"],
        files: &[("src/mine/MyLimiter.java", JAVA)],
        end_of_sample: "  }\n\n  /** Answers",
        imports: &[
            ("bucketproof-java/Adapter.java", "import java.io", "import mine.MyLimiter;\nimport java.io"),
            ("bucketproof.toml", r#""-cp", ".""#, r#""-cp", "../target/classes""#),
        ],
    },
    Project {
        name: "rust",
        language: Language::Rust,
        build: &["cargo", "check", "--workspace", "--offline"],
        files: &[("Cargo.toml", "[workspace]\n[package]\nname = 'your-crate'\nedition = '2021'"), ("src/lib.rs", RUST)],
        end_of_sample: "",
        imports: &[
            ("bucketproof-rust/adapter.rs", "use protocol", "use your_crate::MyLimiter;\nuse protocol"),
            ("bucketproof-rust/Cargo.toml", "# your-crate", "your-crate"),
        ],
    },
];

pub fn trials() -> Vec<Trial> {
    let plug_in = |it: &'static Project| trial(format!("projects::{}", it.name), &[it.build[0]], || plugs_in(it));
    PROJECTS.iter().map(plug_in).collect()
}

fn plugs_in(it: &Project) {
    let folder = project(it.files);
    let folder = folder.path();
    run(folder, ["init", it.language.name()]).exits(0);
    Ran::of(Command::new(it.build[0]).args(&it.build[1..]).current_dir(folder)).exits(0);

    let adapter = folder.join(it.language.file_to_edit());
    fs::write(&adapter, with_example(&fs::read_to_string(&adapter).unwrap(), it.end_of_sample)).unwrap();
    it.imports.iter().for_each(|(file, old, new)| replace(&folder.join(file), old, new));

    // Suites that were left in the list must not pass on the sample.
    let report = check(folder, &[]).exits(1).stdout;
    assert!(report.contains(r#"take \"step\" and \"validation\" out of"#), "{report}");
    assert!(report.contains(r#"take \"retune\" out of"#), "{report}");

    replace(&adapter, r#""step", "validation", "trace", "rewind", "keys", "retune", "race""#, r#""trace""#);
    assert_passes(folder, &[Suite::Trace]);
}

/// The adapter, with the sample's code replaced by the indented example in the comment above it.
fn with_example(adapter: &str, end_of_sample: &str) -> String {
    let (before, comment) = adapter.split_once("PLUG IN YOUR LIMITER HERE").unwrap();
    let comment = comment.lines().skip(1).map_while(|line| {
        let line = line.trim_start();
        line.strip_prefix('#').or(line.strip_prefix("//"))
    });
    let code = comment.filter_map(|line| line.strip_prefix("     ").or(line.strip_prefix('\t')));
    let example: String = code.map(|line| format!("    {line}\n")).collect();
    format!("{before}\n{example}{}", &adapter[adapter.rfind(end_of_sample).unwrap()..])
}

fn replace(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(old), "{} has no {old}", file.display());
    fs::write(file, text.replacen(old, new, 1)).unwrap();
}
