//! `bucketproof init`, and the samples that it writes.

mod adapters;
mod init;
mod limiters;
mod projects;
mod samples;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::process::ExitCode;

use tempfile::TempDir;

fn main() -> ExitCode {
    support::run_trials(
        [init::trials(), samples::trials(), projects::trials(), adapters::trials()].into_iter().flatten().collect(),
    )
}

/// A new folder with these files.
fn project(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}
