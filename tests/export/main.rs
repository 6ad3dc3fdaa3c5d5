//! `bucketproof export`: what it writes, how it treats the folder, and the ready test files.

mod contents;
mod folder;
mod frameworks;
mod schemas;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use libtest_mimic::Trial;
use serde_json::Value;
use support::Ran;

/// Trials named after their functions, all with the same needs.
macro_rules! trials {
    ($needs:expr => $($test:ident),+ $(,)?) => {{
        let module = module_path!().trim_start_matches("export::");
        vec![$(crate::support::trial(format!("{module}::{}", stringify!($test)), $needs, $test)),+]
    }};
}
use trials;

fn main() -> ExitCode {
    let modules: [Vec<Trial>; 4] = [contents::all(), folder::all(), schemas::all(), frameworks::all()];
    support::run_trials(modules.into_iter().flatten().collect())
}

/// An empty working folder, whose exports go to `out`.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn exported(flags: &[&str]) -> Self {
        let project = Self::new();
        project.export(flags).exits(0);
        project
    }

    fn export(&self, flags: &[&str]) -> Ran {
        support::run(self.0.path(), ["export", "--out", "out"].iter().chain(flags))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("out").join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} has no `{from}`");
        self.write(name, &text.replace(from, to));
    }

    fn lines(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The name and text of every file in `out`, hidden ones too.
    fn files(&self) -> Vec<(String, String)> {
        let out = self.path("");
        let everything = format!("{}/**/*", glob::Pattern::escape(out.to_str().unwrap()));
        let files = glob::glob(&everything).unwrap().map(Result::unwrap).filter(|path| path.is_file());
        let name = |path: PathBuf| path.strip_prefix(&out).unwrap().to_str().unwrap().replace('\\', "/");
        files.map(name).map(|name| (name.clone(), self.read(&name))).collect()
    }

    /// Adds a user's golden file, for `--goldens own.json`.
    fn own_goldens(&self, suite: &str, case: Value) {
        let file = serde_json::json!({"format": 1, "suite": suite, "cases": [case]});
        fs::write(self.0.path().join("own.json"), file.to_string()).unwrap();
    }
}
