//! `bucketproof.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::entry::{Entry, StoredQuota};
use super::{Baseline, Gate, Implementation, Source};
use crate::core::Quota;
use crate::drivers::process::Launch;
use crate::drivers::service::ServiceOptions;
use crate::grade::Strictness;
use crate::run::{KnownFailure, KnownFailures};
use crate::text::toml_file::{TomlError, TomlFile, nearest};
use crate::text::without_secrets;

const FORMAT: i64 = 1;
const TOP_LEVEL_KEYS: [&str; 4] = ["format", "goldens", "exact", "fail_on_disagreement"];

/// What a run needs of a config besides its [`Gate`].
#[derive(Debug)]
pub struct Config {
    pub path: PathBuf,
    /// Every implementation that it lists, chosen or not.
    pub names: Vec<String>,
    pub baseline: Baseline,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    format: Option<Spanned<i64>>,
    goldens: Option<Spanned<Value>>,
    #[serde(default)]
    exact: bool,
    #[serde(default)]
    fail_on_disagreement: bool,
    #[serde(default)]
    quotas: Vec<StoredQuota>,
    corpus: Option<bool>,
    #[serde(default)]
    implementation: Vec<Entry>,
}

impl Config {
    pub const DEFAULT_PATH: &str = "bucketproof.toml";

    /// The config in this folder or the nearest above it, as a path from here.
    pub fn find() -> anyhow::Result<Option<PathBuf>> {
        let here = std::env::current_dir().context("cannot tell which folder this is")?;
        let depth = here.ancestors().position(|folder| folder.join(Self::DEFAULT_PATH).symlink_metadata().is_ok());
        Ok(depth.map(|depth| std::iter::repeat_n("..", depth).chain([Self::DEFAULT_PATH]).collect()))
    }

    /// Reads a config and its baseline. The gate has the implementations named in `chosen`, or all if there is none.
    pub fn read(path: &Path, chosen: &[String]) -> anyhow::Result<(Self, Gate)> {
        let reader = Reader { file: TomlFile::open(path)?, folder: path.parent().unwrap_or(path) };
        let mut gate = reader.gate()?;
        let names: Vec<_> = gate.implementations.iter().filter_map(|entry| entry.name.clone()).collect();
        if let Some(unknown) = chosen.iter().find(|name| !names.contains(name)) {
            let hint = match nearest(unknown, names.iter().map(String::as_str)) {
                Some(guess) => format!("Did you mean `{guess}`?"),
                None => "To check a command, put -- before it.".to_owned(),
            };
            let unknown = without_secrets(unknown);
            bail!("{} has no implementation `{unknown}`; it lists {}. {hint}", path.display(), names.join(", "));
        }
        gate.implementations.retain(|entry| chosen.is_empty() || entry.name.iter().any(|name| chosen.contains(name)));
        let baseline =
            Baseline::beside(path).context("the baseline is damaged; mend it, or delete it and use --accept")?;
        for Implementation { name, known_failures, .. } in &mut gate.implementations {
            baseline.recall(name.as_deref().unwrap_or_default(), known_failures);
        }
        Ok((Self { path: path.to_owned(), names, baseline }, gate))
    }
}

struct Reader<'a> {
    file: TomlFile,
    /// What the paths in the file are relative to.
    folder: &'a Path,
}

