//! The one reader for TOML that users write.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::text::{excerpt, read_limited, without_bom, without_secrets};

pub(crate) const MAX_BYTES: u64 = 4 << 20;

/// What is wrong with a file. The text names the file and, where there is one, the line.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct TomlError {
    message: String,
    pub line: String,
    /// The key that has no place there, if that is what is wrong.
    pub unknown_key: Option<String>,
}

impl From<String> for TomlError {
    fn from(message: String) -> Self {
        Self { message, line: String::new(), unknown_key: None }
    }
}

/// Reads and parses a file. Give `T` `#[serde(deny_unknown_fields)]`, so that a misspelt key is named with the nearest
/// valid one.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, TomlError> {
    TomlFile::open(path)?.parse()
}

/// A file's text, kept so that later checks can name a line too.
#[derive(Clone, Debug)]
pub struct TomlFile {
    pub path: PathBuf,
    /// What it holds, less any byte order mark.
    pub text: String,
}

impl TomlFile {
    pub fn open(path: &Path) -> Result<Self, TomlError> {
        match read_limited(path, MAX_BYTES) {
            Ok(text) => Ok(Self { path: path.to_owned(), text: without_bom(&text).to_owned() }),
            Err(error) => Err(format!("cannot read {}: {error}", path.display()).into()),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, TomlError> {
        toml::from_str(&self.text).map_err(|error| {
            let message = error.message().trim_end();
            let unknown_key = message.strip_prefix("unknown field `").and_then(|rest| rest.split('`').next());
            let message = with_nearest(message).unwrap_or_else(|| without_secrets(message));
            let error = match error.span().filter(|span| span.end > 0) {
                Some(span) => self.error_at(span.start, message),
                None => format!("{}: {message}", self.path.display()).into(),
            };
            TomlError { unknown_key: unknown_key.map(str::to_owned), ..error }
        })
    }

    /// An error that shows the line holding byte `offset`, such as the start of a `toml::Spanned` value.
    pub fn error_at(&self, offset: usize, message: impl Display) -> TomlError {
        let index = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        let line = self.text.lines().nth(index).unwrap_or_default().trim_ascii();
        let pasted = line.contains(['“', '”', '‘', '’', '\u{a0}']);
        let hint = if pasted { "; this line has curly quotes or a no-break space" } else { "" };
        let table = self.text.lines().take(index).filter(|line| line.trim_start().starts_with('[')).last();
        // A line inside a long string has no key to tell whether it is secret.
        let is_open = |quotes| self.text.lines().take(index).flat_map(|line| line.matches(quotes)).count() % 2 == 1;
        let shown = if ["\"\"\"", "'''"].into_iter().any(is_open) {
            "...".to_owned()
        } else {
            excerpt(&without_values(line, table.unwrap_or_default()))
        };
        let message = format!("{}:{}: {message}{hint}\n  {shown}", self.path.display(), index + 1);
        TomlError { line: line.to_owned(), ..message.into() }
    }
}

/// A line of `table` that is safe to show. Any variable or header may hold a secret, whatever its name.
fn without_values(line: &str, table: &str) -> String {
    const SECRET_KEYS: [&str; 3] = ["env", "headers", "body"];
    if SECRET_KEYS.iter().any(|key| table.contains(&format!("{key}]"))) && !line.starts_with('[') {
        return format!("{} = ...", line.split(['=', ':', ' ']).next().unwrap_or_default());
    }
    let is_key =
        |&(start, key): &(usize, &str)| line[start + key.len()..].trim_start().starts_with(['=', ':', '.', '{']);
    match SECRET_KEYS.iter().flat_map(|key| line.match_indices(key)).filter(is_key).min() {
        Some((start, key)) => format!("{}{key} = ...", without_secrets(&line[..start])),
        None => without_secrets(line),
    }
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored =
        candidates.into_iter().map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate));
    scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// Rewords serde's "unknown field `x`, expected one of `a`, `b`".
fn with_nearest(message: &str) -> Option<String> {
    let kinds = [("unknown field `", "key"), ("unknown variant `", "value")];
    let (rest, kind) = kinds.iter().find_map(|(start, kind)| Some((message.strip_prefix(start)?, kind)))?;
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    let valid: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    let guess = nearest(word, valid.iter().copied()).map(|guess| format!("; did you mean `{guess}`?"));
    let guess = guess.unwrap_or_else(|| ".".to_owned());
    Some(format!("unknown {kind} `{}`{guess} Valid here: {}", excerpt(word), valid.join(", ")))
}
