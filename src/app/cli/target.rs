//! The flags that name one implementation, for `check` and `fuzz`.

use std::path::PathBuf;
use std::time::Duration;

use crate::app::gate::Source;
use crate::drivers::process::Launch;
use crate::text::{without_secrets, words_without_secrets};

#[derive(clap::Args)]
pub struct Target {
    /// The built-in core, and nothing of yours
    #[arg(long, group = "source")]
    core: bool,
    /// The binding of a Lua script, to run on a private Redis or Valkey
    #[arg(long, value_name = "BINDING", group = "source")]
    redis: Option<PathBuf>,
    /// Start a private Redis or Valkey on the cases' clock, and give the adapter BUCKETPROOF_REDIS_URL
    #[arg(long, conflicts_with_all = ["redis", "url", "core"])]
    with_redis: bool,
    /// The server program for --redis and --with-redis [default: redis-server or valkey-server on PATH]
    #[arg(long, value_name = "PATH", conflicts_with_all = ["url", "core"])]
    redis_server: Option<PathBuf>,
    /// An endpoint that answers as POST /v1/token-bucket does
    #[arg(long, group = "source")]
    url: Option<String>,
    /// The longest wait for a start or a reply [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The adapter to run
    #[arg(last = true, value_name = "CMD", group = "source")]
    command: Vec<String>,
}

impl Target {
    /// The one implementation that the flags name, if they name one.
    pub fn source(&self) -> anyhow::Result<Option<Source>> {
        let server_is_unused = self.redis_server.is_some() && !self.command.is_empty() && !self.with_redis;
        anyhow::ensure!(!server_is_unused, "--redis-server with a command needs --with-redis");
        let timeout = Launch::DEFAULT_TIMEOUT;
        let mut source = match (&self.redis, &self.url) {
            _ if self.core => Source::Core,
            (Some(binding), _) => Source::Redis { binding: binding.clone(), server: None, timeout },
            (_, Some(url)) => Source::Url { url: url.clone(), timeout },
            _ if self.command.is_empty() => return Ok(None),
            _ => Source::Adapter(Launch::new(&self.command)),
        };
        self.overrule(&mut source);
        Ok(Some(source))
    }

    /// Applies `--with-redis`, `--redis-server` and `--timeout`, which also win over a config.
    pub fn overrule(&self, source: &mut Source) {
        if let (Source::Adapter(launch), true) = (&*source, self.with_redis) {
            *source = Source::WithRedis { launch: launch.clone(), server: None };
        }
        if let Source::Redis { server, .. } | Source::WithRedis { server, .. } = source {
            *server = self.redis_server.clone().or(server.take());
        }
        match source {
            Source::Adapter(Launch { timeout, .. })
            | Source::WithRedis { launch: Launch { timeout, .. }, .. }
            | Source::Redis { timeout, .. }
            | Source::Url { timeout, .. } => *timeout = self.timeout.unwrap_or(*timeout),
            Source::Service { options, .. } => options.timeout = self.timeout.unwrap_or(options.timeout),
            Source::Core => {}
        }
    }

    /// The flags again, to end a rerun command. Reports get shared, so secrets are left for the reader to fill in.
    pub fn words(&self) -> Vec<String> {
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let flags = [
            ("--timeout", self.timeout.map(|timeout| timeout.as_secs_f64().to_string())),
            ("--redis-server", path(&self.redis_server)),
            ("--redis", path(&self.redis)),
            ("--url", self.url.as_deref().map(without_secrets)),
        ];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        let switches = [(self.with_redis, "--with-redis"), (self.core, "--core"), (!self.command.is_empty(), "--")];
        let switches = switches.into_iter().filter(|(given, _)| *given).map(|(_, flag)| flag.to_owned());
        flags.chain(switches).chain(words_without_secrets(&self.command)).collect()
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    Source::timeout(text.parse().unwrap_or(f64::NAN))
}