impl Reader<'_> {
    fn gate(&self) -> anyhow::Result<Gate> {
        let stored: Stored = self.file.parse().map_err(with_hint)?;
        if let Some(format) = stored.format.filter(|format| *format.get_ref() != FORMAT) {
            bail!(
                self.error(&format, format!("this bucketproof reads format {FORMAT}; a later format needs an upgrade"))
            );
        }
        if stored.implementation.is_empty() {
            bail!("{} lists no [[implementation]]; `bucketproof init LANGUAGE` adds one", self.file.path.display());
        }
        let mut implementations: Vec<Implementation> = Vec::new();
        for entry in stored.implementation {
            let name = entry.name.get_ref();
            if name.trim().is_empty() || name.starts_with('-') {
                bail!(self.error(&entry.name, "a name must not be empty or start with -"));
            }
            if implementations.iter().any(|earlier| earlier.name.as_ref() == Some(name)) {
                bail!(self.error(&entry.name, "an earlier implementation has this name too"));
            }
            let source = self.source(&entry, &stored.quotas)?;
            let known_failures = KnownFailures { entries: self.known_failures(&entry)?, ..KnownFailures::default() };
            let (quotas, corpus) = if let Source::Service { quota, .. } = source {
                (vec![quota], false)
            } else {
                let quotas = stored.quotas.iter().chain(&entry.quotas).map(Quota::from);
                (quotas.collect(), entry.corpus.or(stored.corpus).unwrap_or(true))
            };
            if !corpus && quotas.is_empty() {
                bail!(self.error(&entry.name, "with `corpus = false`, this implementation needs `quotas`"));
            }
            implementations.push(Implementation { name: Some(name.clone()), source, known_failures, quotas, corpus });
        }
        let goldens = stored.goldens.map(|goldens| {
            strings(goldens.get_ref()).ok_or_else(|| self.error(&goldens, "`goldens` is a path, or an array of paths"))
        });
        Ok(Gate {
            implementations,
            goldens: goldens.transpose()?.iter().flatten().map(|path| self.folder.join(path)).collect(),
            strictness: if stored.exact { Strictness::Exact } else { Strictness::Tolerant },
            only_at: None,
            fail_on_disagreement: stored.fail_on_disagreement,
        })
    }

    fn source(&self, entry: &Entry, shared_quotas: &[StoredQuota]) -> Result<Source, TomlError> {
        let timeout = entry.timeout.as_ref().map_or(Ok(Launch::DEFAULT_TIMEOUT), |timeout| {
            let seconds = timeout.get_ref().clone().try_into().unwrap_or(f64::NAN);
            Source::timeout(seconds).map_err(|problem| self.error(timeout, problem))
        })?;
        let wrong = |problem: &str| Err(self.error(&entry.name, format!("this implementation {problem}")));
        // A bare name is looked up on PATH.
        let locate = |server: PathBuf| if server.components().count() > 1 { self.folder.join(server) } else { server };
        let server = entry.redis_server.clone().map(locate);
        let defaults = ServiceOptions::new(entry.service.clone().unwrap_or_default(), timeout);
        let options = match entry.service_options(self.table("headers", entry.headers.as_ref())?, &defaults) {
            Ok(options) => Box::new(options),
            Err(problem) => return wrong(&problem),
        };
        match (&entry.command, &entry.redis, &entry.url, &entry.service) {
            (None, None, None, None) => wrong("needs one of `command`, `redis`, `url` and `service`"),
            (.., None) if *options != defaults => {
                wrong("has a key such as `key_header`, which goes with `service` alone")
            }
            (None, ..) if entry.folder.is_some() || entry.env.is_some() || entry.with_redis => {
                wrong("has `folder`, `env` or `with_redis`, which go with `command` alone")
            }
            (_, None, ..) if server.is_some() && !entry.with_redis => {
                wrong("has `redis_server`, which goes with `redis` or `with_redis`")
            }
            (Some(command), None, None, None) => {
                let launch = Launch {
                    command: words(command.get_ref()).map_err(|problem| self.error(command, problem))?,
                    folder: Some(self.folder.join(entry.folder.clone().unwrap_or_default())),
                    env: self.table("env", entry.env.as_ref())?,
                    timeout,
                };
                Ok(if entry.with_redis { Source::WithRedis { launch, server } } else { Source::Adapter(launch) })
            }
            (None, Some(binding), None, None) => {
                Ok(Source::Redis { binding: self.folder.join(binding), server, timeout })
            }
            (None, None, Some(url), None) => Ok(Source::Url { url: url.clone(), timeout }),
            (None, None, None, Some(_)) => match (&entry.quotas[..], shared_quotas) {
                _ if entry.corpus == Some(true) => wrong("is a service, which cannot take the corpus's quotas"),
                ([quota], _) | ([], [quota]) => Ok(Source::Service { options, quota: quota.into() }),
                _ => wrong(r#"is a service, and needs its one quota: quotas = [{ capacity = 20, rate = "100/min" }]"#),
            },
            _ => wrong("must have only one of `command`, `redis`, `url` and `service`"),
        }
    }

    /// No error here shows a value, which may be a secret.
    fn table(&self, key: &str, stored: Option<&Spanned<Value>>) -> Result<BTreeMap<String, String>, TomlError> {
        let Some(stored) = stored else { return Ok(BTreeMap::new()) };
        let table = stored
            .get_ref()
            .as_table()
            .ok_or_else(|| self.error(stored, format!(r#"write {key} = {{ NAME = "value" }}"#)))?;
        let variable = |(name, value): (&String, &Value)| match value {
            Value::String(text) => Ok((name.clone(), text.clone())),
            Value::Integer(_) | Value::Boolean(_) => Ok((name.clone(), value.to_string())),
            _ => Err(self.error(stored, format!("the value of `{name}` must be a string"))),
        };
        table.iter().map(variable).collect()
    }

    fn known_failures(&self, entry: &Entry) -> Result<Vec<KnownFailure>, TomlError> {
        const SHAPE: &str = r#"under [implementation.known_failures], write each as "group/case" = "the reason""#;
        let Some(stored) = &entry.known_failures else { return Ok(Vec::new()) };
        let table =
            stored.get_ref().as_table().ok_or_else(|| self.error(stored, format!("this must be a table; {SHAPE}")))?;
        let known = |(key, reason): (&String, &Value)| {
            let error = |problem: String| {
                let start = stored.span().start;
                self.file.error_at(start + self.file.text[start..].find(key).unwrap_or(0), problem)
            };
            let reason = reason.as_str().filter(|reason| !reason.trim().is_empty());
            Ok(KnownFailure {
                key: key.clone(),
                accepted: None,
                pattern: key.parse().map_err(|problem: crate::corpus::CorpusError| error(problem.to_string()))?,
                reason: reason
                    .ok_or_else(|| error(format!("the known failure `{key}` needs a reason; {SHAPE}")))?
                    .to_owned(),
            })
        };
        table.iter().map(known).collect()
    }

    fn error<T>(&self, at: &Spanned<T>, message: impl std::fmt::Display) -> TomlError {
        self.file.error_at(at.span().start, message)
    }
}

/// Names the two slips of TOML's layout that serde's words do not.
fn with_hint(error: TomlError) -> anyhow::Error {
    match error.unknown_key.as_deref().filter(|key| TOP_LEVEL_KEYS.contains(key)) {
        Some(key) => anyhow!("{error}\n`{key}` belongs at the top of the file, above the first [[implementation]]."),
        None if error.line == "[implementation]" => anyhow!("{error}\nWrite [[implementation]], with two brackets."),
        None => error.into(),
    }
}

fn strings(value: &Value) -> Option<Vec<String>> {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    values.iter().map(|value| value.as_str().map(str::to_owned)).collect()
}

fn words(command: &Value) -> Result<Vec<String>, &'static str> {
    let words = match command {
        Value::String(line) => {
            let words = shlex::split(line).ok_or("the command has a quote that is not closed")?;
            if words.iter().any(|word| ["&&", "||", "|", ";", "<", ">", "2>&1"].contains(&word.as_str())) {
                return Err(r#"no shell reads the command; use `folder` and `env`, or ["sh", "-c", "..."]"#);
            }
            words
        }
        _ => strings(command).ok_or("`command` is a string, or an array of strings")?,
    };
    match words.first() {
        None => Err("the command is empty"),
        Some(first) if first.split('/').next().is_some_and(|start| start.contains('=')) => {
            Err(r#"no shell reads the command; set variables with env = { NAME = "value" }"#)
        }
        Some(_) => Ok(words),
    }
}
