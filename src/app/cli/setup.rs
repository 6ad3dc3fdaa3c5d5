//! The flags of `check` and `fuzz` that say what is run, and how it is graded.

use std::path::PathBuf;

use anyhow::bail;

use super::cases::QuotaFlags;
use super::target::Target;
use crate::app::gate::{Config, Gate, Source};
use crate::grade::Strictness;
use crate::text::without_secrets;

#[derive(clap::Args)]
pub struct RunSetup {
    /// Only these implementations of the config
    #[arg(value_name = "NAME", conflicts_with = "source")]
    pub names: Vec<String>,
    /// The config [default: bucketproof.toml, here or in a parent folder]
    #[arg(long, value_name = "FILE", conflicts_with = "source")]
    config: Option<PathBuf>,
    /// Demand the core's own answer, also on cases that only exact arithmetic can pass
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    pub quota: QuotaFlags,
    #[command(flatten)]
    target: Target,
}

impl RunSetup {
    /// What these flags name, or the service that others do, or else the config.
    pub fn gate(&self, service: Option<Source>) -> anyhow::Result<(Option<Config>, Gate)> {
        let (config, mut gate) = match self.target.source()?.or(service) {
            Some(Source::Core) => (None, Gate { strictness: Strictness::Exact, ..Gate::of(Source::Core) }),
            Some(source) => (None, Gate::of(source)),
            None => Config::read(&self.config_path()?, &self.names).map(|(config, gate)| (Some(config), gate))?,
        };
        gate.implementations.iter_mut().for_each(|implementation| self.target.overrule(&mut implementation.source));
        gate.only_at = self.quota.quota()?;
        for implementation in &mut gate.implementations {
            if let Source::Service { quota, .. } = &mut implementation.source {
                *quota = gate.only_at.unwrap_or(*quota);
            }
        }
        if self.exact {
            gate.strictness = Strictness::Exact;
        }
        Ok((config, gate))
    }

    fn config_path(&self) -> anyhow::Result<PathBuf> {
        const NONE: &str = "there is no bucketproof.toml here or in a parent folder";
        match (self.config.clone().map_or_else(Config::find, |path| Ok(Some(path)))?, self.names.first()) {
            (Some(path), _) => Ok(path),
            (None, Some(name)) => {
                bail!("{NONE} to list `{}`. To check a command, put -- before it.", without_secrets(name))
            }
            (None, None) => bail!(
                "{NONE}, so nothing was checked.\n\
                 `bucketproof init LANGUAGE` writes one. Or name what to check: --config FILE, -- CMD, --redis BINDING, \
                 --service URL, --url URL, or --core for the built-in core."
            ),
        }
    }

    /// Says which config is in force, if it was found in a parent folder.
    pub fn found_above(&self, config: Option<&Config>) -> Option<String> {
        let found = config.filter(|config| self.config.is_none() && config.path.starts_with(".."))?;
        Some(format!("The config is {}.", found.path.display()))
    }

    /// The flags again, less the names and the quota, to end a rerun command.
    pub fn words(&self) -> Vec<String> {
        let config = self.config.iter().flat_map(|path| ["--config".to_owned(), path.display().to_string()]);
        config.chain(self.exact.then(|| "--exact".to_owned())).chain(self.target.words()).collect()
    }
}
