//! What is wrong with a pattern or a log.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// For people. It names no flag, so that a page can offer a picker instead.
    pub problem: String,
    /// What would settle it, if the log can be read in more than one way.
    pub doubt: Option<Box<Doubt>>,
    /// The log's columns, once they are known.
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Doubt {
    pub choice: Choice,
    /// The likely answers.
    pub options: Vec<String>,
}

/// A flag, or a field of the page's form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    TimeColumn,
    CostColumn,
    KeyColumn,
    DecisionColumn,
    TimeUnit,
    DecimalComma,
    DenialStatus,
    OtherStatuses,
}

impl Choice {
    fn flag(self) -> String {
        format!("--{}", serde_json::json!(self).as_str().unwrap_or_default().replace('_', "-"))
    }
}

impl Error {
    pub(super) fn new(problem: impl Into<String>) -> Self {
        Self { problem: problem.into(), doubt: None, columns: Vec::new() }
    }

    pub(super) fn on_line(self, line: u64) -> Self {
        Self { problem: format!("line {line}: {}", self.problem), ..self }
    }

    pub(super) fn settled_by(self, choice: Choice, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { doubt: Some(Box::new(Doubt { choice, options: options.into_iter().map(Into::into).collect() })), ..self }
    }

    pub(super) fn unreadable(error: impl Into<std::io::Error>) -> Self {
        Self::new(format!("cannot read the log: {}", error.into()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)?;
        let Some(doubt) = &self.doubt else { return Ok(()) };
        let flag = doubt.choice.flag();
        let is_bare = |option: &str| option.chars().all(|c| c.is_alphanumeric() || "_.-@".contains(c));
        let given = |option: &String| {
            let quote = if is_bare(option) { "" } else { "'" };
            format!("{flag} {quote}{}{quote}", crate::text::excerpt(option).replace('\'', r"'\''"))
        };
        let ways: Vec<_> = doubt.options.iter().take(6).map(given).collect();
        write!(f, "; give {}", if ways.is_empty() { flag.clone() } else { ways.join(" or ") })
    }
}

/// A cell or a name, as a message shows it.
pub(super) fn quoted(text: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", crate::text::excerpt(&String::from_utf8_lossy(text.as_ref())))
}
