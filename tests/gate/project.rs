//! A user's folder. It has a few cases of its own, so that snapshots do not move with the corpus.

use std::fs;
use std::path::{Path, PathBuf};

use crate::adapter::FLAG;
use crate::support::{Ran, run};

pub struct Project(tempfile::TempDir);

/// The path of this test binary.
pub fn adapter() -> String {
    std::env::current_exe().unwrap().display().to_string()
}

/// A table for the test adapter with these habits.
pub fn implementation(name: &str, habits: &str) -> String {
    let command: Vec<_> = [&adapter(), FLAG].into_iter().chain(habits.split_whitespace()).map(String::from).collect();
    format!("[[implementation]]\nname = {}\ncommand = {}\n", serde_json::json!(name), serde_json::json!(command))
}

/// Compares with the stored snapshot, apart from what differs between machines and releases.
pub fn snapshot(name: &str, text: &str) {
    let text = text.replace(&adapter(), "ADAPTER").replace(env!("CARGO_PKG_VERSION"), "VERSION");
    let filters = vec![(r"exit (status|code):? 3", "exit status 3"), (r": [^:\n]+ \(os error \d+\)", ": OS ERROR")];
    insta::with_settings!({filters => filters, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("cases/trace.json", include_str!("cases/trace.json"));
        project.write("cases/step.json", include_str!("cases/step.json"));
        project
    }

    /// A project whose config takes its cases, and goes on with `rest`.
    pub fn with_config(rest: &str) -> Self {
        let project = Self::new();
        project.configure(rest);
        project
    }

    pub fn configure(&self, rest: &str) {
        self.write("bucketproof.toml", &format!("goldens = \"cases\"\n{rest}"));
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no {old} in\n{text}");
        self.write(name, &text.replace(old, new));
    }

    /// Runs the binary with these words, where `ADAPTER` starts the test adapter.
    pub fn run(&self, line: &str) -> Ran {
        let line = line.replace("ADAPTER", &format!("{} {FLAG}", shlex::try_quote(&adapter()).unwrap()));
        run(self.root(), shlex::split(&line).unwrap())
    }

    pub fn check_all(&self, line: &str) -> Ran {
        self.run(&format!("check {line}"))
    }

    /// [`Self::check_all`] on the project's own cases.
    pub fn check(&self, line: &str) -> Ran {
        self.check_all(&format!("--only shop-* {line}"))
    }

    /// [`Self::check`] with no config.
    pub fn check_alone(&self, line: &str) -> Ran {
        self.check(&format!("--goldens cases {line}"))
    }
}
