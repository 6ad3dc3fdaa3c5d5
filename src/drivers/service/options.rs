//! What the user says of a service.

use std::time::Duration;

use crate::core::Period;

/// Stands for each case's fresh key, in the URL's path or query, a header's value or the body.
pub const KEY: &str = "{key}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServiceOptions {
    pub url: String,
    pub key_header: Option<String>,
    pub key_query: Option<String>,
    /// With none it is GET, or POST if there is a body.
    pub method: Option<String>,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    /// With none it is 429.
    pub denial_status: Vec<u16>,
    /// Statuses that mean an admission, besides those from 200 to 299.
    pub admission_status: Vec<u16>,
    /// Rate-limit headers that are not graded.
    pub ignore_headers: Vec<String>,
    /// The longest that the run may take.
    pub time: Duration,
    /// The longest pause that a case may make.
    pub max_idle: Option<Duration>,
    pub max_requests: usize,
    /// The longest wait for one response.
    pub timeout: Duration,
}

impl ServiceOptions {
    pub fn new(url: impl Into<String>, timeout: Duration) -> Self {
        Self {
            url: url.into(),
            key_header: None,
            key_query: None,
            method: None,
            headers: Vec::new(),
            body: None,
            denial_status: Vec::new(),
            admission_status: Vec::new(),
            ignore_headers: Vec::new(),
            time: Duration::from_secs(30),
            max_idle: None,
            max_requests: 25_000,
            timeout,
        }
    }

    /// A status as a user gives it.
    pub fn status(number: i64) -> Result<u16, &'static str> {
        u16::try_from(number).ok().filter(|status| (200..600).contains(status)).ok_or("a status is from 200 to 599")
    }

    /// A length of time as a user gives it.
    pub fn length(text: &str) -> Result<Duration, String> {
        let seconds = text.parse::<Period>()?.seconds();
        (seconds <= 86_400.0).then(|| Duration::from_secs_f64(seconds)).ok_or("it may be a day at most".to_owned())
    }

    /// Whether each case can have a bucket of its own.
    pub(super) fn has_key(&self) -> bool {
        let mut texts = self.headers.iter().map(|(_, value)| value).chain(&self.body).chain([&self.url]);
        self.key_header.is_some() || self.key_query.is_some() || texts.any(|text| text.contains(KEY))
    }
}
