//! A report that goes to a file.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Context;
use clap::ValueEnum;

use super::{Format, Report};
use crate::text::write_atomically;

/// A path and a format, from `FORMAT=FILE`, or from `FILE` and its extension.
#[derive(Clone, Debug)]
pub struct ReportFile {
    format: Format,
    path: PathBuf,
}

impl FromStr for ReportFile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let format = |name: &str| Format::from_str(name, true).ok();
        let named = text.split_once('=').and_then(|(name, path)| Some((format(name)?, path)));
        match named.or_else(|| Some((format(text.rsplit_once('.')?.1)?, text))) {
            Some((_, "")) => Err("the file's name is missing"),
            Some((format, path)) => Ok(Self { format, path: path.into() }),
            None => {
                Err("give a file that ends in .txt, .json, .xml, .md or .html, or name the format, as in junit=FILE")
            }
        }
    }
}

impl ReportFile {
    /// Writes the whole report or nothing, making the folder if need be.
    pub fn write(&self, report: &Report<'_>) -> anyhow::Result<()> {
        let mut contents = report.render(self.format);
        if self.format == Format::Text {
            contents = anstream::adapter::strip_str(&contents).to_string();
        }
        std::fs::create_dir_all(self.path.parent().unwrap_or(&self.path))
            .and_then(|()| write_atomically(&self.path, contents.as_bytes()))
            .with_context(|| format!("cannot write the report {}", self.path.display()))
    }
}
