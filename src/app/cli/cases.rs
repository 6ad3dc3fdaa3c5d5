//! The flags that say which cases there are.

use std::path::PathBuf;

use anyhow::Context;

use crate::core::{Positive, Quota, Rate};
use crate::corpus::Corpus;

#[derive(clap::Args)]
pub struct Goldens {
    /// Add your own cases from this folder or file
    #[arg(long, value_name = "DIR")]
    pub goldens: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct QuotaFlags {
    /// With --rate: play the scenarios at this quota, in place of the corpus's own numbers
    #[arg(long, value_name = "TOKENS", requires = "rate", value_parser = positive, allow_negative_numbers = true)]
    capacity: Option<Positive>,
    /// The rate of that quota, such as 100/min, 5000/h or 2.5
    #[arg(long, requires = "capacity", allow_hyphen_values = true)]
    rate: Option<Rate>,
}

impl QuotaFlags {
    pub fn quota(&self) -> anyhow::Result<Option<Quota>> {
        let Some((capacity, rate)) = self.capacity.zip(self.rate) else { return Ok(None) };
        let refill_rate = rate
            .in_whole_terms()
            .with_context(|| format!("the rate {rate} is no ratio of whole numbers up to 2^53"))?;
        Ok(Some(Quota { capacity, refill_rate }))
    }

    /// The flags again, for a rerun command.
    pub fn words(&self) -> Vec<String> {
        let words = |(capacity, rate): (Positive, Rate)| {
            ["--capacity".into(), capacity.to_string(), "--rate".into(), rate.to_string()]
        };
        self.capacity.zip(self.rate).into_iter().flat_map(words).collect()
    }
}

pub fn positive(text: &str) -> Result<Positive, String> {
    text.trim().parse::<f64>().map_err(|_| "must be a number above 0".to_owned())?.try_into()
}

/// The cases to list, show or export.
#[derive(clap::Args)]
pub struct CaseFlags {
    #[command(flatten)]
    goldens: Goldens,
    #[command(flatten)]
    pub quota: QuotaFlags,
}

impl CaseFlags {
    /// The built-in cases and the user's or, with a quota, the scenarios.
    pub fn load(&self) -> anyhow::Result<Corpus> {
        let mut corpus = Corpus::embedded();
        self.goldens.goldens.iter().try_for_each(|folder| corpus.merge(Corpus::load(folder)?))?;
        Ok(if let Some(quota) = self.quota.quota()? { corpus.at_quotas(&[quota])? } else { corpus })
    }
}
