//! The flags that say which cases there are.

use std::path::PathBuf;

use crate::corpus::{Corpus, CorpusError};

#[derive(clap::Args)]
pub struct Goldens {
    /// Add your own cases from this folder or file
    #[arg(long, value_name = "DIR")]
    pub goldens: Vec<PathBuf>,
}

impl Goldens {
    /// The built-in cases and the user's.
    pub fn load(&self) -> Result<Corpus, CorpusError> {
        let mut corpus = Corpus::embedded();
        self.goldens.iter().try_for_each(|folder| corpus.merge(Corpus::load(folder)?))?;
        Ok(corpus)
    }
}
