//! What `init` writes for each language. The files are the project's own examples.

use toml_edit::{Array, InlineTable, Table, value};

/// An example: its name in a starter, and its text.
type File = (&'static str, &'static str);

macro_rules! examples {
    ($folder:literal: $($name:literal $(as $new_name:literal)?),+) => {
        vec![$(([$($new_name,)? $name][0], include_str!(concat!("../../../examples/", $folder, "/", $name)))),+]
    };
}

/// What a limiter is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    /// Python 3.9 or later
    #[value(alias = "py")]
    Python,
    /// Node.js 18 or later
    #[value(aliases = ["js", "javascript", "nodejs", "ts", "typescript"])]
    Node,
    /// Go 1.19 or later
    #[value(alias = "golang")]
    Go,
    /// A JDK, 17 or later
    Java,
    /// Rust, with Cargo
    Rust,
    /// A Lua script for Redis or Valkey
    #[value(aliases = ["lua", "valkey"])]
    Redis,
}

impl Language {
    /// The name of its implementation in the config.
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Node => "node",
            Self::Go => "go",
            Self::Java => "java",
            Self::Rust => "rust",
            Self::Redis => "redis",
        }
    }

    /// The folder that its files go in. The hyphen keeps Python's build tools from taking it for a package.
    pub fn folder(self) -> String {
        format!("bucketproof-{}", self.name())
    }

    /// The file in which users plug in their limiter, from the config's folder.
    pub fn file_to_edit(self) -> String {
        format!("{}/{}", self.folder(), self.examples()[0].0)
    }

    /// The file to edit comes first, and the sample second.
    fn examples(self) -> Vec<File> {
        match self {
            Self::Python => examples!("python":
                "adapter.py", "bucket.py" as "bucketproof_sample.py", "protocol.py" as "bucketproof_protocol.py",
                "clock.py" as "bucketproof_clock.py", "__main__.py"
            ),
            Self::Node => examples!("node": "adapter.mjs", "bucket.mjs", "protocol.mjs", "clock.mjs"),
            Self::Go => examples!("go":
                "adapter.go", "bucket.go" as "sample.go", "protocol.go", "clock.go", "probe.go", "race.go", "waiting.go"
            ),
            Self::Java => examples!("java":
                "Adapter.java", "RateLimiter.java" as "BucketproofSample.java", "Protocol.java",
                "BucketproofClock.java", "BucketproofRace.java", "Json.java" as "BucketproofJson.java", "Run.java"
            ),
            // `cargo package` would drop a folder that held a Cargo.toml.
            Self::Rust => {
                let mut files = examples!("rust":
                    "adapter.rs", "bucket.rs" as "bucketproof_sample.rs", "protocol.rs", "clock.rs", "limiter.rs",
                    "race.rs", "manifest.toml" as "Cargo.toml"
                );
                files.push((".gitignore", "/target\n"));
                files
            }
            Self::Redis => examples!("redis": "binding.toml", "limiter.lua"),
        }
    }

    /// The adapter and the sample that keep their buckets in Redis, and the client that they need.
    fn on_redis(self) -> Option<(Vec<File>, &'static str)> {
        match self {
            Self::Python => Some((examples!("python": "redis_adapter.py", "redis_bucket.py"), "pip install redis")),
            Self::Node => Some((examples!("node": "redis-adapter.mjs", "redis-bucket.mjs"), "npm install redis")),
            _ => None,
        }
    }

    /// The examples' references to the files that a starter renames, so as to hide no module of the user's.
    fn renames(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Python => &[
                ("from bucket import", "from bucketproof_sample import"),
                ("from redis_bucket import", "from bucketproof_sample import"),
                ("\"bucket.py\"", "\"bucketproof_sample.py\""),
                ("from protocol import", "from bucketproof_protocol import"),
                ("import_module(\"protocol\")", "import_module(\"bucketproof_protocol\")"),
                ("import_module(\"bucket\")", "import_module(\"bucketproof_sample\")"),
                ("from clock import", "from bucketproof_clock import"),
            ],
            Self::Node => &[("./redis-bucket.mjs", "./bucket.mjs")],
            Self::Go => &[("bucket.go", "sample.go")],
            Self::Java => &[("RateLimiter", "BucketproofSample"), ("Json", "BucketproofJson")],
            Self::Rust => &[("mod bucket;", "mod bucketproof_sample;"), ("bucket::", "bucketproof_sample::")],
            Self::Redis => &[],
        }
    }
}

/// What `init` writes.
#[derive(Clone, Copy, Debug)]
pub struct Starter {
    /// What the limiter is written in.
    pub language: Language,
    /// Whether it is client code around a Redis.
    pub with_redis: bool,
}

impl From<Language> for Starter {
    fn from(language: Language) -> Self {
        Self { language, with_redis: false }
    }
}

impl Starter {
    /// The command that installs its sample's Redis client, if its sample has one.
    pub fn client_to_install(self) -> Option<&'static str> {
        self.language.on_redis().filter(|_| self.with_redis).map(|(_, install)| install)
    }

    /// Each file's name and text.
    pub(super) fn files(self) -> impl Iterator<Item = (&'static str, String)> {
        let mut files = self.language.examples();
        if let Some((on_redis, _)) = self.language.on_redis().filter(|_| self.with_redis) {
            files.iter_mut().zip(on_redis).for_each(|(file, (_, text))| file.1 = text);
        }
        let renames = self.language.renames();
        let renamed = |text: &str| renames.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        files.into_iter().map(move |(name, text)| (name, renamed(text)))
    }

    /// Its `[[implementation]]` table.
    pub(super) fn implementation(self) -> Table {
        let Self { language, with_redis } = self;
        let mut table = Table::new();
        table["name"] = value(language.name());
        let adapter = language.file_to_edit();
        let command = |words: &[&str]| value(Array::from_iter(words.iter().copied()));
        let mut compiled = |words: &[&str], timeout: i64| {
            table["command"] = command(words);
            table["folder"] = value(language.folder());
            let mut timeout = toml_edit::Value::from(timeout);
            timeout.decor_mut().set_suffix(" # seconds, with time to compile");
            table["timeout"] = value(timeout);
        };
        match language {
            // Naming the files makes `go run` work both inside a module and outside one.
            Language::Go => {
                let files = language.examples().into_iter().map(|(name, _)| name);
                compiled(&["go", "run"].into_iter().chain(files).collect::<Vec<_>>(), 120);
            }
            Language::Java => compiled(&["java", "-cp", ".", "Run.java"], 60),
            Language::Rust => compiled(&["cargo", "run", "--quiet"], 300),
            Language::Python => {
                let python = if cfg!(windows) { "python" } else { "python3" };
                table["command"] = command(&[python, "-B", &language.folder()]);
                table["env"] = value(InlineTable::from_iter([("PYTHONPATH", ".")]));
            }
            Language::Node => table["command"] = command(&["node", &adapter]),
            Language::Redis => table["redis"] = value(adapter),
        }
        if with_redis {
            table["with_redis"] = value(true);
        }
        table
    }
}
