//! A golden file: finding, reading and writing it.

mod inline;
mod stored;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::stored::StoredCase;
use super::case::Case;
use super::error::CorpusError;
use super::suite::Suite;
use super::total::Total;
use crate::text::{excerpt, read_limited, without_bom};

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct GoldenFile {
    pub path: PathBuf,
    pub suite: Suite,
    pub cases: Vec<Case>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with \"format\", \"suite\" and \"cases\"")]
struct StoredFile {
    #[serde(deserialize_with = "known_format")]
    format: u32,
    suite: Suite,
    cases: Vec<StoredCase>,
}

pub(super) fn known_format<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        format if format == f64::from(FORMAT) => Ok(FORMAT),
        other => Err(serde::de::Error::custom(format!("this bucketproof reads format {FORMAT}, not {other}"))),
    }
}

impl GoldenFile {
    pub fn parse(path: &Path, text: &str) -> Result<Self, CorpusError> {
        let malformed = |problem| CorpusError::File { file: path.to_owned(), problem };
        let StoredFile { suite, cases, .. } = parse_json(path, text)?;
        let mut total = Total::default();
        let counted = |stored: StoredCase| stored.into_case(suite).and_then(|case| total.add(&case).map(|()| case));
        let cases = cases.into_iter().map(counted).collect::<Result<_, _>>().map_err(malformed)?;
        Ok(Self { path: path.to_owned(), suite, cases })
    }

    pub fn read(path: &Path) -> Result<Self, CorpusError> {
        Self::parse(path, &read_text(path)?)
    }

    /// Its text, a line for each input, step and expectation, so that a diff reads well.
    pub fn to_json(&self) -> String {
        let stored =
            StoredFile { format: FORMAT, suite: self.suite, cases: self.cases.iter().map(StoredCase::from).collect() };
        serde_json::to_string_pretty(&stored).expect("a golden file is plain data") + "\n"
    }
}

/// "Expected value" alone does not show that a comment, a code fence or a NaN is in the way.
fn explain(error: &serde_json::Error, text: &str) -> String {
    if text.trim().is_empty() {
        return "the file is empty".to_owned();
    }
    let line = text.lines().nth(error.line().saturating_sub(1)).filter(|_| error.is_syntax());
    match line.and_then(|line| line.get(error.column().saturating_sub(1)..)) {
        Some(rest) => format!("not plain JSON: {error}, where it has `{}`", excerpt(rest)),
        None if error.to_string().starts_with("unknown field `scenarios`") => {
            "the name of a file of scenarios must end in .scenarios.json".to_owned()
        }
        None => error.to_string(),
    }
}

fn unreadable(file: &Path, error: &dyn std::fmt::Display) -> CorpusError {
    CorpusError::File { file: file.to_owned(), problem: error.to_string() }
}

pub(super) fn parse_json<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, CorpusError> {
    let text = without_bom(text);
    serde_json::from_str(text).map_err(|error| unreadable(path, &explain(&error, text)))
}

pub(super) fn read_text(path: &Path) -> Result<String, CorpusError> {
    read_limited(path, MAX_BYTES).map_err(|error| unreadable(path, &error))
}

/// Every file of cases or scenarios under `folder` in order of path, or that one file.
pub(super) fn files_under(folder: &Path) -> Result<Vec<PathBuf>, CorpusError> {
    if !folder.metadata().map_err(|error| unreadable(folder, &error))?.is_dir() {
        return Ok(vec![folder.to_owned()]);
    }
    let everything = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join("**/*");
    let visible = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(&everything.to_string_lossy(), visible).map_err(|error| unreadable(folder, &error))?;
    let found: Vec<_> = found.collect::<Result<_, _>>().map_err(|error| unreadable(error.path(), error.error()))?;
    Ok(found.into_iter().filter(|path| is_golden(path)).collect())
}

pub(super) fn is_golden(path: &Path) -> bool {
    has_ending(path, ".json")
        && !has_ending(path, ".schema.json")
        && !path.parent().is_some_and(|folder| folder.ends_with("schemas"))
}

pub(super) fn holds_scenarios(path: &Path) -> bool {
    has_ending(path, ".scenarios.json")
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase().ends_with(ending)
}
