//! A service's known failures excuse only what was accepted.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::decided;
use crate::middleware::{Bug, CORRECT, Middleware};

fn write_config(folder: &Path, middleware: Middleware, known: &str) {
    let config = format!(
        "[[implementation]]\nname = 'api'\nservice = '{}'\nkey_header = 'X-Api-Key'\ntime = 10\n\
         quotas = [{{ capacity = 5, rate = 2 }}]\n[implementation.known_failures]\n{known}\n",
        middleware.serve().url
    );
    fs::write(folder.join("bucketproof.toml"), config).unwrap();
}

const NO_LIMIT: Middleware = Middleware { bug: Some(Bug::AllowsEverything), ..CORRECT };

fn an_accepted_header_does_not_excuse_a_missing_limiter() {
    let (folder, known) = (tempfile::tempdir().unwrap(), "'service/first-burst' = 'a constant Retry-After'");
    write_config(folder.path(), Middleware { headers: |_| "Retry-After: 60\n".to_owned(), ..CORRECT }, known);
    decided(folder.path(), "check --only service/first-burst --accept", 0, |_| true);
    write_config(folder.path(), NO_LIMIT, known);
    decided(folder.path(), "check --only service/first-burst", 1, |ran| ran.stdout.contains("was not accepted"));
}

fn a_missing_limiter_cannot_be_accepted() {
    let folder = tempfile::tempdir().unwrap();
    write_config(folder.path(), NO_LIMIT, "");
    decided(folder.path(), "check --accept", 1, |ran| ran.stdout.contains("too few to show this quota"));
}

fn a_listed_case_that_is_skipped_is_not_stale() {
    let folder = tempfile::tempdir().unwrap();
    write_config(folder.path(), CORRECT, "'service/long-pause' = 'it forgets'");
    decided(folder.path(), "check --only service/long-pause --only service/first-burst", 0, |_| true);
}

pub fn trials() -> Vec<Trial> {
    trials![
        an_accepted_header_does_not_excuse_a_missing_limiter,
        a_missing_limiter_cannot_be_accepted,
        a_listed_case_that_is_skipped_is_not_stale
    ]
}
