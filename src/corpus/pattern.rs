//! Choosing cases by id.

use std::fmt;
use std::str::FromStr;

use super::case::base_id;
use super::error::CorpusError;

/// An id, a group, or a glob such as `*/fast-*`. What matches an id matches its forms after an `@` too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdPattern(glob::Pattern);

impl IdPattern {
    pub fn matches(&self, id: &str) -> bool {
        let group = id.split('/').next();
        [Some(id), Some(base_id(id)), group].into_iter().flatten().any(|name| self.0.matches(name))
    }
}

impl FromStr for IdPattern {
    type Err = CorpusError;

    fn from_str(text: &str) -> Result<Self, CorpusError> {
        let pattern = glob::Pattern::new(&text.trim().trim_end_matches('/').to_ascii_lowercase());
        pattern.map(Self).map_err(|error| CorpusError::BadPattern(text.to_owned(), error.msg))
    }
}

impl fmt::Display for IdPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
