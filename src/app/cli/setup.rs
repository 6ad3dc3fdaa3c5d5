//! The flags of `check` and `fuzz` that say what is run, and how it is graded.

use std::path::{Path, PathBuf};

use anyhow::bail;

use super::target::Target;
use crate::app::gate::{Config, Gate};
use crate::grade::Strictness;

#[derive(clap::Args)]
pub struct RunSetup {
    /// Only these implementations of the config
    #[arg(value_name = "NAME", conflicts_with = "source")]
    pub names: Vec<String>,
    /// The config [default: bucketproof.toml]
    #[arg(long, value_name = "FILE", conflicts_with = "source")]
    config: Option<PathBuf>,
    /// Demand the core's own answer, also on cases that only exact arithmetic can pass
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    target: Target,
}

impl RunSetup {
    /// What the flags name, or else the config. `None` if there is neither.
    pub fn gate(&self) -> anyhow::Result<Option<(Option<Config>, Gate)>> {
        let default = Some(Path::new(Config::DEFAULT_PATH)).filter(|path| path.symlink_metadata().is_ok());
        let (config, mut gate) = match (self.target.source(), self.config.as_deref().or(default), self.names.first()) {
            (Some(source), ..) => (None, Gate::of(source)),
            (_, Some(path), _) => Config::read(path, &self.names).map(|(config, gate)| (Some(config), gate))?,
            (.., Some(name)) => {
                bail!("there is no bucketproof.toml here to list `{name}`. To check a command, put -- before it.")
            }
            _ => return Ok(None),
        };
        gate.implementations.iter_mut().for_each(|implementation| self.target.overrule(&mut implementation.source));
        if self.exact {
            gate.strictness = Strictness::Exact;
        }
        Ok(Some((config, gate)))
    }

    /// The flags again, less the names, to end a rerun command.
    pub fn words(&self) -> Vec<String> {
        let config = self.config.iter().flat_map(|path| ["--config".to_owned(), path.display().to_string()]);
        config.chain(self.exact.then(|| "--exact".to_owned())).chain(self.target.words()).collect()
    }
}
