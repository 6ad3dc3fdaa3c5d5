//! What `init` writes for each language. The files are the project's own examples.

use toml_edit::{Array, InlineTable, Table, value};

/// A file's name and text.
pub(super) type File = (&'static str, &'static str);

macro_rules! examples {
    ($folder:literal: $($name:literal),+ $(; $extra:expr)*) => {
        &[$(($name, include_str!(concat!("../../../examples/", $folder, "/", $name)))),+ $(, $extra)*]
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
        format!("{}/{}", self.folder(), self.files()[0].0)
    }

    /// The file to edit comes first.
    pub(super) fn files(self) -> &'static [File] {
        match self {
            Self::Python => examples!("python": "adapter.py", "bucket.py", "protocol.py"),
            Self::Node => examples!("node": "adapter.mjs", "bucket.mjs", "protocol.mjs"),
            Self::Go => examples!("go": "adapter.go", "bucket.go", "protocol.go"),
            Self::Java => examples!(
                "java": "Adapter.java", "RateLimiter.java", "Protocol.java", "Json.java", "Run.java"
            ),
            // `cargo package` would drop a folder that held a Cargo.toml.
            Self::Rust => examples!(
                "rust": "adapter.rs", "bucket.rs", "protocol.rs";
                ("Cargo.toml", include_str!("../../../examples/rust/manifest.toml"));
                (".gitignore", "/target\n")
            ),
            Self::Redis => examples!("redis": "binding.toml", "limiter.lua"),
        }
    }

    /// Its `[[implementation]]` table.
    pub(super) fn implementation(self) -> Table {
        let mut table = Table::new();
        table["name"] = value(self.name());
        let adapter = self.file_to_edit();
        let command = |words: &[&str]| value(Array::from_iter(words.iter().copied()));
        let mut compiled = |words: &[&str], timeout: i64| {
            table["command"] = command(words);
            table["folder"] = value(self.folder());
            let mut timeout = toml_edit::Value::from(timeout);
            timeout.decor_mut().set_suffix(" # seconds, with time to compile");
            table["timeout"] = value(timeout);
        };
        match self {
            // Naming the files makes `go run` work both inside a module and outside one.
            Self::Go => compiled(&["go", "run", "adapter.go", "bucket.go", "protocol.go"], 120),
            Self::Java => compiled(&["java", "-cp", ".", "Run.java"], 60),
            Self::Rust => compiled(&["cargo", "run", "--quiet"], 300),
            Self::Python => {
                let python = if cfg!(windows) { "python" } else { "python3" };
                table["command"] = command(&[python, "-B", &adapter]);
                table["env"] = value(InlineTable::from_iter([("PYTHONPATH", ".")]));
            }
            Self::Node => table["command"] = command(&["node", &adapter]),
            Self::Redis => table["redis"] = value(adapter),
        }
        table
    }
}
