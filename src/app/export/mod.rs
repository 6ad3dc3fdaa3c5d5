//! The corpus for use without this tool. `docs/export.md` describes the files.
//!
//! A fresh export is first written whole into a scratch folder. Checking compares it with the user's folder, and
//! writing then renames the files that differ into place.

mod bundle;
mod case;
mod framework;
mod manifest;
mod table;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

pub use self::framework::Framework;
use self::manifest::{Generated, MANIFEST, Manifest, sha256};
use crate::corpus::{Case, Corpus};
use crate::drivers::child::check_interrupt;
use crate::text::{printable, write_atomically};

const MAX_GENERATED: usize = 10_000_000;

/// What to export, and where.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "export")]
pub struct Options {
    /// The folder to write; files in it that no export wrote are left alone
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Add a ready test file for each of these frameworks, unless it is already there
    #[arg(long, value_name = "FRAMEWORK", value_delimiter = ',', ignore_case = true)]
    pub tests: Vec<Framework>,
    /// Write nothing, and exit 1 if the folder is stale or edited
    #[arg(long)]
    pub check: bool,
    /// Add this many generated cases, as generated.jsonl [default: as many as the folder has]
    #[arg(long, value_name = "N")]
    pub generate: Option<usize>,
    /// The seed of the generated cases [default: the folder's, or 1]
    #[arg(long, value_name = "S", requires = "generate")]
    pub seed: Option<u64>,
}

#[derive(Debug)]
pub struct Exported {
    /// False if a check found a difference, or a golden disagrees with the core.
    pub passed: bool,
    pub text: String,
}

impl Exported {
    fn new(passed: bool, lines: &[String]) -> Self {
        Self { passed, text: printable(&lines.join("\n")) + "\n" }
    }
}

/// Writes `corpus` to a folder, or checks the copy that is there.
pub fn export(corpus: &Corpus, options: &Options) -> Result<Exported> {
    let drift = |case: &Case| case.drift().iter().map(|drift| format!("{}: {drift}", case.id)).collect::<Vec<_>>();
    let mut drifted: Vec<_> = corpus.cases().iter().flat_map(drift).collect();
    if !drifted.is_empty() {
        drifted.push("These goldens disagree with the core, so nothing was exported.".to_owned());
        return Ok(Exported::new(false, &drifted));
    }
    let out = &options.out;
    let earlier = Manifest::read(out);
    let recorded = earlier.as_ref().and_then(|manifest| manifest.generated).unwrap_or(Generated { cases: 0, seed: 1 });
    let generated =
        Generated { cases: options.generate.unwrap_or(recorded.cases), seed: options.seed.unwrap_or(recorded.seed) };
    ensure!(generated.cases <= MAX_GENERATED, "at most {MAX_GENERATED} cases can be generated");
    let target = Target { options, earlier, generated: Some(generated).filter(|generated| generated.cases > 0) };
    if options.check {
        target.check(corpus).with_context(|| format!("cannot check {}", out.display()))
    } else {
        target.write(corpus).with_context(|| format!("cannot export to {}", out.display()))
    }
}

/// How a file in the user's folder differs from a fresh export.
#[derive(Clone, Copy, PartialEq)]
enum Difference {
    Missing,
    Stale,
    Edited,
    Unwanted,
    Foreign,
}

impl Difference {
    /// The word for it in a check, and for what an export does about it.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Missing => ("missing", "wrote"),
            Self::Stale => ("stale", "updated"),
            Self::Edited => ("edited", "restored"),
            Self::Unwanted => ("unwanted", "removed"),
            Self::Foreign => ("foreign", "kept"),
        }
    }
}

struct Target<'a> {
    options: &'a Options,
    earlier: Option<Manifest>,
    generated: Option<Generated>,
}

