//! One `[[implementation]]` of a config, as it is written.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use toml::{Spanned, Value};

use crate::core::{Positive, Quota, Rate};
use crate::drivers::service::ServiceOptions;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[implementation]] table")]
pub(super) struct Entry {
    pub name: Spanned<String>,
    pub command: Option<Spanned<Value>>,
    pub folder: Option<PathBuf>,
    pub env: Option<Spanned<Value>>,
    pub timeout: Option<Spanned<Value>>,
    pub redis: Option<PathBuf>,
    #[serde(default)]
    pub with_redis: bool,
    pub redis_server: Option<PathBuf>,
    pub url: Option<String>,
    pub service: Option<String>,
    pub known_failures: Option<Spanned<Value>>,
    #[serde(default)]
    pub quotas: Vec<StoredQuota>,
    pub corpus: Option<bool>,
    key_header: Option<String>,
    key_query: Option<String>,
    pub headers: Option<Spanned<Value>>,
    method: Option<String>,
    body: Option<String>,
    denial_status: Option<Value>,
    admission_status: Option<Value>,
    #[serde(default)]
    ignore_headers: Vec<String>,
    time: Option<Value>,
    max_idle: Option<Value>,
    max_requests: Option<usize>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"a quota such as { capacity = 20, rate = "100/min" }"#)]
pub(super) struct StoredQuota {
    capacity: Positive,
    #[serde(alias = "refill_rate")]
    rate: Rate,
}

impl From<&StoredQuota> for Quota {
    fn from(stored: &StoredQuota) -> Self {
        Self { capacity: stored.capacity, refill_rate: stored.rate }
    }
}

impl Entry {
    /// What it says of a service, given its `headers` as text.
    pub fn service_options(
        &self,
        headers: impl IntoIterator<Item = (String, String)>,
        defaults: &ServiceOptions,
    ) -> Result<ServiceOptions, String> {
        Ok(ServiceOptions {
            key_header: self.key_header.clone(),
            key_query: self.key_query.clone(),
            method: self.method.clone(),
            headers: headers.into_iter().collect(),
            body: self.body.clone(),
            denial_status: statuses("denial_status", self.denial_status.as_ref())?,
            admission_status: statuses("admission_status", self.admission_status.as_ref())?,
            ignore_headers: self.ignore_headers.clone(),
            time: length("time", self.time.as_ref())?.unwrap_or(defaults.time),
            max_idle: length("max_idle", self.max_idle.as_ref())?,
            max_requests: self.max_requests.unwrap_or(defaults.max_requests),
            ..defaults.clone()
        })
    }
}

fn statuses(key: &str, value: Option<&Value>) -> Result<Vec<u16>, String> {
    let values =
        value.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let status = |value: &Value| ServiceOptions::status(value.as_integer().unwrap_or(0));
    values.map(status).collect::<Result<_, _>>().map_err(|problem| format!("has a wrong `{key}`: {problem}"))
}

fn length(key: &str, value: Option<&Value>) -> Result<Option<Duration>, String> {
    let text = value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    text.map(|text| ServiceOptions::length(&text))
        .transpose()
        .map_err(|problem| format!("has a wrong `{key}`: {problem}"))
}
