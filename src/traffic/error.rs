//! What is wrong with a pattern or a log, for people.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(super) String);

impl Error {
    pub(super) fn on_line(line: u64, problem: impl std::fmt::Display) -> Self {
        Self(format!("line {line}: {problem}"))
    }
}