impl Target<'_> {
    fn check(&self, corpus: &Corpus) -> Result<Exported> {
        let out = self.options.out.display();
        let fresh = bundle::write(tempfile::tempdir()?.path(), corpus.cases(), self.generated)?;
        let mut differences = self.differences(&fresh)?;
        let tests = self.options.tests.iter().map(|framework| framework.test_file());
        differences.extend(tests.filter(|name| !self.has(name)).map(|name| (name, Difference::Missing)));
        let mut lines: Vec<_> = differences.iter().map(|(name, how)| self.line(how.words().0, name)).collect();
        lines.push(match &self.earlier {
            _ if differences.is_empty() => format!("{out} is up to date: {}.", describe(&fresh)),
            None => format!("{out} holds no export: it has no {MANIFEST} that this bucketproof can read."),
            Some(_) => format!("{out} differs from a fresh export. Run this again without --check to update it."),
        });
        Ok(Exported::new(differences.is_empty(), &lines))
    }

    fn write(&self, corpus: &Corpus) -> Result<Exported> {
        let out = &self.options.out;
        ensure!(out.is_dir() || !out.exists(), "it is not a folder");
        fs::create_dir_all(out)?;
        let scratch = tempfile::Builder::new().prefix(".bucketproof").tempdir_in(out)?;
        let fresh = bundle::write(scratch.path(), corpus.cases(), self.generated)?;
        let differences = self.differences(&fresh)?;
        let foreign: Vec<_> =
            differences.iter().filter(|(_, how)| *how == Difference::Foreign).map(|(name, _)| *name).collect();
        ensure!(
            foreign.is_empty(),
            "it would overwrite {}, which no export is known to have written; move that away, or choose another folder",
            foreign.join(", ")
        );
        check_interrupt()?;
        fs::create_dir_all(out.join(bundle::SCHEMA_FOLDER)).context(bundle::SCHEMA_FOLDER)?;
        let mut lines = Vec::new();
        for (name, how) in differences {
            match how {
                Difference::Unwanted => fs::remove_file(out.join(name)),
                _ => fs::rename(scratch.path().join(name), out.join(name)),
            }
            .with_context(|| name.to_owned())?;
            lines.push(self.line(how.words().1, name));
        }
        for &framework in &self.options.tests {
            self.add_test(framework, &mut lines)?;
        }
        lines.push(format!("{} holds {}.", out.display(), describe(&fresh)));
        Ok(Exported::new(true, &lines))
    }

    fn add_test(&self, framework: Framework, lines: &mut Vec<String>) -> Result<()> {
        let (test_file, test) = (framework.test_file(), framework.test());
        // A user who has the test file may have deleted the sample on purpose.
        let companions = if self.has(test_file) { &[] } else { framework.companions() };
        for &(name, text) in companions.iter().chain([&(test_file, test.as_str())]) {
            if self.has(name) {
                lines.push(self.line("kept", name) + ", which was already there");
                continue;
            }
            write_atomically(&self.options.out.join(name), text.as_bytes()).with_context(|| name.to_owned())?;
            let hint = if name == test_file { "; it tests a sample bucket until you plug yours in" } else { "" };
            lines.push(self.line("wrote", name) + hint);
        }
        Ok(())
    }

    /// The manifest comes last, so that an export that is killed between two renames can be run again.
    fn differences<'m>(&self, fresh: &'m Manifest) -> Result<Vec<(&'m str, Difference)>> {
        let recorded = |name: &str| self.earlier.as_ref().and_then(|earlier| earlier.sha256.get(name));
        let mut differences = Vec::new();
        for (name, wanted) in &fresh.sha256 {
            let difference = match (self.sum_of(name)?, recorded(name)) {
                _ if !self.has(name) => Difference::Missing,
                (Some(found), _) if found == *wanted => continue,
                (Some(found), Some(recorded)) if found == *recorded => Difference::Stale,
                (Some(_), Some(_)) => Difference::Edited,
                _ => Difference::Foreign,
            };
            differences.push((name.as_str(), difference));
        }
        if fresh.generated.is_none()
            && let Some(recorded) = recorded(bundle::GENERATED)
            && self.sum_of(bundle::GENERATED)?.as_ref() == Some(recorded)
        {
            differences.push((bundle::GENERATED, Difference::Unwanted));
        }
        let manifest = match &self.earlier {
            Some(earlier) => (!earlier.describes_the_same(fresh)).then_some(Difference::Stale),
            None => Some(if self.has(MANIFEST) { Difference::Foreign } else { Difference::Missing }),
        };
        differences.extend(manifest.map(|difference| (MANIFEST, difference)));
        Ok(differences)
    }

    /// Whether anything has this name, even a link to nothing.
    fn has(&self, name: &str) -> bool {
        self.path(name).symlink_metadata().is_ok()
    }

    fn sum_of(&self, name: &str) -> Result<Option<String>> {
        let path = self.path(name);
        path.is_file().then(|| sha256(&path)).transpose().with_context(|| name.to_owned())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.options.out.join(name)
    }

    fn line(&self, word: &str, name: &str) -> String {
        format!("{word:<8} {}", self.path(name).display())
    }
}

fn describe(manifest: &Manifest) -> String {
    let generated =
        manifest.generated.map(|Generated { cases, seed }| format!(", and {cases} generated from seed {seed}"));
    format!("corpus {}, {} cases{}", manifest.corpus_version, manifest.cases, generated.unwrap_or_default())
}
