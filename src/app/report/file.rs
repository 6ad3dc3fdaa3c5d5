//! A report that goes to a file.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, ensure};
use clap::ValueEnum;

use super::{Format, Report};
use crate::app::gate::Config;
use crate::text::write_atomically;

/// An adapter or a binding may load such a file without the kit knowing.
const SOURCE_EXTENSIONS: [&str; 12] = ["toml", "lua", "py", "js", "mjs", "cjs", "ts", "go", "java", "rs", "rb", "sh"];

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
    /// Refuses a report that would replace an input or another report, or be read as a golden on the next run.
    pub fn check_all(files: &[Self], inputs: &[PathBuf], config: Option<&Config>) -> anyhow::Result<()> {
        let of_config = config.into_iter().flat_map(|config| [&config.path, &config.baseline.path]);
        let inputs: Vec<_> = inputs.iter().chain(of_config).map(|input| resolved(input)).collect();
        let mut earlier = Vec::new();
        for file in files.iter().filter(|file| file.path.is_file() || !file.path.exists()) {
            let (path, shown) = (resolved(&file.path), file.path.display());
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_source = path.exists() && SOURCE_EXTENSIONS.contains(&extension.as_str());
            ensure!(
                !is_source && !inputs.contains(&path),
                "the report {shown} would overwrite an input or a source file"
            );
            let is_golden = extension == "json" && inputs.iter().any(|folder| path.starts_with(folder));
            ensure!(!is_golden, "the report {shown} would be among the goldens; write it to another folder");
            ensure!(!earlier.contains(&path), "two reports would be written to {shown}");
            earlier.push(path);
        }
        Ok(())
    }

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

/// The path with links followed, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolve = |above: &Path| {
        let start = above.canonicalize().ok()?;
        Some(path.strip_prefix(above).ok()?.iter().fold(start, |so_far, part| match so_far.parent() {
            Some(parent) if part == ".." => parent.to_owned(),
            _ => so_far.join(part),
        }))
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone())
}
