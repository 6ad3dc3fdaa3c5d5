//! The ways to reach an implementation.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use crate::core::Quota;
use crate::drivers::http::Http;
use crate::drivers::process::{Launch, Process};
use crate::drivers::redis::{Redis, WithRedis};
use crate::drivers::service::{Service, ServiceOptions};
use crate::drivers::{Driver, DriverError, InProcess};

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Core,
    Adapter(Launch),
    /// An adapter whose limiter talks to a private server.
    WithRedis {
        launch: Launch,
        server: Option<PathBuf>,
    },
    Redis {
        binding: PathBuf,
        /// The server program, if not the one on PATH.
        server: Option<PathBuf>,
        timeout: Duration,
    },
    Url {
        url: String,
        timeout: Duration,
    },
    /// A running service, which has one quota.
    Service {
        options: Box<ServiceOptions>,
        quota: Quota,
    },
}

impl Source {
    /// Starts it. The driver must be used and dropped on this thread.
    pub fn start(&self) -> Result<Box<dyn Driver>, DriverError> {
        Ok(match self {
            Self::Core => Box::new(InProcess::core()),
            Self::Adapter(launch) => Box::new(Process::start(launch.clone())?),
            Self::WithRedis { launch, server } => Box::new(WithRedis::start(launch.clone(), server.as_deref())?),
            Self::Redis { binding, server, timeout } => Box::new(Redis::start(binding, server.as_deref(), *timeout)?),
            Self::Url { url, timeout } => Box::new(Http::new(url, *timeout)?),
            Self::Service { options, quota } => {
                let announce = |text: &str| drop(writeln!(std::io::stderr(), "{text}"));
                Box::new(Service::new((**options).clone(), *quota, announce)?)
            }
        })
    }

    pub fn is_service(&self) -> bool {
        matches!(self, Self::Service { .. })
    }

    /// A timeout as a user gives it, in seconds.
    pub fn timeout(seconds: f64) -> Result<Duration, &'static str> {
        let sensible = (0.001..=86_400.0).contains(&seconds);
        sensible
            .then(|| Duration::from_secs_f64(seconds))
            .ok_or("a timeout is a number of seconds, from 0.001 to 86400")
    }
}
