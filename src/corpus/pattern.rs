//! Choosing cases by id.

use std::fmt;
use std::str::FromStr;

use super::CorpusError;
use super::case::DERIVED_SUFFIX;

/// An id, a group, or a glob such as `*/fast-*`. What matches a step case matches its `@trace` form too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(glob::Pattern);

impl Pattern {
    /// Whether it chooses the case with this id.
    pub fn matches(&self, id: &str) -> bool {
        let group = id.split('/').next();
        [Some(id), id.strip_suffix(DERIVED_SUFFIX), group].into_iter().flatten().any(|name| self.0.matches(name))
    }
}

impl FromStr for Pattern {
    type Err = CorpusError;

    fn from_str(text: &str) -> Result<Self, CorpusError> {
        let pattern = glob::Pattern::new(&text.trim().trim_end_matches('/').to_ascii_lowercase());
        pattern.map(Self).map_err(|error| CorpusError::BadPattern(text.to_owned(), error.msg))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
