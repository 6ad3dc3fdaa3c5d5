//! The flags that name one implementation, for `check` and `fuzz`.

use crate::drivers::Driver;
use crate::drivers::process::{Launch, Process};

#[derive(clap::Args)]
pub struct Target {
    /// The adapter to run
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
}

impl Target {
    /// Starts the one implementation that the flags name.
    pub fn start(&self) -> anyhow::Result<Box<dyn Driver>> {
        Ok(Box::new(Process::start(Launch::new(&self.command))?))
    }

    /// The flags again, to end a rerun command.
    pub fn words(&self) -> Vec<String> {
        ["--".to_owned()].into_iter().chain(self.command.clone()).collect()
    }
}
