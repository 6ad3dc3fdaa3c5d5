//! Why cases could not be loaded or chosen.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum CorpusError {
    #[error("{}: {problem}", file.display())]
    File { file: PathBuf, problem: String },
    #[error("{}: the id `{id}` is already used in {}", file.display(), first.display())]
    DuplicateId { id: String, file: PathBuf, first: PathBuf },
    #[error("{}: no cases; expected a folder with .json golden files in it", .0.display())]
    Empty(PathBuf),
    #[error("`{0}` matches no case; `bucketproof list` shows the ids")]
    NoMatch(String),
    #[error("`{0}` is not a pattern: {1}")]
    BadPattern(String, &'static str),
}
