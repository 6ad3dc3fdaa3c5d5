//! Loading goldens, regenerating them, and browsing them.

mod browse;
mod loading;
mod regen;
#[path = "../support/mod.rs"]
mod support;

use tempfile::TempDir;

const STEP: &str =
    r#""id":"mine/a","why":"Why.","input":{"capacity":10,"refill_rate":2,"tokens":5,"elapsed":1.5,"request_count":3}"#;

fn golden(suite: &str, case: &str) -> String {
    format!(r#"{{"format":1,"suite":"{suite}","cases":[{{{case}}}]}}"#)
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::with_prefix("goldens [1] ").unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}
