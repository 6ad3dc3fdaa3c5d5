//! One request of a log.

use std::cmp::Ordering;
use std::sync::Arc;

use super::keys::Key;
use super::time::Time;
use crate::core::Positive;
use crate::traffic::error::{Error, quoted};

const ALLOWED: [&str; 13] = [
    "allow", "allowed", "admit", "admitted", "accept", "accepted", "ok", "pass", "passed", "granted", "permit",
    "delayed", "success",
];
const DENIED: [&str; 11] = [
    "deny",
    "denied",
    "reject",
    "rejected",
    "throttled",
    "limited",
    "rate_limited",
    "over_limit",
    "block",
    "blocked",
    "dropped",
];

#[derive(Clone, Debug)]
pub struct Row {
    pub time: Time,
    pub line: u64,
    /// Its place in the file, where a line may hold many.
    pub(super) place: u64,
    pub cost: Positive,
    pub key: Option<Arc<Key>>,
    pub recorded: Option<Recorded>,
}

/// What the log says became of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorded {
    Allowed(bool),
    Status(u16),
}

impl Recorded {
    /// `true_denies` is for a column with a name such as `throttled`.
    #[inline]
    pub(super) fn read(cell: &[u8], true_denies: bool) -> Result<Self, Error> {
        // A data frame writes whole numbers so.
        let cell = cell.strip_suffix(b".0").unwrap_or(cell);
        let is_any = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()));
        Ok(match cell {
            [b'0'..=b'5', b'0'..=b'9', b'0'..=b'9'] => {
                Self::Status(cell.iter().fold(0, |status, digit| status * 10 + u16::from(digit - b'0')))
            }
            _ if is_any(&["true", "1", "yes", "t", "y"]) => Self::Allowed(!true_denies),
            _ if is_any(&["false", "0", "no", "f", "n"]) => Self::Allowed(true_denies),
            _ if is_any(&ALLOWED) => Self::Allowed(true),
            _ if is_any(&DENIED) => Self::Allowed(false),
            _ => {
                let kinds = "true or false, allow or deny, or an HTTP status";
                return Err(Error::new(format!("the decision must be {kinds}, not {}", quoted(cell))));
            }
        })
    }
}

/// Rows of one instant keep the order of the file.
impl Ord for Row {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.time, self.place).cmp(&(other.time, other.place))
    }
}

impl PartialOrd for Row {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl Eq for Row {}
